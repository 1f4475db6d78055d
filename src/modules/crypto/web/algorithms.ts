// The algorithms of Web Crypto, and how a script's description of one is read (Web IDL).
import { codedError, typeError } from '#internal/errors';
import { isArrayBuffer, isCryptoKey, isSharedArrayBuffer, isUint8Array } from '#util/types';
import { type Options, viewOf } from '../inputs';
import { type CryptoKey, domError } from './crypto_key';

/** A description with its name in the usual spelling, and the members that its operation takes. */
export interface Algorithm {
  name: string;
  hash: Algorithm;
  public: CryptoKey;
  namedCurve: string;
  length: number;
  modulusLength: number;
  outputLength: number;
  saltLength: number;
  iterations: number;
  parallelism: number;
  memory: number;
  passes: number;
  version?: number;
  tagLength?: number;
  publicExponent: Uint8Array;
  iv: Uint8Array;
  counter: Uint8Array;
  salt: Uint8Array;
  info: Uint8Array;
  nonce: Uint8Array;
  label?: Uint8Array;
  context?: Uint8Array;
  additionalData?: Uint8Array;
  associatedData?: Uint8Array;
  secretValue?: Uint8Array;
  customization?: Uint8Array;
  functionName?: Uint8Array;
}

export interface Family {
  /** The `asymmetricKeyType` of its keys, if they are pairs. */
  keyType?: string;
  /** Of a secret or private key, and of a public one. */
  usages: string[];
  publicUsages: string[];
  /** For each operation that it supports, the members that it takes. "?" marks an optional one. */
  takes: Partial<Record<string, string>>;
}

const families = new Map<string, Family & { name: string }>();

function define(names: string, usages: string, takes: Family['takes'], keyType?: string): void {
  const [own, forPublic = ''] = usages.split('|');
  const list = (text: string) => text.split(' ').filter(Boolean);
  for (const name of names.split(' ')) {
    const type = keyType === '' ? name.toLowerCase() : keyType;
    families.set(name.toUpperCase(), {
      name,
      keyType: type,
      usages: list(own),
      publicUsages: list(forPublic),
      takes,
    });
  }
}

const PLAIN_KEYS = { generateKey: '', importKey: '' };
const RSA_KEYS = { generateKey: 'modulusLength publicExponent hash', importKey: 'hash' };
const EC_KEYS = { generateKey: 'namedCurve', importKey: 'namedCurve' };
const AES_KEYS = { generateKey: 'length', importKey: '', getKeyLength: 'length' };
const macKeys = (members: string) => ({
  generateKey: members,
  importKey: members,
  getKeyLength: members,
});
const DERIVED_FROM = { importKey: '', getKeyLength: '' };
const CIPHER = 'encrypt decrypt wrapKey unwrapKey';
const DERIVE = 'deriveKey deriveBits';
const AUTHENTICATED = 'iv additionalData? tagLength?';

define('SHA-1 SHA-256 SHA-384 SHA-512 SHA3-256 SHA3-384 SHA3-512', '', { digest: '' });
define('cSHAKE128 cSHAKE256', '', { digest: 'outputLength functionName? customization?' });
define('RSASSA-PKCS1-v1_5', 'sign|verify', { ...RSA_KEYS, sign: '' }, 'rsa');
define('RSA-PSS', 'sign|verify', { ...RSA_KEYS, sign: 'saltLength' }, 'rsa');
define('RSA-OAEP', 'decrypt unwrapKey|encrypt wrapKey', { ...RSA_KEYS, encrypt: 'label?' }, 'rsa');
define('ECDSA', 'sign|verify', { ...EC_KEYS, sign: 'hash' }, 'ec');
define('ECDH', DERIVE, { ...EC_KEYS, deriveBits: 'public' }, 'ec');
define('Ed25519', 'sign|verify', { ...PLAIN_KEYS, sign: '' }, '');
define(
  'Ed448 ML-DSA-44 ML-DSA-65 ML-DSA-87',
  'sign|verify',
  { ...PLAIN_KEYS, sign: 'context?' },
  '',
);
define('X25519 X448', DERIVE, { ...PLAIN_KEYS, deriveBits: 'public' }, '');
define(
  'ML-KEM-512 ML-KEM-768 ML-KEM-1024',
  'decapsulateKey decapsulateBits|encapsulateKey encapsulateBits',
  { ...PLAIN_KEYS, encapsulate: '' },
  '',
);
define('AES-CTR', CIPHER, { ...AES_KEYS, encrypt: 'counter length' });
define('AES-CBC', CIPHER, { ...AES_KEYS, encrypt: 'iv' });
define('AES-GCM AES-OCB', CIPHER, { ...AES_KEYS, encrypt: AUTHENTICATED });
define('AES-KW', 'wrapKey unwrapKey', { ...AES_KEYS, wrapKey: '' });
define('ChaCha20-Poly1305', CIPHER, { ...PLAIN_KEYS, getKeyLength: '', encrypt: AUTHENTICATED });
define('HMAC', 'sign verify', { ...macKeys('hash length?'), sign: '' });
define('KMAC128 KMAC256', 'sign verify', {
  ...macKeys('length?'),
  sign: 'outputLength customization?',
});
define('HKDF', DERIVE, { ...DERIVED_FROM, deriveBits: 'hash salt info' });
define('PBKDF2', DERIVE, { ...DERIVED_FROM, deriveBits: 'hash iterations salt' });
define('Argon2d Argon2i Argon2id', DERIVE, {
  ...DERIVED_FROM,
  deriveBits: 'nonce parallelism memory passes version? secretValue? associatedData?',
});

export const familyOf = (name: string): Family => families.get(name.toUpperCase()) as Family;

/** OpenSSL's name for a hash. */
export const digestName = ({ name }: { name: string }): string =>
  name.replace(/^SHA-/, 'SHA').replace(/^c/, '');

export function bufferSource(value: unknown, context: string): Uint8Array {
  if (isArrayBuffer(value) || (ArrayBuffer.isView(value) && !isSharedArrayBuffer(value.buffer))) {
    return isUint8Array(value) ? value : value.byteLength === 0 ? new Uint8Array(0) : viewOf(value);
  }
  throw typeError(
    'ERR_INVALID_ARG_TYPE',
    `${context} is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.`,
  );
}

export function unsigned(value: unknown, context: string): number {
  const number = Math.trunc(+(value as number));
  if (number >= 0 && number < 2 ** 32) return number + 0;
  if (!Number.isFinite(number))
    throw typeError('ERR_INVALID_ARG_TYPE', `${context} is not a finite number.`);
  throw codedError(
    TypeError,
    'ERR_OUT_OF_RANGE',
    `${context} is outside the expected range of 0 to 4294967295.`,
  );
}

export function cryptoKey(value: unknown, context: string): CryptoKey {
  if (isCryptoKey(value)) return value as CryptoKey;
  throw typeError('ERR_INVALID_ARG_TYPE', `${context} is not of type CryptoKey.`);
}

function readMember(name: string, value: unknown): unknown {
  const context = `Failed to normalize algorithm: '${name}'`;
  if (name === 'hash') return normalize(value, 'digest');
  if (name === 'public') return cryptoKey(value, context);
  if (name === 'namedCurve') return `${value}`;
  return /[lL]ength$|^(?:iterations|parallelism|memory|passes|version)$/.test(name)
    ? unsigned(value, context)
    : bufferSource(value, context);
}

/** Operations that undo one another, such as `sign` and `verify`, go by the name of the first. */
export function normalize(given: unknown, operation: string): Algorithm {
  const source = (Object(given) === given ? given : { name: `${given}` }) as Options;
  const missing = (name: string) =>
    typeError(
      'ERR_MISSING_OPTION',
      `Failed to normalize algorithm: passed algorithm cannot be converted because '${name}' is required.`,
    );
  const { name } = source;
  if (name === undefined) throw missing('name');
  const family = families.get(`${name}`.toUpperCase());
  const members = family?.takes[operation];
  if (family === undefined || members === undefined)
    throw domError('NotSupportedError', 'Unrecognized algorithm name');
  const algorithm: Options = { name: family.name };
  for (const member of members === '' ? [] : members.split(' ')) {
    const key = member.replace('?', '');
    const value = source[key];
    if (value !== undefined) algorithm[key] = readMember(key, value);
    else if (key === member) throw missing(key);
  }
  return algorithm as unknown as Algorithm;
}
