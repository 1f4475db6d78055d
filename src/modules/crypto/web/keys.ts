// Making, importing and exporting CryptoKeys.
import * as binding from '#binding/key';
import { generateKeyPair } from '#binding/keygen';
import { Buffer } from '#buffer/index';
import { typeError } from '#internal/errors';
import { type Options, toArrayBuffer, toBigInt } from '../inputs';
import { type Handle, writeKey } from '../key_formats';
import {
  handleOf,
  type KeyObject,
  privateKey,
  publicKey,
  secretBytesOf,
  secretKey,
} from '../key_object';
import { randomBytes } from '../random';
import { type Algorithm, familyOf, normalize } from './algorithms';
import { type CryptoKey, domError, type KeyAlgorithm, makeKey, slotsOf } from './crypto_key';
import { leadingBits, onPool } from './operations';

const USAGES =
  'encrypt decrypt sign verify deriveKey deriveBits wrapKey unwrapKey encapsulateKey encapsulateBits decapsulateKey decapsulateBits'.split(
    ' ',
  );
const CURVES = new Map([
  ['P-256', 'prime256v1'],
  ['P-384', 'secp384r1'],
  ['P-521', 'secp521r1'],
]);
const AES_SIZES = [128, 192, 256];

const dataError = (message: string, cause?: unknown) => domError('DataError', message, cause);

function textList(value: unknown, name: string): string[] {
  if (typeof Object(value)[Symbol.iterator] !== 'function' || typeof value === 'string')
    throw typeError('ERR_INVALID_ARG_TYPE', `The ${name} cannot be converted to sequence.`);
  return Array.from(value as Iterable<unknown>, (item) => `${item}`);
}

export function usageList(value: unknown): string[] {
  const given = textList(value, 'key usages');
  const unknown = given.find((usage) => !USAGES.includes(usage));
  if (unknown !== undefined)
    throw typeError(
      'ERR_INVALID_ARG_VALUE',
      `'${unknown}' is not a valid enum value of type KeyUsage.`,
    );
  return USAGES.filter((usage) => given.includes(usage));
}

function checkUsages(name: string, usages: string[], half: 'public' | 'other' | 'both'): void {
  const { usages: own, publicUsages } = familyOf(name);
  const allowed = { public: publicUsages, other: own, both: [...own, ...publicUsages] }[half];
  if (!usages.every((usage) => allowed.includes(usage)))
    throw domError('SyntaxError', `Unsupported key usage for ${name} key`);
}

function curveOf({ namedCurve }: Algorithm): string {
  const curve = CURVES.get(namedCurve);
  if (curve === undefined) throw domError('NotSupportedError', 'Unrecognized namedCurve');
  return curve;
}

/** In bits. Null where any length will do. */
export function keyLength({ name, length, hash }: Algorithm): number | null {
  if (name.startsWith('AES') && !AES_SIZES.includes(length))
    throw domError('OperationError', 'AES key length must be 128, 192, or 256 bits');
  if (length === 0) throw domError('OperationError', 'Zero-length key is not supported');
  if (length !== undefined) return length;
  if (name === 'HMAC')
    return (
      { 'SHA-1': 512, 'SHA-256': 512, 'SHA3-256': 1088, 'SHA3-384': 832, 'SHA3-512': 576 }[
        hash.name
      ] ?? 1024
    );
  return { KMAC128: 128, KMAC256: 256, 'ChaCha20-Poly1305': 256 }[name] ?? null;
}

function describeSecret({ name, hash, length: wanted }: Algorithm, length: number): KeyAlgorithm {
  const isCipher = name.startsWith('AES');
  if (isCipher ? !AES_SIZES.includes(length) : name.startsWith('ChaCha') && length !== 256)
    throw dataError('Invalid key length');
  if (!name.includes('MAC')) return isCipher ? { name, length } : { name };
  if (length === 0) throw dataError('Zero-length key is not supported');
  const bits = wanted ?? length;
  if (bits > length || bits <= length - 8) throw dataError('Invalid key length');
  return hash ? { name, hash, length: bits } : { name, length: bits };
}

function describePair(algorithm: Algorithm, handle: Handle): KeyAlgorithm {
  const { name, hash, namedCurve } = algorithm;
  const { keyType } = familyOf(name);
  if (binding.typeOf(handle) !== keyType) throw dataError('Invalid key type');
  const details: Options = Object.fromEntries(binding.detailsOf(handle));
  if (keyType === 'rsa')
    return {
      name,
      modulusLength: details.modulusLength as number,
      publicExponent: new Uint8Array(details.publicExponent as Buffer),
      hash,
    };
  if (keyType !== 'ec') return { name };
  if (details.namedCurve !== curveOf(algorithm)) throw dataError('Named curve mismatch');
  return { name, namedCurve };
}

/** Every key is made here, once it is known to suit its algorithm and usages. */
function adopt(
  keyObject: KeyObject,
  algorithm: Algorithm,
  extractable: boolean,
  usages: string[],
): CryptoKey {
  const { name } = algorithm;
  const { type } = keyObject;
  const family = familyOf(name);
  if ((type === 'secret') !== (family.keyType === undefined))
    throw domError('NotSupportedError', 'Unrecognized algorithm name');
  checkUsages(name, usages, type === 'public' ? type : 'other');
  if (extractable && family.takes.generateKey === undefined)
    throw domError('SyntaxError', `${name} keys are not extractable`);
  const described =
    type === 'secret'
      ? describeSecret(algorithm, secretBytesOf(keyObject).length * 8)
      : describePair(algorithm, handleOf(keyObject));
  if (type !== 'public' && usages.length === 0)
    throw domError('SyntaxError', `Usages cannot be empty when importing a ${type} key.`);
  const { length = 0 } = described;
  const whole =
    length % 8 === 0 ? keyObject : secretKey(leadingBits(secretBytesOf(keyObject), length));
  return makeKey({ keyObject: whole, algorithm: described, extractable, usages });
}

export function fromKeyObject(
  keyObject: KeyObject,
  algorithm: unknown,
  extractable: unknown,
  usages: unknown,
): CryptoKey {
  return adopt(
    keyObject,
    normalize(algorithm, 'importKey'),
    Boolean(extractable),
    usageList(usages),
  );
}

export async function generateKey(
  algorithm: Algorithm,
  extractable: boolean,
  usages: string[],
): Promise<object> {
  const { name, modulusLength, publicExponent } = algorithm;
  const { keyType: type, usages: own, publicUsages } = familyOf(name);
  const among = (allowed: string[]) => usages.filter((usage) => allowed.includes(usage));
  checkUsages(name, usages, 'both');
  // A fault in the algorithm is reported before this one.
  const checkUsed = () => {
    if (among(own).length === 0)
      throw domError('SyntaxError', 'Usages cannot be empty when creating a key.');
  };
  if (type === undefined) {
    const bytes = randomBytes(Math.ceil((keyLength(algorithm) as number) / 8)) as Buffer;
    checkUsed();
    return adopt(secretKey(bytes), algorithm, extractable, usages);
  }
  const exponent = publicExponent && Number(toBigInt(publicExponent));
  if (exponent >= 2 ** 32)
    throw domError(
      'OperationError',
      'The publicExponent must be equivalent to an unsigned 32-bit value',
    );
  const curve = type === 'ec' ? binding.findCurve(curveOf(algorithm)) : undefined;
  const pair = await onPool<Handle>((done) =>
    generateKeyPair({ type, bits: modulusLength, exponent, curve }, done),
  );
  checkUsed();
  return {
    publicKey: adopt(publicKey(pair), algorithm, true, among(publicUsages)),
    privateKey: adopt(privateKey(pair), algorithm, extractable, among(own)),
  };
}

/** The `alg` of a JSON Web Key, for the algorithms that have one. */
function jwkAlgorithm({ name, hash, length, namedCurve }: KeyAlgorithm): string | undefined {
  if (name.startsWith('AES-')) return `A${length}${name.slice('AES-'.length)}`;
  if (name === 'ECDSA') return `ES${namedCurve === 'P-521' ? 512 : namedCurve?.slice('P-'.length)}`;
  if (/^(?:Ed|ML-)/.test(name)) return name;
  if (!hash) return { KMAC128: 'K128', KMAC256: 'K256', 'ChaCha20-Poly1305': 'C20P' }[name];
  if (!hash.name.startsWith('SHA-')) return undefined;
  const size = hash.name.slice('SHA-'.length);
  if (name === 'RSA-OAEP') return size === '1' ? name : `${name}-${size}`;
  return { HMAC: 'HS', 'RSA-PSS': 'PS', 'RSASSA-PKCS1-v1_5': 'RS' }[name] + size;
}

const isPrivateJwk = (jwk: Options): boolean => (jwk.d ?? jwk.priv) !== undefined;

function importJwk(
  jwk: Options,
  algorithm: Algorithm,
  extractable: boolean,
  usages: string[],
): CryptoKey {
  const { keyType, takes } = familyOf(algorithm.name);
  const { kty, use, key_ops: operations, ext, alg } = jwk;
  const expectedType =
    keyType === undefined
      ? 'oct'
      : keyType.startsWith('ml-')
        ? 'AKP'
        : ({ rsa: 'RSA', ec: 'EC' }[keyType] ?? 'OKP');
  if (!kty) throw dataError('Invalid keyData');
  if (kty !== expectedType) throw dataError('Invalid JWK "kty" Parameter');
  if (usages.length > 0 && use !== undefined && use !== (takes.sign === undefined ? 'enc' : 'sig'))
    throw dataError('Invalid JWK "use" Parameter');
  if (operations !== undefined) {
    const listed = textList(operations, 'key_ops');
    if (new Set(listed).size < listed.length) throw dataError('Duplicate key operation');
    if (!usages.every((usage) => listed.includes(usage)))
      throw dataError('Key operations and usage mismatch');
  }
  if (extractable && ext !== undefined && !ext)
    throw dataError('JWK "ext" Parameter and extractable mismatch');
  if (keyType === undefined && typeof jwk.k !== 'string') throw dataError('Invalid keyData');
  const isPrivate = isPrivateJwk(jwk);
  const keyObject =
    keyType === undefined
      ? secretKey(Buffer.from(jwk.k, 'base64url'))
      : parsed(isPrivate, () => binding.readJwk(jwk, isPrivate));
  const key = adopt(keyObject, algorithm, extractable, usages);
  const expected = jwkAlgorithm(slotsOf(key).algorithm);
  if (
    alg !== undefined &&
    expected !== undefined &&
    alg !== expected &&
    !(alg === 'EdDSA' && expected.startsWith('Ed'))
  ) {
    throw dataError('JWK "alg" does not match the requested algorithm');
  }
  return key;
}

function parsed(isPrivate: boolean, read: () => Handle): KeyObject {
  try {
    return (isPrivate ? privateKey : publicKey)(read());
  } catch (cause) {
    throw dataError('Invalid keyData', cause);
  }
}

/** "raw" is the older name of "raw-secret" and "raw-public", for the algorithms that had it. */
function preciseFormat(format: string, name: string): string {
  if (format !== 'raw' || /^(?:ML-|KMAC|ChaCha|Argon|AES-OCB)/.test(name)) return format;
  return familyOf(name).keyType === undefined ? 'raw-secret' : 'raw-public';
}

function formatsOf(name: string, type: string): string[] {
  const { keyType, takes } = familyOf(name);
  if (keyType === undefined)
    return takes.generateKey === undefined ? ['raw-secret'] : ['raw-secret', 'jwk'];
  if (type === 'private')
    return ['jwk', 'pkcs8', ...(keyType.startsWith('ml-') ? ['raw-seed'] : [])];
  return ['jwk', 'spki', ...(keyType === 'rsa' ? [] : ['raw-public'])];
}

export function importKey(
  given: string,
  data: Uint8Array | Options,
  algorithm: Algorithm,
  extractable: boolean,
  usages: string[],
): CryptoKey {
  const { name } = algorithm;
  const format = preciseFormat(given, name);
  const isPrivate = format === 'pkcs8' || format === 'raw-seed';
  if (!formatsOf(name, isPrivate ? 'private' : 'public').includes(format))
    throw domError('NotSupportedError', `Unable to import ${name} using ${given} format`);
  const { keyType } = familyOf(name);
  const curve = keyType === 'ec' ? curveOf(algorithm) : undefined;
  const isPublic = format === 'jwk' ? !isPrivateJwk(data as Options) : !isPrivate;
  checkUsages(name, usages, keyType !== undefined && isPublic ? 'public' : 'other');
  if (!ArrayBuffer.isView(data)) return importJwk(data, algorithm, extractable, usages);
  const read = (type: string) =>
    format.startsWith('raw')
      ? binding.readRaw(type, format, data, curve)
      : binding.readDer(data, format, undefined, isPrivate);
  return adopt(
    keyType === undefined ? secretKey(data) : parsed(isPrivate, () => read(keyType)),
    algorithm,
    extractable,
    usages,
  );
}

/** OpenSSL writes an elliptic curve's point in the form in which it was read. */
function uncompressed(handle: Handle, algorithm: KeyAlgorithm): Handle {
  if (algorithm.namedCurve === undefined) return handle;
  const point = writeKey(handle, { format: 'raw-public' }) as Buffer;
  return binding.readRaw('ec', 'raw-public', point, curveOf(algorithm as Algorithm));
}

export function exportKey(given: string, key: CryptoKey): ArrayBuffer | object {
  const { keyObject, algorithm, extractable, usages } = slotsOf(key);
  const { name } = algorithm;
  const { type } = keyObject;
  const format = preciseFormat(given, name);
  if (familyOf(name).takes.generateKey === undefined)
    throw domError('NotSupportedError', `${name} key export is not supported`);
  if (!extractable) throw domError('InvalidAccessError', 'key is not extractable');
  if (!formatsOf(name, type).includes(format)) {
    const suitsOtherHalf =
      type !== 'secret' &&
      !format.startsWith('raw') &&
      formatsOf(name, type === 'public' ? 'private' : 'public').includes(format);
    throw domError(
      suitsOtherHalf ? 'InvalidAccessError' : 'NotSupportedError',
      `Unable to export ${name} ${type} key using ${given} format`,
    );
  }
  if (format === 'jwk') {
    const members =
      type === 'secret'
        ? { kty: 'oct', k: secretBytesOf(keyObject).toString('base64url') }
        : writeKey(handleOf(keyObject), { format });
    const alg = name === 'ECDSA' ? undefined : jwkAlgorithm(algorithm);
    return { key_ops: [...usages], ext: extractable, ...(alg && { alg }), ...(members as object) };
  }
  if (type === 'secret') return new Uint8Array(secretBytesOf(keyObject)).buffer;
  return toArrayBuffer(
    writeKey(
      format === 'spki' ? uncompressed(handleOf(keyObject), algorithm) : handleOf(keyObject),
      format.startsWith('raw') ? { format } : { format: 'der', type: format },
    ) as Buffer,
  );
}

export function getPublicKey(key: CryptoKey, usages: string[]): CryptoKey {
  const { keyObject, algorithm } = slotsOf(key);
  if (keyObject.type !== 'private')
    throw domError(
      keyObject.type === 'secret' ? 'NotSupportedError' : 'InvalidAccessError',
      'key must be a private key',
    );
  return adopt(publicKey(handleOf(keyObject)), algorithm as Algorithm, true, usages);
}
