// Bytes and digests as scripts give them, and results as they ask for them.
import { digestSize, findDigest } from '#binding/hash';
import { encodingId, HEX } from '#buffer/encodings';
import { Buffer } from '#buffer/index';
import { checkFunction, checkString } from '#internal/arguments';
import { warnOnce } from '#internal/deprecate';
import { invalidArgType, invalidArgValue, typeError } from '#internal/errors';
import { isAnyArrayBuffer } from '#util/types';

export type Options = Record<string, unknown>;
export const VIEWS = ['Buffer', 'TypedArray', 'DataView'];
export const BINARY = ['ArrayBuffer', ...VIEWS];
export const INT32_MAX = 2 ** 31 - 1;
export const NO_BYTES = new Uint8Array(0);

export const isBinary = (value: unknown): value is ArrayBufferView | ArrayBufferLike =>
  ArrayBuffer.isView(value) || isAnyArrayBuffer(value);

/** A Buffer over the same memory. */
export function viewOf(value: ArrayBufferView | ArrayBufferLike): Buffer {
  return ArrayBuffer.isView(value)
    ? Buffer.from(value.buffer, value.byteOffset, value.byteLength)
    : Buffer.from(value);
}

export function bytesOf(
  value: unknown,
  name: string,
  encoding?: unknown,
  expected = ['string', ...BINARY],
): ArrayBufferView {
  if (ArrayBuffer.isView(value)) return value;
  if (typeof value === 'string')
    return Buffer.from(value, encoding === 'buffer' ? 'utf8' : (encoding as string));
  if (isAnyArrayBuffer(value)) return new Uint8Array(value);
  throw invalidArgType(name, expected, value);
}

export function binaryOf(value: unknown, name: string, expected = BINARY): ArrayBufferView {
  if (!isBinary(value)) throw invalidArgType(name, expected, value);
  return bytesOf(value, name);
}

/** Checks a piece of a message, and returns its encoding's number. */
export function checkData(data: unknown, encoding: unknown): number {
  if (typeof data !== 'string') {
    if (ArrayBuffer.isView(data)) return 0;
    throw invalidArgType('data', ['string', ...VIEWS], data);
  }
  const id = encodingId(encoding) ?? 0;
  if (id === HEX && data.length % 2 !== 0)
    throw invalidArgValue('encoding', encoding, `is invalid for data of length ${data.length}`);
  return id;
}

export function encode(bytes: Buffer, encoding: unknown): Buffer | string {
  return encoding && encoding !== 'buffer' ? bytes.toString(encoding as string) : bytes;
}

export function toArrayBuffer(bytes: Uint8Array): ArrayBuffer {
  return (bytes.byteLength === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes))
    .buffer as ArrayBuffer;
}

export const toBigInt = (bytes: Uint8Array): bigint => BigInt(`0x0${bytes.toHex()}`);

const digests = new Map<string, number>();

export function lookUpDigest(name: string): number | undefined {
  let digest = digests.get(name);
  if (digest === undefined) {
    digest = findDigest(name);
    if (digest !== undefined) digests.set(name, digest);
  }
  return digest;
}

export function digestOf(value: unknown, name: string, role = 'digest'): number {
  checkString(value, name);
  const digest = lookUpDigest(value);
  if (digest === undefined)
    throw typeError('ERR_CRYPTO_INVALID_DIGEST', `Invalid ${role}: ${value}`);
  return digest;
}

export function warnOfDefaultLength(name: string, digest: number): void {
  if ((name[3] === 'k' || name[3] === 'K') && digestSize(digest) === 0) {
    warnOnce(
      'DEP0198',
      'Creating SHAKE128/256 digests without an explicit options.outputLength is deprecated.',
    );
  }
}

export type Done<T> = (error: Error | null, value: T) => void;

/** Checks `callback`, and returns one that passes it `shape(result)`, or what that throws. */
export function reshaping<T>(callback: unknown, shape: (result: T) => unknown[]): Done<T> {
  checkFunction(callback, 'callback');
  return (error, result) => {
    if (error) return callback(error);
    let values: unknown[];
    try {
      values = shape(result);
    } catch (failure) {
      return callback(failure);
    }
    return callback(null, ...values);
  };
}
