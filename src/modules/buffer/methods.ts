// The methods of a Buffer, apart from those for numbers. Each works on any Uint8Array.
import * as binding from '#binding/buffer';
import { namedKeys } from '#binding/introspection';
import { checkInteger, checkView } from '#internal/arguments';
import {
  inspectValue,
  invalidArgType,
  invalidArgValue,
  outOfRange,
  rangeError,
  typeError,
  unknownEncoding,
} from '#internal/errors';
import { fromString } from './allocate';
import { encodingId, HEX, knownEncodingId, UTF8 } from './encodings';
import { checkBytes, outOfBounds } from './errors';
import { byteLengthOf, isUint8Array, RawBuffer } from './raw';
import { readText, writeText } from './text';
import type { Buffer } from './types';

const { set: setBytes, fill: fillBytes } = Uint8Array.prototype;

export const inspection = { maxBytes: 50 };

function checkOffset(
  value: unknown,
  name: string,
  most = Number.MAX_SAFE_INTEGER,
): asserts value is number {
  checkInteger(value, name, 0, most);
}

/** Unlike an omitted name, an empty or null one is unknown. */
function explicitEncodingId(name: unknown): number {
  if (name === undefined) return UTF8;
  if (name === null || name === '') throw unknownEncoding(name);
  return knownEncodingId(typeof name === 'string' ? name : `${name}`);
}

function toPosition(value: unknown, fallback: number): number {
  if (value === undefined) return fallback;
  const number = Math.floor(value as number);
  return Number.isSafeInteger(number) || Number.isInteger(value) ? number : 0;
}

function clampRelative(value: unknown, length: number): number {
  const index = Math.trunc(value as number) || 0;
  return index < 0 ? Math.max(index + length, 0) : Math.min(index, length);
}

export function copyBytes(
  source: Uint8Array,
  start: number,
  end: number,
  target: Uint8Array,
  at: number,
): void {
  if (end - start === source.length && isUint8Array(source) && isUint8Array(target)) {
    setBytes.call(target, source, at);
  } else {
    binding.copy(source, start, end, target, at);
  }
}

function search(
  bytes: Uint8Array,
  value: unknown,
  offset: unknown,
  end: unknown,
  encoding: unknown,
  forward: boolean,
): number {
  checkView(bytes, 'buffer');
  let name = encoding;
  if (typeof offset === 'string') name = offset;
  else if (typeof end === 'string') name = end;
  let from = typeof offset === 'string' ? Number.NaN : +(offset as number);
  if (Number.isNaN(from)) from = forward ? 0 : bytes.byteLength;
  const limit =
    typeof end === 'number' ? Math.max(Math.min(end, bytes.byteLength), 0) || 0 : bytes.byteLength;
  if (typeof value === 'number') {
    return binding.indexOf(bytes, value & 255, from, limit, UTF8, forward);
  }
  if (typeof value === 'string') {
    return binding.indexOf(bytes, value, from, limit, explicitEncodingId(name), forward);
  }
  if (!isUint8Array(value))
    throw invalidArgType('value', ['number', 'string', 'Buffer', 'Uint8Array'], value);
  return binding.indexOf(bytes, value, from, limit, encodingId(name) ?? UTF8, forward);
}

export function fill(
  bytes: Uint8Array,
  value: unknown,
  offset: unknown,
  end: unknown,
  encoding: unknown,
): Uint8Array {
  let [start, stop, name] = [offset, end, encoding];
  let id = UTF8;
  if (typeof value === 'string') {
    if (offset === undefined || typeof offset === 'string')
      [start, stop, name] = [undefined, undefined, offset];
    else if (typeof end === 'string') [stop, name] = [undefined, end];
    if (name != null && typeof name !== 'string') throw invalidArgType('encoding', 'string', name);
    id = knownEncodingId(name);
  }
  if (start === undefined) [start, stop] = [0, undefined];
  if (stop === undefined) stop = bytes.length;
  checkOffset(start, 'offset');
  checkOffset(stop, 'end', bytes.length);
  if (start >= stop) return bytes;
  if (stop > byteLengthOf.call(bytes)) throw outOfBounds();
  if (value === '' || (typeof value !== 'string' && !ArrayBuffer.isView(value))) {
    return fillBytes.call(bytes, value as number, start, stop);
  }
  const pattern = typeof value === 'string' ? fromString(value, id) : value;
  if (pattern.byteLength === 0) throw invalidArgValue('value', value);
  binding.fill(bytes, start, stop, pattern);
  return bytes;
}

function swap(bytes: Uint8Array, width: number): Uint8Array {
  if (bytes.length % width !== 0) {
    throw rangeError(
      'ERR_INVALID_BUFFER_SIZE',
      `Buffer size must be a multiple of ${width * 8}-bits`,
    );
  }
  binding.swapBytes(bytes, width);
  return bytes;
}

function subarray(bytes: Uint8Array, start: unknown, end: unknown): Buffer {
  const { length } = bytes;
  const first = clampRelative(start, length);
  const last = end === undefined ? length : clampRelative(end, length);
  return new RawBuffer(bytes.buffer, bytes.byteOffset + first, last > first ? last - first : 0);
}

function inspect(this: Uint8Array, _depth?: number, options?: { showHidden?: boolean }): string {
  const shown = Math.min(Math.floor(inspection.maxBytes), this.length);
  const more = this.length - shown;
  let text = readText(this, 0, shown, HEX).replace(/..(?!$)/g, '$& ');
  if (more > 0) text += ` ... ${more} more byte${more > 1 ? 's' : ''}`;
  const keys = options ? (namedKeys(this, !options.showHidden) as PropertyKey[]) : [];
  if (keys.length > 0) {
    const extras = Object.fromEntries(keys.map((key) => [key, Reflect.get(this, key)]));
    const listed = inspectValue(extras, { ...options, breakLength: Infinity, compact: true });
    text += (this.length > 0 ? ', ' : '') + listed.slice(2, -2);
  }
  return `<${this.constructor?.name ?? 'Buffer'} ${text}>`;
}

export const methods: Record<string | symbol, AnyFunction> & ThisType<Uint8Array> = {
  copy(target, targetStart, sourceStart, sourceEnd) {
    if (!ArrayBuffer.isView(this)) checkBytes(this, 'source');
    if (!ArrayBuffer.isView(target)) checkBytes(target, 'target');
    const { byteLength } = this;
    const at = toPosition(targetStart, 0);
    if (at < 0) throw outOfRange('targetStart', '>= 0', at);
    const start = toPosition(sourceStart, 0);
    if (start < 0 || start > byteLength)
      throw outOfRange('sourceStart', `>= 0 && <= ${byteLength}`, start);
    const end = toPosition(sourceEnd, byteLength);
    if (end < 0) throw outOfRange('sourceEnd', '>= 0', end);
    const count = Math.min(Math.min(end, byteLength) - start, target.byteLength - at);
    if (count <= 0) return 0;
    copyBytes(this, start, start + count, target as Uint8Array, at);
    return count;
  },
  toString(encoding?: unknown, start = 0, end?: number) {
    const { length } = this;
    if (encoding === undefined && start === 0 && end === undefined) {
      return binding.readText(this, 0, length, UTF8);
    }
    const first = start > 0 ? Math.trunc(start) : 0;
    const last = end === undefined || end > length ? length : Math.trunc(end) || 0;
    return last > first ? readText(this, first, last, explicitEncodingId(encoding)) : '';
  },
  equals(other) {
    checkBytes(other, 'otherBuffer');
    return (
      this === other || (this.byteLength === other.byteLength && binding.compare(this, other) === 0)
    );
  },
  inspect,
  [Symbol.for('nodejs.util.inspect.custom')]: inspect,
  compare(target, targetStart = 0, targetEnd = target?.length, start = 0, end?: number) {
    checkBytes(target, 'target');
    if (arguments.length === 1) return binding.compare(this, target);
    checkOffset(targetStart, 'targetStart');
    checkOffset(targetEnd, 'targetEnd', target.length);
    checkOffset(start, 'sourceStart');
    if (end !== undefined) checkOffset(end, 'sourceEnd', this.length);
    return binding.compare(subarray(this, start, end), subarray(target, targetStart, targetEnd));
  },
  indexOf(value, offset, end, encoding) {
    return search(this, value, offset, end, encoding, true);
  },
  lastIndexOf: function lastIndexOf(value, offset, end, encoding) {
    return search(this, value, offset, end, encoding, false);
  },
  includes(value, offset, end, encoding) {
    return search(this, value, offset, end, encoding, true) !== -1;
  },
  fill(value, offset, end, encoding) {
    return fill(this, value, offset, end, encoding);
  },
  write(text, offset, length, encoding) {
    const size = this.length;
    let start = 0;
    let end = size;
    let name = encoding;
    if (offset === undefined || (length === undefined && typeof offset === 'string')) {
      name = offset;
    } else {
      checkOffset(offset, 'offset', size);
      start = offset;
      if (typeof length === 'string') {
        name = length;
      } else if (length !== undefined) {
        checkOffset(length, 'length', size);
        end = Math.min(start + length, size);
      }
    }
    const id = name ? knownEncodingId(name) : UTF8;
    checkText(text);
    return writeText(this, text, start, end, id);
  },
  toJSON() {
    const data = new Array(this.length);
    for (let index = 0; index < data.length; index++) data[index] = this[index];
    return { type: 'Buffer', data };
  },
  subarray(start, end) {
    return subarray(this, start, end);
  },
  slice(start, end) {
    return this.subarray(start, end);
  },
  swap16() {
    return swap(this, 2);
  },
  swap32() {
    return swap(this, 4);
  },
  swap64() {
    return swap(this, 8);
  },
};
methods.toLocaleString = methods.toString;

function checkText(text: unknown): asserts text is string {
  if (typeof text !== 'string')
    throw typeError('ERR_INVALID_ARG_TYPE', 'argument must be a string');
}

const indexOutOfRange = () => rangeError('ERR_OUT_OF_RANGE', 'Index out of range');

for (const name of ['ascii', 'base64', 'base64url', 'latin1', 'hex', 'ucs2', 'utf8']) {
  const id = knownEncodingId(name);
  const clampsLength = name.startsWith('base64') || name === 'hex' || name === 'ucs2';
  Object.assign(methods, {
    [`${name}Slice`](this: Uint8Array, start = 0, end = this.byteLength): string {
      if (!ArrayBuffer.isView(this))
        throw typeError('ERR_INVALID_ARG_TYPE', 'argument must be a buffer');
      const first = Math.trunc(start) || 0;
      const last = Math.trunc(end) || 0;
      if (first < 0 || last < 0 || (last > first && last > this.byteLength))
        throw indexOutOfRange();
      return last > first ? readText(this, first, last, id) : '';
    },
    [`${name}Write`](
      this: Uint8Array,
      text: unknown,
      offset = 0,
      length = this.byteLength - offset,
    ): number {
      const room = this.byteLength - offset;
      if (clampsLength && (offset < 0 || length < 0)) throw indexOutOfRange();
      if (offset < 0 || room < 0) throw outOfBounds('offset');
      if (length < 0 || (length > room && !clampsLength)) throw outOfBounds('length');
      checkText(text);
      const start = Math.trunc(offset) || 0;
      return writeText(this, text, start, start + (Math.trunc(Math.min(length, room)) || 0), id);
    },
  });
}
