// The work of each algorithm, on the pool. Inputs are copied before these return.
import * as ciphers from '#binding/cipher';
import { digestSize, hash } from '#binding/hash';
import * as kdf from '#binding/kdf';
import { authenticate } from '#binding/mac';
import { RSA_PKCS1_OAEP_PADDING, RSA_PKCS1_PSS_PADDING } from '#binding/openssl';
import * as pairs from '#binding/public_key';
import * as signatures from '#binding/signature';
import { type Done, digestOf, NO_BYTES } from '../inputs';
import { handleOf, secretBytesOf } from '../key_object';
import { timingSafeEqual } from '../random';
import { type Algorithm, digestName } from './algorithms';
import { domError, type KeySlots, slotsOf } from './crypto_key';

const operationError = (message: string, cause?: unknown) =>
  domError('OperationError', message, cause);
const digestFor = (algorithm: { name: string }) => digestOf(digestName(algorithm), 'hash');

export function onPool<T = Uint8Array>(start: (done: Done<T>) => void): Promise<T> {
  return new Promise((resolve, reject) => {
    start((error, value) =>
      error
        ? reject(operationError('The operation failed for an operation-specific reason', error))
        : resolve(value),
    );
  });
}

function wholeBytes(bits: number | null, name: string): number {
  if (bits === null) throw operationError(`${name} cannot be null`);
  if (bits % 8 !== 0) throw operationError(`${name} must be a multiple of 8`);
  return bits / 8;
}

/** A copy of as many bytes as hold that many bits, with the rest of the last one cleared. */
export function leadingBits(bytes: Uint8Array, bits: number): Uint8Array {
  const kept = new Uint8Array(bytes.subarray(0, Math.ceil(bits / 8)));
  if (bits % 8 > 0) kept[kept.length - 1] &= 0xff00 >> (bits % 8);
  return kept;
}

export function digest(algorithm: Algorithm, data: Uint8Array): Promise<Uint8Array> {
  const { outputLength, functionName, customization } = algorithm;
  if (functionName?.length || customization?.length)
    throw domError(
      'NotSupportedError',
      'cSHAKE is supported only with an empty functionName and customization',
    );
  const size = outputLength === undefined ? undefined : wholeBytes(outputLength, 'outputLength');
  return onPool((done) => hash(digestFor(algorithm), data, undefined, size, done));
}

function mac(
  { name, outputLength, customization = NO_BYTES }: Algorithm,
  key: KeySlots,
  data: Uint8Array,
): Promise<Uint8Array> {
  const secret = secretBytesOf(key.keyObject);
  const { hash: inner } = key.algorithm;
  if (inner) return onPool((done) => hash(digestFor(inner), data, secret, undefined, done));
  const size = wholeBytes(outputLength, 'outputLength');
  return onPool((done) =>
    authenticate(name, secret, [['custom', customization]], size, data, done),
  );
}

function schemeOf({ name, hash: chosen, saltLength, context }: Algorithm, key: KeySlots) {
  const inner = chosen ?? key.algorithm.hash;
  if (saltLength >= 2 ** 31) throw operationError('The saltLength is too large');
  const padding = name === 'RSA-PSS' ? RSA_PKCS1_PSS_PADDING : undefined;
  return {
    key: handleOf(key.keyObject),
    digest: inner && digestFor(inner),
    isPrehashed: false,
    isFixedWidth: true,
    padding,
    saltSize: saltLength,
    context,
  };
}

export function sign(algorithm: Algorithm, key: KeySlots, data: Uint8Array): Promise<Uint8Array> {
  if (key.keyObject.type === 'secret') return mac(algorithm, key, data);
  const scheme = schemeOf(algorithm, key);
  return onPool((done) => signatures.sign(scheme, data, done));
}

export function verify(
  algorithm: Algorithm,
  key: KeySlots,
  signature: Uint8Array,
  data: Uint8Array,
): Promise<boolean> {
  if (key.keyObject.type === 'secret') {
    const claimed = new Uint8Array(signature);
    return mac(algorithm, key, data).then(
      (tag) => tag.length > 0 && tag.length === claimed.length && timingSafeEqual(tag, claimed),
    );
  }
  const scheme = schemeOf(algorithm, key);
  return onPool((done) => signatures.verify(scheme, data, signature, done));
}

const TAG_LENGTHS: Partial<Record<string, number[]>> = {
  'AES-GCM': [32, 64, 96, 104, 112, 120, 128],
  'AES-OCB': [64, 96, 128],
  'ChaCha20-Poly1305': [128],
};
/** RFC 3394's initial value. */
const KEY_WRAP_IV = new Uint8Array(8).fill(0xa6);

export function crypt(
  encrypts: boolean,
  algorithm: Algorithm,
  key: KeySlots,
  data: Uint8Array,
): Promise<Uint8Array> {
  const {
    name,
    iv,
    counter,
    length,
    tagLength = 128,
    additionalData = NO_BYTES,
    label = NO_BYTES,
  } = algorithm;
  if (key.algorithm.hash) {
    const inner = digestFor(key.algorithm.hash);
    const operation = encrypts ? pairs.PUBLIC_ENCRYPT : pairs.PRIVATE_DECRYPT;
    return onPool((done) =>
      pairs.rsa(
        operation,
        handleOf(key.keyObject),
        data,
        RSA_PKCS1_OAEP_PADDING,
        inner,
        inner,
        label,
        done,
      ),
    );
  }
  const secret = secretBytesOf(key.keyObject);
  const cipher = name.replace('-KW', '-WRAP').replace('AES', `AES-${key.algorithm.length}`);
  if (counter) {
    if (counter.length !== 16)
      throw operationError('algorithm.counter must contain exactly 16 bytes');
    if (length === 0 || length > 128)
      throw operationError('AES-CTR algorithm.length must be between 1 and 128');
    return onPool((done) => ciphers.countThrough(cipher, secret, counter, length, data, done));
  }
  const tagLengths = TAG_LENGTHS[name];
  if (tagLengths?.includes(tagLength) === false)
    throw operationError(`${tagLength} is not a valid ${name} tag length`);
  if (name === 'AES-CBC' && iv.length !== 16)
    throw operationError('algorithm.iv must contain exactly 16 bytes');
  if (name === 'AES-KW' && data.length === 0)
    throw operationError('The provided data is too small');
  return onPool((done) =>
    ciphers.transform(
      cipher,
      encrypts,
      secret,
      iv ?? KEY_WRAP_IV,
      data,
      tagLengths && tagLength / 8,
      additionalData,
      done,
    ),
  );
}

async function agree(
  algorithm: Algorithm,
  key: KeySlots,
  bits: number | null,
): Promise<Uint8Array> {
  const peer = slotsOf(algorithm.public);
  if (peer.keyObject.type !== 'public')
    throw domError('InvalidAccessError', 'algorithm.public must be a public key');
  if (peer.algorithm.name !== key.algorithm.name)
    throw domError('InvalidAccessError', 'key algorithm mismatch');
  if (peer.algorithm.namedCurve !== key.algorithm.namedCurve)
    throw domError('InvalidAccessError', 'Named curve mismatch');
  const secret = await onPool((done) =>
    pairs.diffieHellman(handleOf(key.keyObject), handleOf(peer.keyObject), done),
  );
  if (bits === null) return secret;
  if (bits > secret.length * 8) throw operationError('derived bit length is too small');
  return leadingBits(secret, bits);
}

export function deriveBits(
  algorithm: Algorithm,
  key: KeySlots,
  bits: number | null,
): Promise<Uint8Array> {
  if (algorithm.public) return agree(algorithm, key, bits);
  const {
    name,
    salt,
    info,
    iterations,
    nonce,
    parallelism,
    memory,
    passes,
    version = 0x13,
  } = algorithm;
  const secret = secretBytesOf(key.keyObject);
  const size = wholeBytes(bits, 'length');
  if (nonce) {
    if (version !== 0x13) throw operationError(`${version} is not a valid Argon2 version`);
    const { secretValue = NO_BYTES, associatedData = NO_BYTES } = algorithm;
    return onPool((done) =>
      kdf.argon2(
        name,
        secret,
        nonce,
        [parallelism, memory, passes],
        size,
        secretValue,
        associatedData,
        done,
      ),
    );
  }
  const inner = digestFor(algorithm.hash);
  if (iterations === 0) throw operationError('iterations cannot be zero');
  if (size === 0) return Promise.resolve(new Uint8Array(0));
  if (info && size > 255 * digestSize(inner))
    throw operationError('length exceeds the maximum derived bit length');
  return onPool((done) =>
    info
      ? kdf.hkdf(inner, secret, salt, info, size, done)
      : kdf.pbkdf2(secret, salt, iterations, size, inner, done),
  );
}

export const encapsulate = (key: KeySlots): Promise<Uint8Array[]> =>
  onPool<Uint8Array[]>((done) => pairs.encapsulate(handleOf(key.keyObject), done));
export const decapsulate = (key: KeySlots, ciphertext: Uint8Array): Promise<Uint8Array> =>
  onPool((done) => pairs.decapsulate(handleOf(key.keyObject), ciphertext, done));
