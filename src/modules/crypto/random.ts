import * as binding from '#binding/random';
import { Buffer } from '#buffer/index';
import {
  checkBoolean,
  checkFunction,
  checkInt32,
  checkNumber,
  checkObject,
} from '#internal/arguments';
import { asRequest } from '#internal/async_frame';
import { invalidArgType, listInWords, outOfRange, typeError } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { typedArrayKind } from '#util/types';
import {
  BINARY,
  binaryOf,
  INT32_MAX,
  isBinary,
  type Options,
  reshaping,
  toArrayBuffer,
  toBigInt,
  viewOf,
} from './inputs';

function checkAmount(value: unknown, name: string, unit: number, most: number): number {
  checkNumber(value, name);
  const bytes = value * unit;
  if (!(bytes >= 0 && bytes <= most)) throw outOfRange(name, `>= 0 && <= ${most}`, bytes);
  return bytes >>> 0;
}

/** In bytes, from an offset and a size in elements. */
function rangeIn(target: unknown, offset: unknown, size: unknown): [start: number, length: number] {
  const { byteLength } = binaryOf(target, 'buf', ['ArrayBuffer', 'ArrayBufferView']);
  const unit = (target as Uint8Array).BYTES_PER_ELEMENT ?? 1;
  const start = checkAmount(offset, 'offset', unit, Math.min(byteLength, INT32_MAX));
  const length =
    size === undefined ? byteLength - start : checkAmount(size, 'size', unit, INT32_MAX);
  if (start + length > byteLength)
    throw outOfRange('size + offset', `<= ${byteLength}`, start + length);
  return [start, length];
}

export function randomBytes(size: unknown, callback?: unknown): Buffer | undefined {
  const length = checkAmount(size, 'size', 1, INT32_MAX);
  if (callback !== undefined) {
    checkFunction(callback, 'callback');
    binding.generate(length, asRequest('RANDOMBYTESREQUEST', callback));
    return undefined;
  }
  const bytes = Buffer.allocUnsafeSlow(length);
  binding.fillNow(bytes, 0, length);
  return bytes;
}

export function randomFillSync<T>(target: T, offset: unknown = 0, size?: unknown): T {
  binding.fillNow(target as ArrayBufferView, ...rangeIn(target, offset, size));
  return target;
}

export function randomFill(target: unknown, ...args: unknown[]): void {
  const at = args.slice(0, 2).findIndex((arg) => typeof arg === 'function');
  const [offset, size] = at === 0 ? [0] : at === 1 ? [args[0]] : args;
  const [start, length] = rangeIn(target, offset, size);
  const store = (bytes: Buffer) => {
    viewOf(target as ArrayBufferView).set(bytes, start);
    return [target];
  };
  binding.generate(
    length,
    asRequest('RANDOMBYTESREQUEST', reshaping(args[at < 0 ? 2 : at], store)),
  );
}

const WIDEST_RANGE = 2 ** 48 - 1;

export function randomInt(first: unknown, second?: unknown, third?: unknown): number | undefined {
  const hasMin = second !== undefined && typeof second !== 'function';
  const min = (hasMin ? first : 0) as number;
  const max = (hasMin ? second : first) as number;
  const callback = hasMin ? third : second;
  if (callback !== undefined) checkFunction(callback, 'callback');
  if (!Number.isSafeInteger(min)) throw invalidArgType('min', 'a safe integer', min);
  if (!Number.isSafeInteger(max)) throw invalidArgType('max', 'a safe integer', max);
  if (max <= min) throw outOfRange('max', `greater than the value of "min" (${min})`, max);
  if (max - min > WIDEST_RANGE)
    throw outOfRange(hasMin ? 'max - min' : 'max', `<= ${WIDEST_RANGE}`, max - min);
  const value = min + binding.integerBelow(max - min);
  if (callback === undefined) return value;
  nextTick(callback, undefined, value);
  return undefined;
}

function uuid(version: number, options: unknown): string {
  if (options === undefined) return binding.uuid(version, true);
  checkObject(options, 'options');
  const { disableEntropyCache = false } = options as Options;
  checkBoolean(disableEntropyCache, 'options.disableEntropyCache');
  return binding.uuid(version, !disableEntropyCache);
}

export const randomUUID = (options?: unknown): string => uuid(4, options);
export const randomUUIDv7 = (options?: unknown): string => uuid(7, options);

const exceptions = () => require('#event_target/dom_exception');

export function getRandomValues(array: unknown): unknown {
  const kind = typedArrayKind(array);
  if (kind === undefined || kind.startsWith('Float'))
    throw new (exceptions().DOMException)(
      'The data argument must be an integer-type TypedArray',
      'TypeMismatchError',
    );
  if ((array as Uint8Array).byteLength > 65536)
    throw new (exceptions().QuotaExceededError)('The requested length exceeds 65,536 bytes');
  return randomFillSync(array);
}

function bigEndian(value: unknown, name: string): ArrayBufferView {
  if (typeof value !== 'bigint')
    return binaryOf(value, name, ['ArrayBuffer', 'TypedArray', 'Buffer', 'DataView', 'bigint']);
  if (value < 0) throw outOfRange(name, '>= 0', value);
  const digits = value.toString(16);
  return Uint8Array.fromHex(digits.length % 2 === 0 ? digits : `0${digits}`);
}

function primeRequest(size: unknown, options: unknown = {}) {
  checkInt32(size, 'size', 1);
  checkObject(options, 'options');
  const { safe = false, bigint = false, add, rem } = options as Options;
  checkBoolean(safe, 'options.safe');
  checkBoolean(bigint, 'options.bigint');
  const modulus = add === undefined ? add : bigEndian(add, 'options.add');
  const remainder = rem === undefined ? rem : bigEndian(rem, 'options.rem');
  binding.checkPrimeForm(size, modulus, remainder);
  return {
    args: [size, safe, modulus, remainder] as const,
    shape: bigint ? toBigInt : toArrayBuffer,
  };
}

export function generatePrime(size: unknown, options: unknown, callback?: unknown): void {
  const hasOptions = typeof options !== 'function';
  const { args, shape } = primeRequest(size, hasOptions ? options : undefined);
  const done = hasOptions ? callback : options;
  checkFunction(done, 'callback');
  binding.generatePrime(...args, (error, prime) =>
    error ? done(error) : done(undefined, shape(prime)),
  );
}

export function generatePrimeSync(size: unknown, options?: unknown): bigint | ArrayBuffer {
  const { args, shape } = primeRequest(size, options);
  return shape(binding.generatePrimeSync(...args));
}

function candidateOf(candidate: unknown, options: unknown = {}): ArrayBufferView {
  const bytes = bigEndian(candidate, 'candidate');
  checkObject(options, 'options');
  const { checks = 0 } = options as Options;
  checkInt32(checks, 'options.checks', 0);
  return bytes;
}

export function checkPrime(candidate: unknown, options?: unknown, callback?: unknown): void {
  const hasOptions = typeof options !== 'function';
  const bytes = candidateOf(candidate, hasOptions ? options : undefined);
  const done = hasOptions ? callback : options;
  checkFunction(done, 'callback');
  binding.checkPrime(bytes, (error, isPrime) => (error ? done(error) : done(undefined, isPrime)));
}

export const checkPrimeSync = (candidate: unknown, options?: unknown): boolean =>
  binding.checkPrimeSync(candidateOf(candidate, options));

export function timingSafeEqual(first: unknown, second: unknown): boolean {
  if (isBinary(first) && isBinary(second)) return binding.timingSafeEqual(first, second);
  const name = isBinary(first) ? 'buf2' : 'buf1';
  throw typeError(
    'ERR_INVALID_ARG_TYPE',
    `The "${name}" argument must be an instance of ${listInWords(BINARY)}.`,
  );
}
