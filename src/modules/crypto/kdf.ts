import { digestSize } from '#binding/hash';
import * as binding from '#binding/kdf';
import type { Buffer } from '#buffer/index';
import {
  checkFunction,
  checkInt32,
  checkInteger,
  checkObject,
  checkOneOf,
  checkString,
  checkUint32,
} from '#internal/arguments';
import { asRequest } from '#internal/async_frame';
import { outOfRange, plainError, rangeError } from '#internal/errors';
import { isKeyObject } from '#util/types';
import { bytesOf, digestOf, NO_BYTES, type Options, reshaping, toArrayBuffer } from './inputs';

function pbkdf2Arguments(
  password: unknown,
  salt: unknown,
  iterations: unknown,
  length: unknown,
  digest: unknown,
) {
  checkString(digest, 'digest');
  const secrets = [bytesOf(password, 'password'), bytesOf(salt, 'salt')] as const;
  checkInt32(iterations, 'iterations', 1);
  checkInt32(length, 'keylen', 0);
  return [...secrets, iterations, length, digestOf(digest, 'digest')] as const;
}

export function pbkdf2(
  password: unknown,
  salt: unknown,
  iterations: unknown,
  length: unknown,
  digest: unknown,
  callback?: unknown,
): void {
  const args = pbkdf2Arguments(
    password,
    salt,
    iterations,
    length,
    typeof digest === 'function' ? undefined : digest,
  );
  checkFunction(callback, 'callback');
  binding.pbkdf2(...args, asRequest('PBKDF2REQUEST', callback));
}

export function pbkdf2Sync(
  password: unknown,
  salt: unknown,
  iterations: unknown,
  length: unknown,
  digest: unknown,
): Buffer {
  return binding.pbkdf2Sync(...pbkdf2Arguments(password, salt, iterations, length, digest));
}

/** Each setting has two names, and zero means its default. */
function scryptSetting(options: Options, short: string, long: string, fallback: number): number {
  if (options[short] !== undefined && options[long] !== undefined) {
    throw plainError(
      'ERR_INCOMPATIBLE_OPTION_PAIR',
      `Option "${short}" cannot be used in combination with option "${long}"`,
    );
  }
  const name = options[short] === undefined ? long : short;
  const { [name]: value = 0 } = options;
  checkUint32(value, name);
  return value || fallback;
}

function scryptArguments(password: unknown, salt: unknown, length: unknown, given: unknown) {
  const secrets = [bytesOf(password, 'password'), bytesOf(salt, 'salt')] as const;
  checkInt32(length, 'keylen', 0);
  const options = { ...(given as Options) };
  const n = scryptSetting(options, 'N', 'cost', 16384);
  const r = scryptSetting(options, 'r', 'blockSize', 8);
  const p = scryptSetting(options, 'p', 'parallelization', 1);
  const { maxmem = 0 } = options;
  checkInteger(maxmem, 'maxmem', 0);
  const cost: [number, number, number, number] = [n, r, p, maxmem || 32 << 20];
  binding.checkScryptCost(cost);
  return [...secrets, cost, length] as const;
}

export function scrypt(
  password: unknown,
  salt: unknown,
  length: unknown,
  options: unknown,
  callback?: unknown,
): void {
  const args = scryptArguments(
    password,
    salt,
    length,
    callback === undefined ? undefined : options,
  );
  const done = callback === undefined ? options : callback;
  checkFunction(done, 'callback');
  binding.scrypt(...args, asRequest('SCRYPTREQUEST', done));
}

export function scryptSync(
  password: unknown,
  salt: unknown,
  length: unknown,
  options?: unknown,
): Buffer {
  return binding.scryptSync(...scryptArguments(password, salt, length, options));
}

function hkdfArguments(name: unknown, key: unknown, salt: unknown, info: unknown, length: unknown) {
  checkString(name, 'digest');
  const expected = ['string', 'SecretKeyObject', 'ArrayBuffer', 'TypedArray', 'DataView', 'Buffer'];
  const material = isKeyObject(key)
    ? require('#crypto/key_object').secretOf(key)
    : bytesOf(key, 'ikm', undefined, expected);
  const [saltBytes, infoBytes] = Object.entries({ salt, info }).map(([role, value]) =>
    bytesOf(value, role, undefined, expected.toSpliced(1, 1)),
  );
  checkInteger(length, 'length', 0);
  if (infoBytes.byteLength > 1024)
    throw outOfRange('info', 'must not contain more than 1024 bytes', infoBytes.byteLength);
  const digest = digestOf(name, 'digest');
  if (length > 255 * digestSize(digest))
    throw rangeError('ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length');
  return [digest, material, saltBytes, infoBytes, length] as const;
}

export function hkdf(
  digest: unknown,
  key: unknown,
  salt: unknown,
  info: unknown,
  length: unknown,
  callback: unknown,
): void {
  binding.hkdf(
    ...hkdfArguments(digest, key, salt, info, length),
    reshaping(callback, (bytes) => [toArrayBuffer(bytes)]),
  );
}

export function hkdfSync(
  digest: unknown,
  key: unknown,
  salt: unknown,
  info: unknown,
  length: unknown,
): ArrayBuffer {
  return toArrayBuffer(binding.hkdfSync(...hkdfArguments(digest, key, salt, info, length)));
}

function argon2Arguments(algorithm: unknown, parameters: unknown) {
  checkString(algorithm, 'algorithm');
  checkOneOf(algorithm, 'algorithm', ['argon2d', 'argon2i', 'argon2id']);
  checkObject(parameters, 'parameters');
  const {
    message,
    nonce,
    parallelism,
    tagLength,
    memory,
    passes,
    secret = NO_BYTES,
    associatedData = NO_BYTES,
  } = parameters as Options;
  const inputs = [
    bytesOf(message, 'parameters.message'),
    bytesOf(nonce, 'parameters.nonce'),
  ] as const;
  checkUint32(inputs[1].byteLength, 'parameters.nonce.byteLength', 8);
  checkInteger(parallelism, 'parameters.parallelism', 1, 2 ** 24 - 1);
  checkUint32(tagLength, 'parameters.tagLength', 4);
  checkUint32(memory, 'parameters.memory', 8 * parallelism);
  checkUint32(passes, 'parameters.passes', 1);
  const cost: [number, number, number] = [parallelism, memory, passes];
  return [
    algorithm,
    ...inputs,
    cost,
    tagLength,
    bytesOf(secret, 'parameters.secret'),
    bytesOf(associatedData, 'parameters.associatedData'),
  ] as const;
}

export function argon2(algorithm: unknown, parameters: unknown, callback: unknown): void {
  const args = argon2Arguments(algorithm, parameters);
  checkFunction(callback, 'callback');
  binding.argon2(...args, callback);
}

export const argon2Sync = (algorithm: unknown, parameters: unknown): Buffer =>
  binding.argon2Sync(...argon2Arguments(algorithm, parameters));
