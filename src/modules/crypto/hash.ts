import { Buffer } from '#buffer/index';
import { checkString, checkUint32 } from '#internal/arguments';
import { plainError } from '#internal/errors';
import { digestOf, encode, lookUpDigest, type Options, warnOfDefaultLength } from './inputs';
import { defineLazyStream, type LazyStream, summarizing } from './lazy_stream';
import { RunningHash } from './running_hash';

const kHash = Symbol('hash');
/** The result that was pushed as a stream's output, for a later `digest`. */
const kFlushed = Symbol('flushed');

export interface Hash extends LazyStream {
  [kHash]: RunningHash;
  [kFlushed]?: Buffer;
  update(data: unknown, encoding?: unknown): this;
  digest(encoding?: unknown): Buffer | string;
}
type Constructor = new (...args: unknown[]) => Hash;

const finalized = () => plainError('ERR_CRYPTO_HASH_FINALIZED', 'Digest already called');

function outputLengthOf(options: Options | undefined): number | undefined {
  const length = options?.outputLength;
  if (length !== undefined) checkUint32(length, 'options.outputLength');
  return length;
}

export const Hash = function Hash(this: Hash, algorithm: unknown, options?: Options) {
  if (!(this instanceof Hash)) return new (Hash as unknown as Constructor)(algorithm, options);
  this._options = options;
  if (algorithm instanceof RunningHash) {
    this[kHash] = algorithm;
    return this;
  }
  checkString(algorithm, 'algorithm');
  const length = outputLengthOf(options);
  const digest = lookUpDigest(algorithm);
  if (digest === undefined) throw new Error('Digest method not supported');
  if (length === undefined) warnOfDefaultLength(algorithm, digest);
  this[kHash] = RunningHash.start(digest, undefined, length);
  return this;
} as unknown as Constructor & AnyFunction;

export const Hmac = function Hmac(this: Hash, algorithm: unknown, key: unknown, options?: Options) {
  if (!(this instanceof Hmac)) return new (Hmac as unknown as Constructor)(algorithm, key, options);
  checkString(algorithm, 'hmac');
  const encoding = options?.encoding;
  if (encoding != null) checkString(encoding, 'options.encoding');
  const isPlain = ArrayBuffer.isView(key) || (typeof key === 'string' && encoding == null);
  const secret = isPlain ? key : require('#crypto/key_object').secretOf(key, encoding);
  this._options = options;
  this[kHash] = RunningHash.start(digestOf(algorithm, 'hmac'), secret);
  return this;
} as unknown as Constructor & AnyFunction;

const shared = {
  ...summarizing((self: Hash) => {
    self[kFlushed] = self[kHash].finish() as Buffer | undefined;
    return self[kFlushed] ?? Buffer.alloc(0);
  }),
  _transform(this: Hash, chunk: unknown, encoding: string, done: AnyFunction) {
    const isTaken = this[kHash].update(chunk, encoding);
    done(isTaken ? null : plainError('ERR_CRYPTO_HASH_UPDATE_FAILED', 'Hash update failed'));
  },
  update(this: Hash, data: unknown, encoding?: unknown) {
    if (!this[kHash].update(data, encoding)) throw finalized();
    return this;
  },
};

defineLazyStream<Hash>(Hash, {
  ...shared,
  copy(options?: Options) {
    const length = outputLengthOf(options);
    if (this[kHash].isFinished) throw finalized();
    return new Hash(this[kHash].copy(length), options);
  },
  digest(encoding?: unknown) {
    const result = this[kHash].finish(encoding);
    if (result !== undefined) return result;
    const flushed = this[kFlushed];
    if (flushed === undefined) throw finalized();
    this[kFlushed] = undefined;
    return encode(flushed, encoding);
  },
});

defineLazyStream<Hash>(Hmac, {
  ...shared,
  digest(encoding?: unknown) {
    return this[kHash].finish(encoding) ?? encode(Buffer.alloc(0), encoding);
  },
});
