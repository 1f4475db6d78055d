import * as binding from '#binding/key';
import type { Buffer } from '#buffer/index';
import { checkObject, checkOneOf, checkString } from '#internal/arguments';
import { kClone } from '#internal/cloning';
import { warnOnce } from '#internal/deprecate';
import { invalidArgType, invalidArgValue, invalidThis, typeError } from '#internal/errors';
import { isCryptoKey, keyBrands } from '#util/types';
import { BINARY, binaryOf, bytesOf, isBinary, type Options, toBigInt, viewOf } from './inputs';
import { type Handle, readKeyFormat, writeKey } from './key_formats';

export type KeyType = 'secret' | 'public' | 'private';
const KEY_INPUTS = ['string', ...BINARY, 'KeyObject', 'CryptoKey'];
const kInternal = Symbol('internal');

let contentsOf: (key: unknown) => [KeyType, Handle | Buffer];

export class KeyObject {
  #type: KeyType;
  #material: Handle | Buffer;

  constructor(type: KeyType, material: Handle | Buffer, permit?: symbol) {
    if (!['secret', 'public', 'private'].includes(type)) throw invalidArgValue('type', type);
    if (permit !== kInternal) throw invalidArgType('handle', 'object', material);
    this.#type = type;
    this.#material = material;
  }

  static {
    keyBrands.keyObject = (value) => typeof value === 'object' && value !== null && #type in value;
    contentsOf = (key) => {
      if (!isKeyObject(key)) throw invalidThis('KeyObject');
      return [key.#type, key.#material];
    };
  }

  static from(key: unknown): KeyObject {
    if (!isCryptoKey(key)) throw invalidArgType('key', 'CryptoKey', key);
    const { keyObject, extractable } = require('#crypto/web/crypto_key').slotsOf(key);
    if (!extractable)
      warnOnce('DEP0204', 'Passing a non-extractable CryptoKey to KeyObject.from() is deprecated.');
    return keyObject;
  }

  get type(): KeyType {
    return contentsOf(this)[0];
  }

  toCryptoKey(algorithm: unknown, extractable: unknown, usages: unknown): object {
    return require('#crypto/web/keys').fromKeyObject(this, algorithm, extractable, usages);
  }

  equals(other: unknown): boolean {
    if (!isKeyObject(other)) throw invalidArgType('otherKeyObject', 'KeyObject', other);
    const [mine, theirs] = [this.#material, other.#material];
    if (this.#type !== other.#type) return false;
    if (!(mine instanceof Uint8Array && theirs instanceof Uint8Array))
      return binding.areEqual(mine as Handle, theirs as Handle);
    return mine.length === theirs.length && require('#crypto/random').timingSafeEqual(mine, theirs);
  }

  [kClone]() {
    const type = this.#type;
    const format = { format: 'der', type: type === 'public' ? 'spki' : 'pkcs8' };
    const bytes = type === 'secret' ? this.#material : writeKey(this.#material as Handle, format);
    return { unit: '#crypto/key_object', reviver: 'reviveKey', data: { type, format, bytes } };
  }
}
Object.defineProperty(KeyObject.prototype, Symbol.toStringTag, {
  value: 'KeyObject',
  configurable: true,
});

export const isKeyObject = (value: unknown): value is KeyObject => keyBrands.keyObject(value);
export const handleOf = (key: KeyObject): Handle => contentsOf(key)[1] as Handle;
export const secretBytesOf = (key: KeyObject): Buffer => contentsOf(key)[1] as Buffer;

class SecretKeyObject extends KeyObject {
  get symmetricKeySize(): number {
    if (this.type !== 'secret') throw invalidThis('SecretKeyObject');
    return secretBytesOf(this).length;
  }

  export(options: unknown = {}): Buffer | object {
    checkObject(options, 'options');
    const { format } = options as Options;
    checkOneOf(format, 'options.format', [undefined, 'buffer', 'jwk']);
    const bytes = secretBytesOf(this);
    return format === 'jwk' ? { kty: 'oct', k: bytes.toString('base64url') } : unpooledCopy(bytes);
  }
}

export function detailsOf(handle: Handle): Options {
  const details: Options = Object.fromEntries(binding.detailsOf(handle));
  if (details.publicExponent) details.publicExponent = toBigInt(details.publicExponent as Buffer);
  return details;
}

function pairOf(key: KeyObject): Handle {
  if (key.type === 'secret') throw invalidThis('AsymmetricKeyObject');
  return handleOf(key);
}

class AsymmetricKeyObject extends KeyObject {
  get asymmetricKeyType(): string | undefined {
    return binding.typeOf(pairOf(this)) || undefined;
  }
  get asymmetricKeyDetails(): Options {
    return detailsOf(pairOf(this));
  }

  export(options: unknown): unknown {
    checkObject(options, 'options');
    const [type, handle] = contentsOf(this) as [KeyType, Handle];
    return writeKey(
      handle,
      readKeyFormat(options as Options, {
        path: 'options',
        isPublic: type === 'public',
        keyType: binding.typeOf(handle),
      }),
    );
  }
}
class PublicKeyObject extends AsymmetricKeyObject {}
class PrivateKeyObject extends AsymmetricKeyObject {}

/** A secret must not share its memory with other buffers. */
function unpooledCopy(bytes: ArrayBufferView): Buffer {
  return viewOf(new Uint8Array(viewOf(bytes)));
}

export const secretKey = (bytes: ArrayBufferView): KeyObject =>
  new SecretKeyObject('secret', unpooledCopy(bytes), kInternal);
export const publicKey = (handle: Handle): KeyObject =>
  new PublicKeyObject('public', binding.publicHalf(handle), kInternal);
export const privateKey = (handle: Handle): KeyObject =>
  new PrivateKeyObject('private', handle, kInternal);

export function reviveKey({
  type,
  format,
  bytes,
}: {
  type: KeyType;
  format: object;
  bytes: Uint8Array;
}): KeyObject {
  if (type === 'secret') return secretKey(bytes);
  return (type === 'public' ? createPublicKey : createPrivateKey)({ ...format, key: bytes });
}

export const wrongKeyType = (actual: string, expected: string): Error =>
  typeError(
    'ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE',
    `Invalid key object type ${actual}, expected ${expected}.`,
  );

function asKeyObject(value: unknown): KeyObject | undefined {
  if (isKeyObject(value)) return value;
  if (!isCryptoKey(value)) return undefined;
  warnOnce('DEP0203', 'Passing a CryptoKey to node:crypto functions is deprecated.');
  return require('#crypto/web/crypto_key').slotsOf(value).keyObject;
}

export function secretOf(value: unknown, encoding?: unknown): ArrayBufferView {
  const key = asKeyObject(value);
  if (key === undefined) return bytesOf(value, 'key', encoding, KEY_INPUTS);
  const [type, material] = contentsOf(key);
  if (type !== 'secret') throw wrongKeyType(type, 'secret');
  return material as Buffer;
}

function parseKey(data: unknown, options: Options, wantsPrivate: boolean, name: string): Handle {
  if (options.format === 'jwk') {
    checkObject(data, `${name}.key`);
    return binding.readJwk(data, wantsPrivate);
  }
  const {
    format,
    type = '',
    passphrase,
  } = readKeyFormat(options, { path: name, isPublic: wantsPrivate ? false : undefined });
  if (format.startsWith('raw-')) {
    const { asymmetricKeyType, namedCurve } = options;
    const bytes = binaryOf(data, `${name}.key`);
    checkString(asymmetricKeyType, `${name}.asymmetricKeyType`);
    if (asymmetricKeyType === 'ec') checkString(namedCurve, `${name}.namedCurve`);
    return binding.readRaw(
      asymmetricKeyType,
      format,
      bytes,
      asymmetricKeyType === 'ec' ? (namedCurve as string) : undefined,
    );
  }
  const bytes = bytesOf(data, `${name}.key`, options.encoding);
  return format === 'pem'
    ? binding.readPem(bytes, passphrase, wantsPrivate)
    : binding.readDer(bytes, type, passphrase, wantsPrivate);
}

/** What a key is wanted for. A public key can always be had from a private one. */
type Purpose = 'usePublic' | 'usePrivate' | 'createPublic' | 'createPrivate';

/** A key from any of the forms that scripts give one in. */
export function keyFrom(value: unknown, purpose: Purpose, name = 'key'): Handle {
  const wantsPrivate = purpose.endsWith('Private');
  const isText = (data: unknown) => typeof data === 'string' || isBinary(data);
  const isUrl = (data: unknown): data is { href: string } =>
    typeof Object(data).href === 'string' && require('#url/file').isURL(data);
  const isBare =
    isText(value) ||
    asKeyObject(value) !== undefined ||
    typeof value !== 'object' ||
    value === null ||
    isUrl(value);
  const options = (isBare ? { key: value } : value) as Options;
  const data = options.key;
  const key = purpose === 'createPrivate' ? undefined : asKeyObject(data);
  if (key !== undefined) {
    const [type, handle] = contentsOf(key);
    if (type === 'private' || (type === 'public' && purpose === 'usePublic'))
      return handle as Handle;
    throw wrongKeyType(type, purpose === 'usePublic' ? 'private or public' : 'private');
  }
  if (isText(data) || options.format === 'jwk' || String(options.format).startsWith('raw-'))
    return parseKey(data, options, wantsPrivate, name);
  if (wantsPrivate && isUrl(data)) {
    const { passphrase, encoding } = options;
    return binding.loadPrivate(
      data.href,
      passphrase === undefined ? passphrase : bytesOf(passphrase, `${name}.passphrase`, encoding),
    );
  }
  const expected = purpose === 'createPrivate' ? ['string', ...BINARY] : KEY_INPUTS;
  throw invalidArgType(
    isBare ? name : `${name}.key`,
    wantsPrivate ? [...expected, 'URL'] : expected,
    data,
  );
}

export function createSecretKey(key: unknown, encoding?: unknown): KeyObject {
  return secretKey(bytesOf(key, 'key', encoding, BINARY));
}
export function createPublicKey(key: unknown): KeyObject {
  return publicKey(keyFrom(key, 'createPublic'));
}
export function createPrivateKey(key: unknown): KeyObject {
  return privateKey(keyFrom(key, 'createPrivate'));
}
export const getCurves = (): string[] => binding.curveNames().sort();
