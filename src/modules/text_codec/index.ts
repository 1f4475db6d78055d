// TextEncoder and TextDecoder.
import { allocateUninitialized } from '#binding/buffer';
import * as binding from '#binding/text_codec';
import { isAnyArrayBuffer } from '#binding/types';
import { fromString } from '#buffer/allocate';
import { UTF8 } from '#buffer/encodings';
import { isUint8Array } from '#buffer/raw';
import { utf8Length, writeText } from '#buffer/text';
import { checkString } from '#internal/arguments';
import { inspectValue, invalidArgType, invalidThis, rangeError, typeError } from '#internal/errors';
import { exposeInterface, INSPECT } from '#internal/web_interface';

const NO_BYTES = new Uint8Array(0);

function toDictionary(options: unknown): Record<string, unknown> {
  if (options != null && Object(options) !== options)
    throw invalidArgType('options', 'Object', options);
  return (options ?? {}) as Record<string, unknown>;
}

export class TextEncoder {
  readonly #encoding = 'utf-8';

  get encoding(): string {
    return this.#encoding;
  }

  encode(input: unknown = ''): Uint8Array<ArrayBuffer> {
    if (!(#encoding in this)) throw invalidThis('TextEncoder');
    const text = `${input}`;
    // A short array lives on V8's heap, where a copy is cheaper than writing from C++.
    if (text.length <= 64) return new Uint8Array(fromString(text, UTF8));
    const size = utf8Length(text);
    const bytes = new Uint8Array(allocateUninitialized(size));
    writeText(bytes, text, 0, size, UTF8);
    return bytes;
  }

  encodeInto(text: unknown, into: unknown): { read: number; written: number } {
    if (!(#encoding in this)) throw invalidThis('TextEncoder');
    checkString(text, 'src');
    if (!isUint8Array(into)) throw invalidArgType('dest', 'Uint8Array', into);
    const counts = binding.encodeInto(text, into);
    if (typeof counts === 'number') return { read: counts, written: counts };
    return { read: counts[0], written: counts[1] };
  }

  [INSPECT](depth: number, options: object): unknown {
    return depth < 0 ? this : inspectValue({ encoding: this.#encoding }, options);
  }
}

export class TextDecoder {
  readonly #decoder: binding.Decoder;
  readonly #fatal: boolean;
  readonly #ignoreBOM: boolean;

  constructor(label: unknown = 'utf-8', options: unknown = undefined) {
    const name = `${label}`;
    const { fatal, ignoreBOM } = toDictionary(options);
    this.#fatal = Boolean(fatal);
    this.#ignoreBOM = Boolean(ignoreBOM);
    const decoder = binding.createDecoder(name, this.#fatal, this.#ignoreBOM);
    if (!decoder)
      throw rangeError('ERR_ENCODING_NOT_SUPPORTED', `The "${name}" encoding is not supported`);
    this.#decoder = decoder;
  }

  static #checked(value: unknown): TextDecoder {
    if (typeof value !== 'object' || value === null || !(#decoder in value))
      throw invalidThis('TextDecoder');
    return value;
  }

  get encoding(): string {
    return TextDecoder.#checked(this).#decoder.name();
  }
  get fatal(): boolean {
    return TextDecoder.#checked(this).#fatal;
  }
  get ignoreBOM(): boolean {
    return TextDecoder.#checked(this).#ignoreBOM;
  }

  decode(input: unknown = NO_BYTES, options: unknown = undefined): string {
    const decoder = TextDecoder.#checked(this).#decoder;
    const isLast = options === undefined || !toDictionary(options).stream;
    if (!ArrayBuffer.isView(input) && !isAnyArrayBuffer(input)) {
      throw typeError(
        'ERR_INVALID_ARG_TYPE',
        'The "input" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.',
      );
    }
    const text = decoder.decode(input as ArrayBuffer, isLast);
    if (text !== undefined) return text;
    throw typeError(
      'ERR_ENCODING_INVALID_ENCODED_DATA',
      `The encoded data was not valid for encoding ${this.encoding}`,
    );
  }

  [INSPECT](depth: number, options: object): unknown {
    const { encoding, fatal, ignoreBOM } = TextDecoder.#checked(this);
    return depth < 0
      ? this
      : `${this.constructor.name} ${inspectValue({ encoding, fatal, ignoreBOM }, options)}`;
  }
}

exposeInterface(TextEncoder);
exposeInterface(TextDecoder);
