// node:buffer.
import * as binding from '#binding/buffer';
import * as types from '#binding/types';
import { warningOutsidePackages } from '#internal/application_warning';
import { checkArray, checkInteger, checkNumber } from '#internal/arguments';
import { invalidArgType, invalidArgValue, typeError } from '#internal/errors';
import { defineLazy } from '#internal/lazy';
import { allocate, allocateAligned, allocateUnshared, fromString, settings } from './allocate';
import { encodingId, HEX, isEncoding, knownEncodingId, UTF8 } from './encodings';
import { checkBytes, outOfBounds } from './errors';
import { copyBytes, fill, inspection, methods } from './methods';
import { numberMethods } from './numbers';
import { byteLengthOf, isTypedArray, isUint8Array, RawBuffer } from './raw';
import { utf8Length } from './text';
import type { BufferConstructor, Buffer as Instance } from './types';

export const kMaxLength = Number.MAX_SAFE_INTEGER;
export const kStringMaxLength = binding.maxStringLength;

const { set: setBytes, fill: fillBytes } = Uint8Array.prototype;
const isAnyArrayBuffer = (value: unknown): value is ArrayBuffer =>
  !ArrayBuffer.isView(value) && !Array.isArray(value) && types.isAnyArrayBuffer(value);

function fromArrayBuffer(memory: ArrayBufferLike, offset: unknown, length: unknown): Buffer {
  const start = +(offset as number) || 0;
  const room = memory.byteLength - start;
  if (room < 0) throw outOfBounds('offset');
  if (length === undefined) return new RawBuffer(memory, start);
  const size = Math.max(+(length as number) || 0, 0);
  if (size > room) throw outOfBounds('length');
  return new RawBuffer(memory, start, size);
}

function fromArrayLike(items: ArrayLike<number>): Buffer {
  const buffer = allocate(Math.trunc(items.length));
  if (buffer.length > 0) setBytes.call(buffer, items);
  return buffer;
}

function fromObject(value: object, encodingOrOffset: unknown, length: unknown): Buffer | undefined {
  if (isAnyArrayBuffer(value)) return fromArrayBuffer(value, encodingOrOffset, length);
  const inner: unknown = value.valueOf?.();
  if (
    inner && inner !== value ? typeof inner === 'object' || typeof inner === 'string' : inner === ''
  ) {
    return from(inner, encodingOrOffset, length);
  }
  const shape = value as { length?: unknown; buffer?: unknown; type?: unknown; data?: unknown };
  if (typeof shape.length === 'number') return fromArrayLike(value as ArrayLike<number>);
  if (shape.length !== undefined || isAnyArrayBuffer(shape.buffer)) return new RawBuffer();
  if (shape.type === 'Buffer' && Array.isArray(shape.data)) return fromArrayLike(shape.data);
  const convert: unknown = Reflect.get(value, Symbol.toPrimitive);
  const text = typeof convert === 'function' ? convert.call(value, 'string') : undefined;
  return typeof text === 'string' ? from(text, encodingOrOffset) : undefined;
}

function from(value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer {
  if (typeof value === 'string') {
    return fromString(
      value,
      typeof encodingOrOffset === 'string' ? knownEncodingId(encodingOrOffset) : UTF8,
    );
  }
  const made =
    typeof value === 'object' && value !== null && fromObject(value, encodingOrOffset, length);
  if (made) return made;
  throw invalidArgType(
    'first argument',
    ['string', 'Buffer', 'ArrayBuffer', 'Array', 'Array-like Object'],
    value,
  );
}

function checkSize(size: unknown): asserts size is number {
  checkNumber(size, 'size', 0, kMaxLength);
}

function aligned(size: number, alignment: number): Buffer {
  checkInteger(alignment, 'alignment', 1, 2 ** 30);
  if ((alignment & (alignment - 1)) !== 0)
    throw invalidArgValue('alignment', alignment, 'must be a power of two');
  return allocateAligned(size, alignment);
}

const warnOfConstructor = warningOutsidePackages(
  'DEP0005',
  'Buffer() is deprecated due to security and usability issues. Please use the Buffer.alloc(), Buffer.allocUnsafe(), or Buffer.from() methods instead.',
);

export type Buffer = Instance;
export const Buffer = function Buffer(
  value: unknown,
  encodingOrOffset?: unknown,
  length?: unknown,
) {
  warnOfConstructor(Buffer);
  if (typeof value !== 'number') return from(value, encodingOrOffset, length);
  if (typeof encodingOrOffset === 'string') throw invalidArgType('string', 'string', value);
  return statics.alloc(value);
} as unknown as BufferConstructor;

// Old packages call some of these with `new`, which a method would refuse.
const statics = {
  poolSize: settings.owner.poolSize,
  from,
  copyBytesFrom(view: unknown, offset = 0, length?: number): Buffer {
    if (!isTypedArray(view)) throw invalidArgType('view', ['TypedArray'], view);
    if (view.length === 0) return new RawBuffer();
    checkInteger(offset, 'offset', 0);
    if (offset >= view.length) return new RawBuffer();
    if (length !== undefined) checkInteger(length, 'length', 0);
    const part = view.subarray(offset, offset + (length ?? view.length));
    return fromArrayLike(new Uint8Array(part.buffer, part.byteOffset, part.byteLength));
  },
  of: (...bytes: number[]): Buffer => new RawBuffer(bytes),
  alloc: function alloc(size: number, value?: unknown, encoding?: unknown): Buffer {
    checkSize(size);
    if (value === undefined || value === 0 || size < 1) return new RawBuffer(size);
    const buffer = allocateUnshared(size);
    fill(buffer, value, 0, buffer.length, encoding);
    return buffer;
  },
  allocUnsafe: function allocUnsafe(size: number, alignment?: number): Buffer {
    checkSize(size);
    return alignment === undefined ? allocate(size) : aligned(size, alignment);
  },
  allocUnsafeSlow: function allocUnsafeSlow(size: number, alignment?: number): Buffer {
    checkSize(size);
    return alignment === undefined ? allocateUnshared(size) : aligned(size, alignment);
  },
  isBuffer: (value: unknown): boolean => value instanceof Buffer,
  compare(left: unknown, right: unknown): number {
    checkBytes(left, 'buf1');
    checkBytes(right, 'buf2');
    return binding.compare(left, right);
  },
  isEncoding,
  concat(list: Uint8Array[], length?: number): Buffer {
    checkArray(list, 'list');
    if (list.length === 0) return new RawBuffer();
    if (length !== undefined) checkInteger(length, 'length', 0);
    let total = 0;
    for (let index = 0; index < list.length; index++) {
      if (!isUint8Array(list[index])) checkBytes(list[index], `list[${index}]`);
      total += list[index].byteLength;
    }
    const size = length ?? total;
    const joined = allocate(size);
    let at = 0;
    for (let index = 0; index < list.length && at < size; index++) {
      const count = Math.min(byteLengthOf.call(list[index]), size - at);
      copyBytes(list[index], 0, count, joined, at);
      at += count;
    }
    if (at < size) fillBytes.call(joined, 0, at);
    return joined;
  },
  byteLength(value: unknown, encoding?: unknown): number {
    if (typeof value === 'string') {
      const id = encodingId(encoding) ?? UTF8;
      if (id === UTF8) return utf8Length(value);
      return id === HEX ? value.length >>> 1 : binding.byteLength(value, id);
    }
    if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return value.byteLength;
    throw invalidArgType('string', ['string', 'Buffer', 'ArrayBuffer'], value);
  },
};

Buffer.prototype = RawBuffer.prototype;
Object.assign(Buffer.prototype, { constructor: Buffer });
settings.owner = Object.assign(Buffer, statics);
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: RawBuffer, configurable: true });
Object.assign(Buffer.prototype, numberMethods, methods);
for (const [alias, key] of [
  ['parent', 'buffer'],
  ['offset', 'byteOffset'],
] as const) {
  Object.defineProperty(Buffer.prototype, alias, {
    enumerable: true,
    get() {
      return this instanceof Buffer ? this[key] : undefined;
    },
  });
}

function checkInput(input: unknown): asserts input is Uint8Array {
  if (!isTypedArray(input) && !isAnyArrayBuffer(input)) {
    throw invalidArgType('input', ['ArrayBuffer', 'Buffer', 'TypedArray'], input);
  }
}

export function isUtf8(input: unknown): boolean {
  checkInput(input);
  return binding.isUtf8(input);
}

export function isAscii(input: unknown): boolean {
  checkInput(input);
  return binding.isAscii(input);
}

export function transcode(source: unknown, fromEncoding: unknown, toEncoding: unknown): Buffer {
  checkBytes(source, 'source');
  if (source.length === 0) return new RawBuffer();
  return binding.transcode(source, encodingId(fromEncoding) ?? HEX, encodingId(toEncoding) ?? HEX);
}

const missingInput = () => typeError('ERR_MISSING_ARGS', 'The "input" argument must be specified');
const invalidCharacter = (message: string): Error =>
  new (require('#event_target/dom_exception').DOMException)(message, 'InvalidCharacterError');

export function btoa(input: unknown): string {
  if (arguments.length === 0) throw missingInput();
  const encoded = binding.latin1ToBase64(`${input}`);
  if (encoded === undefined) throw invalidCharacter('Invalid character');
  return encoded;
}

export function atob(input: unknown): string {
  if (arguments.length === 0) throw missingInput();
  const decoded = binding.base64ToLatin1(`${input}`);
  if (typeof decoded === 'string') return decoded;
  throw invalidCharacter(
    decoded ? 'Invalid character' : 'The string to be decoded is not correctly encoded.',
  );
}

export const constants = Object.freeze({
  MAX_LENGTH: kMaxLength,
  MAX_STRING_LENGTH: kStringMaxLength,
});

const buffer = {
  Buffer,
  transcode,
  isUtf8,
  isAscii,
  kMaxLength,
  kStringMaxLength,
  btoa,
  atob,
  constants,
  get INSPECT_MAX_BYTES(): number {
    return inspection.maxBytes;
  },
  set INSPECT_MAX_BYTES(value: number) {
    checkNumber(value, 'INSPECT_MAX_BYTES', 0);
    inspection.maxBytes = value;
  },
};
for (const name of ['Blob', 'resolveObjectURL', 'File'] as const) {
  defineLazy(buffer, name, () => require('#blob/index')[name]);
}

export default buffer;
