// The text and compression streams.
import { isAnyArrayBuffer } from '#binding/types';
import { invalidArgType, typeError } from '#internal/errors';
import type { NativeError } from '#internal/system_errors';
import { TextDecoder, TextEncoder } from '#text_codec/index';
import { expose } from './faces';
import type { ReadableStream } from './readable';
import { type Pair, TransformStream } from './transform';
import type { WritableStream } from './writable';

/** Leaves out empty results. */
function mapping(
  convert: (chunk: unknown) => { length: number },
  finish: () => { length: number },
): Pair {
  const emit = (result: { length: number }, controller: { enqueue(chunk: unknown): void }) => {
    if (result.length > 0) controller.enqueue(result);
  };
  return new TransformStream({
    transform: (chunk, controller) => emit(convert(chunk), controller),
    flush: (controller) => emit(finish(), controller),
  });
}

export class TextEncoderStream {
  readonly #encoder = new TextEncoder();
  /** A high surrogate that ended the last chunk. */
  #held = '';
  readonly #pair = mapping(
    (chunk) => this.#encode(`${this.#held}${chunk}`),
    () => this.#encoder.encode(this.#held),
  );

  #encode(text: string): Uint8Array {
    this.#held = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
    return this.#encoder.encode(text.slice(0, text.length - this.#held.length));
  }

  get encoding(): string {
    return this.#encoder.encoding;
  }
  get readable(): ReadableStream {
    return this.#pair.readable;
  }
  get writable(): WritableStream {
    return this.#pair.writable;
  }
}

export class TextDecoderStream {
  readonly #decoder: TextDecoder;
  readonly #pair = mapping(
    (chunk) => this.#decoder.decode(chunk ?? null, { stream: true }),
    () => this.#decoder.decode(),
  );

  constructor(label: unknown = 'utf-8', options: unknown = undefined) {
    this.#decoder = new TextDecoder(label, options);
  }

  get encoding(): string {
    return this.#decoder.encoding;
  }
  get fatal(): boolean {
    return this.#decoder.fatal;
  }
  get ignoreBOM(): boolean {
    return this.#decoder.ignoreBOM;
  }
  get readable(): ReadableStream {
    return this.#pair.readable;
  }
  get writable(): WritableStream {
    return this.#pair.writable;
  }
}

const CODECS = new Map([
  ['deflate', ['createDeflate', 'createInflate']],
  ['deflate-raw', ['createDeflateRaw', 'createInflateRaw']],
  ['gzip', ['createGzip', 'createGunzip']],
  ['brotli', ['createBrotliCompress', 'createBrotliDecompress']],
] as const);

function checkedChunk(chunk: unknown): unknown {
  const isShared = (ArrayBuffer.isView(chunk) ? chunk.buffer : chunk) instanceof SharedArrayBuffer;
  if (
    !isShared &&
    (chunk === null ||
      typeof chunk === 'string' ||
      ArrayBuffer.isView(chunk) ||
      isAnyArrayBuffer(chunk))
  )
    return chunk;
  throw invalidArgType('chunk', ['ArrayBuffer', 'Buffer', 'TypedArray', 'DataView'], chunk);
}

function codecPair(owner: string, format: unknown, direction: 0 | 1): Pair {
  const creator = CODECS.get(`${format}` as 'gzip')?.[direction];
  if (!creator) {
    throw typeError(
      'ERR_INVALID_ARG_VALUE',
      `Failed to construct '${owner}': 1st argument '${format}' is not a valid enum value of type CompressionFormat.`,
    );
  }
  const codec = require('#zlib/index').default[creator]({ rejectGarbageAfterEnd: true });
  // The Standard reports bad data as a TypeError.
  const { destroy } = codec;
  codec.destroy = (error?: NativeError | null) => {
    const isBadData = error?.errno !== undefined && error.syscall === undefined;
    return destroy.call(
      codec,
      isBadData
        ? Object.assign(new TypeError(undefined, { cause: error }), { code: error.code })
        : error,
    );
  };
  const { readableToWeb, writableToWeb } = require('#stream/web_adapters');
  return { writable: writableToWeb(codec, checkedChunk), readable: readableToWeb(codec) };
}

export class CompressionStream {
  readonly #pair: Pair;

  constructor(format: unknown) {
    this.#pair = codecPair('CompressionStream', format, 0);
  }

  get readable(): ReadableStream {
    return this.#pair.readable;
  }
  get writable(): WritableStream {
    return this.#pair.writable;
  }
}

export class DecompressionStream {
  readonly #pair: Pair;

  constructor(format: unknown) {
    this.#pair = codecPair('DecompressionStream', format, 1);
  }

  get readable(): ReadableStream {
    return this.#pair.readable;
  }
  get writable(): WritableStream {
    return this.#pair.writable;
  }
}

for (const type of [TextEncoderStream, TextDecoderStream, CompressionStream, DecompressionStream]) {
  expose<object>(type, (stream) =>
    Object.fromEntries(
      Object.keys(type.prototype).map((name) => [name, Reflect.get(stream, name)]),
    ),
  );
}
