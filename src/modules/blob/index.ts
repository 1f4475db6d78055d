// Blob and File. A blob is a list of parts that never change, so copies and slices share them.
import { isAnyArrayBuffer } from '#binding/types';
import { asBuffer } from '#buffer/raw';
import { kClone } from '#internal/cloning';
import {
  invalidArgType,
  invalidArgValue,
  invalidState,
  invalidThis,
  missingArgs,
  typeError,
} from '#internal/errors';
import { exposeInterface, INSPECT, type InspectOptions, inspectAs } from '#internal/web_interface';
import { TextDecoder, TextEncoder } from '#text_codec/index';
import type { ReadableByteStreamController } from '#web_streams/controllers';

/** Bytes that are kept elsewhere, and read when they are needed. */
export interface RemotePart {
  length: number;
  subarray(start: number, end: number): RemotePart;
  readInto(target: Uint8Array): Promise<void>;
}

type Part = Uint8Array | RemotePart;
type Dictionary = Record<string, unknown>;

interface Contents {
  parts: Part[];
  size: number;
  type: string;
}

const LARGEST_CHUNK = 65536;

function contentsFrom(parts: Part[], type: unknown = ''): Contents {
  const text = `${type}`;
  const size = parts.reduce((total, part) => total + part.length, 0);
  return {
    parts: parts.filter((part) => part.length > 0),
    size,
    type: /[^ -~]/.test(text) ? '' : text.toLowerCase(),
  };
}

/** Anything but bytes becomes text, as soon as it is reached. */
const toSource = (value: unknown): unknown =>
  value instanceof Blob || ArrayBuffer.isView(value) || isAnyArrayBuffer(value)
    ? value
    : `${value}`;

function partsOf(source: unknown, endings: unknown): Part[] {
  if (source instanceof Blob) return contentsOf(source).parts;
  if (ArrayBuffer.isView(source))
    return [source.byteLength > 0 ? new Uint8Array(asBuffer(source)) : new Uint8Array(0)];
  if (isAnyArrayBuffer(source)) return partsOf(new Uint8Array(source as ArrayBuffer), endings);
  const text = source as string;
  return [new TextEncoder().encode(endings === 'native' ? text.replace(/\r\n?/g, '\n') : text)];
}

function between({ parts }: Contents, start: number, end: number): Part[] {
  let at = 0;
  return parts.flatMap((part) => {
    const from = Math.max(start - at, 0);
    const to = Math.min(end - at, part.length);
    at += part.length;
    return from < to ? [part.subarray(from, to)] : [];
  });
}

async function gather(parts: Part[], size: number): Promise<Uint8Array<ArrayBuffer>> {
  const whole = new Uint8Array(size);
  let at = 0;
  for (const part of parts) {
    if ('readInto' in part) await part.readInto(whole.subarray(at, at + part.length));
    else whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** Rounds halves to even, as Web IDL's [Clamp] does. */
function toIndex(value: unknown, size: number): number {
  const number = +(value as number) || 0;
  const index = Math.abs(number % 1) === 0.5 ? 2 * Math.round(number / 2) : Math.round(number);
  return index < 0 ? Math.max(size + index, 0) : Math.min(index, size);
}

let contentsOf: (blob: unknown) => Contents;

export function blobOf({ parts, type }: { parts: Part[]; type?: unknown }): Blob {
  const blob = new Blob();
  Object.assign(contentsOf(blob), contentsFrom(parts, type));
  return blob;
}

export class Blob {
  readonly #contents: Contents;

  static {
    contentsOf = (blob) => {
      if (typeof blob !== 'object' || blob === null || !(#contents in blob))
        throw invalidThis('Blob');
      return blob.#contents;
    };
  }

  constructor(sources: unknown = [], options: unknown = undefined) {
    const open = Object(sources) === sources && (sources as unknown[])[Symbol.iterator];
    if (typeof open !== 'function')
      throw typeError('ERR_INVALID_ARG_TYPE', 'Value cannot be converted to sequence.');
    const pieces = Array.from({ [Symbol.iterator]: () => open.call(sources) }, toSource);
    if (options != null && Object(options) !== options)
      throw invalidArgType('options', 'a dictionary', options);
    const { endings: given = 'transparent', type } = (options ?? {}) as Dictionary;
    const endings = `${given}`;
    if (endings !== 'transparent' && endings !== 'native')
      throw invalidArgValue('options.endings', endings);
    this.#contents = contentsFrom(
      pieces.flatMap((source) => partsOf(source, endings)),
      type,
    );
  }

  get type(): string {
    return contentsOf(this).type;
  }
  get size(): number {
    return contentsOf(this).size;
  }

  slice(start: unknown = 0, end: unknown = Infinity, type: unknown = ''): Blob {
    const contents = contentsOf(this);
    return blobOf({
      parts: between(contents, toIndex(start, contents.size), toIndex(end, contents.size)),
      type,
    });
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await Blob.prototype.bytes.call(this)).buffer;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(await Blob.prototype.bytes.call(this));
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    const { parts, size } = contentsOf(this);
    return gather(parts, size);
  }

  stream() {
    const waiting = contentsOf(this).parts.toReversed();
    return new (require('#web_streams/readable').ReadableStream)<ReadableByteStreamController>({
      type: 'bytes',
      async pull(controller) {
        const part = waiting.pop();
        if (part) {
          const count = Math.min(part.length, LARGEST_CHUNK);
          if (count < part.length) waiting.push(part.subarray(count, part.length));
          controller.enqueue(await gather([part.subarray(0, count)], count));
        } else {
          controller.close();
          controller.byobRequest?.respond(0);
        }
      },
    });
  }

  textStream(): unknown {
    return this.stream().pipeThrough(new (require('#web_streams/codecs').TextDecoderStream)());
  }

  [INSPECT](depth: number, options: InspectOptions): string {
    return inspectAs('Blob', { size: this.size, type: this.type }, depth, options);
  }

  [kClone]() {
    const { parts, type } = contentsOf(this);
    if (parts.some((part) => 'readInto' in part))
      throw invalidState('File-backed Blobs are not cloneable', TypeError);
    return { unit: '#blob/index', reviver: 'blobOf', data: { parts, type } as object };
  }
}

export class File extends Blob {
  readonly #name: string;
  readonly #lastModified: number;

  constructor(sources: unknown, name: unknown, options: unknown = undefined) {
    if (arguments.length < 2) throw missingArgs('fileBits', 'fileName');
    super(sources, options);
    const { lastModified = Date.now() } = (options ?? {}) as Dictionary;
    this.#name = `${name}`.toWellFormed();
    this.#lastModified = +(lastModified as number) || 0;
  }

  static #checked(value: object): File {
    if (!(#name in Object(value))) throw invalidThis('File');
    return value as File;
  }

  get name(): string {
    return File.#checked(this).#name;
  }
  get lastModified(): number {
    return File.#checked(this).#lastModified;
  }

  override [INSPECT](depth: number, options: InspectOptions): string {
    const { size, type, name, lastModified } = this;
    return inspectAs('File', { size, type, name, lastModified }, depth, options);
  }

  override [kClone]() {
    const data = { ...super[kClone]().data, name: this.#name, lastModified: this.#lastModified };
    return { unit: '#blob/index', reviver: 'fileOf', data };
  }
}

export const fileOf = (data: Dictionary): File => new File(data.parts, data.name, data);

exposeInterface(Blob);
exposeInterface(File);

const published = new Map<string, Blob>();

export function createObjectURL(blob: unknown): string {
  if (!(blob instanceof Blob)) throw invalidArgType('obj', 'Blob', blob);
  const url = `blob:nodedata:${require('#crypto/index').default.randomUUID()}`;
  published.set(url, blob);
  return url;
}

export function revokeObjectURL(url: string): void {
  published.delete(url);
}

export function resolveObjectURL(url: unknown): Blob | undefined {
  const blob = published.get(`${url}`.replace(/[?#].*/s, ''));
  return blob?.slice(0, blob.size, blob.type);
}
