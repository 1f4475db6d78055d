import * as binding from '#binding/signature';
import type { Buffer } from '#buffer/index';
import { checkFunction, checkString } from '#internal/arguments';
import {
  invalidArgType,
  invalidArgValue,
  plainError,
  rangeError,
  typeError,
} from '#internal/errors';
import { Writable } from '#stream/writable';
import { bytesOf, digestOf, encode, lookUpDigest, type Options, VIEWS } from './inputs';
import { keyFrom } from './key_object';
import { RunningHash } from './running_hash';

export type Scheme = Parameters<typeof binding.signSync>[0];

function integerOption(options: Options, name: string): number | undefined {
  const value = options[name];
  if (value === undefined || value === (value as number) >> 0) return value as number | undefined;
  throw invalidArgValue(`options.${name}`, value);
}

function schemeOf(
  key: unknown,
  signs: boolean,
  digest: number | undefined,
  isPrehashed: boolean,
): Scheme {
  if (signs && !key) throw plainError('ERR_CRYPTO_SIGN_KEY_REQUIRED', 'No key provided to sign');
  const options: Options = typeof key === 'object' && key !== null ? (key as Options) : {};
  const { dsaEncoding = 'der' } = options;
  const context = isPrehashed ? undefined : options.context;
  const [padding, saltSize] = [
    integerOption(options, 'padding'),
    integerOption(options, 'saltLength'),
  ];
  if (dsaEncoding !== 'der' && dsaEncoding !== 'ieee-p1363')
    throw invalidArgValue('options.dsaEncoding', dsaEncoding);
  if (context !== undefined && !ArrayBuffer.isView(context))
    throw invalidArgType('options.context', VIEWS, context);
  if (context && context.byteLength > 255)
    throw rangeError('ERR_OUT_OF_RANGE', 'context string must be at most 255 bytes');
  const isFixedWidth = dsaEncoding !== 'der';
  return {
    key: keyFrom(
      key,
      signs ? 'usePrivate' : 'usePublic',
      signs && isPrehashed ? 'privateKey' : 'key',
    ),
    digest,
    isPrehashed,
    isFixedWidth,
    padding,
    saltSize,
    context,
  };
}

function oneShot(
  algorithm: unknown,
  data: unknown,
  key: unknown,
  callback: unknown,
  signs: boolean,
) {
  if (algorithm != null) checkString(algorithm, 'algorithm');
  if (callback !== undefined) checkFunction(callback, 'callback');
  const bytes = bytesOf(data, 'data');
  return [
    schemeOf(key, signs, algorithm == null ? undefined : digestOf(algorithm, 'algorithm'), false),
    bytes,
  ] as const;
}

export function sign(
  algorithm: unknown,
  data: unknown,
  key: unknown,
  callback?: AnyFunction,
): Buffer | undefined {
  const args = oneShot(algorithm, data, key, callback, true);
  return callback ? void binding.sign(...args, callback) : binding.signSync(...args);
}

export function verify(
  algorithm: unknown,
  data: unknown,
  key: unknown,
  signature: unknown,
  callback?: AnyFunction,
): boolean | undefined {
  const claimed = bytesOf(signature, 'signature');
  const args = oneShot(algorithm, data, key, callback, false);
  return callback
    ? void binding.verify(...args, claimed, callback)
    : binding.verifySync(...args, claimed);
}

const kDigest = Symbol('digest');
const kHash = Symbol('hash');
interface Signer extends Writable {
  [kDigest]: number;
  [kHash]: RunningHash;
  update(data: unknown, encoding?: unknown): this;
}

const finished = () => plainError('ERR_CRYPTO_INVALID_STATE', 'Not initialised');

function start(signer: Signer, algorithm: unknown, options: unknown): Signer {
  checkString(algorithm, 'algorithm');
  const digest = lookUpDigest(/^dss1$/i.test(algorithm) ? 'sha1' : algorithm);
  if (digest === undefined) throw typeError('ERR_CRYPTO_INVALID_DIGEST', 'Invalid digest');
  Reflect.apply(Writable, signer, [options]);
  signer[kDigest] = digest;
  signer[kHash] = RunningHash.start(digest, undefined);
  return signer;
}

function finish(signer: Signer): Buffer {
  const hashed = signer[kHash].finish();
  if (hashed === undefined) throw finished();
  return hashed as Buffer;
}

export function Sign(this: unknown, algorithm: unknown, options?: unknown): Signer {
  return start(this instanceof Sign ? this : Object.create(Sign.prototype), algorithm, options);
}

export function Verify(this: unknown, algorithm: unknown, options?: unknown): Signer {
  return start(this instanceof Verify ? this : Object.create(Verify.prototype), algorithm, options);
}

for (const type of [Sign, Verify]) {
  Object.setPrototypeOf(type, Writable);
  Object.assign(Object.setPrototypeOf(type.prototype, Writable.prototype), {
    _write(this: Signer, chunk: unknown, encoding: string, done: () => void) {
      this.update(chunk, encoding);
      done();
    },
    update(this: Signer, data: unknown, encoding?: unknown) {
      if (!this[kHash].update(data, encoding)) throw finished();
      return this;
    },
  });
}

Sign.prototype.sign = function sign(this: Signer, key: unknown, encoding?: unknown) {
  return encode(binding.signSync(schemeOf(key, true, this[kDigest], true), finish(this)), encoding);
};

Verify.prototype.verify = function verify(
  this: Signer,
  key: unknown,
  signature: unknown,
  encoding?: unknown,
) {
  const scheme = schemeOf(key, false, this[kDigest], true);
  const claimed = bytesOf(signature, 'signature', encoding);
  return binding.verifySync(scheme, finish(this), claimed);
};

export function createSign(algorithm: unknown, options?: unknown): Signer {
  return Sign(algorithm, options);
}
export function createVerify(algorithm: unknown, options?: unknown): Signer {
  return Verify(algorithm, options);
}
