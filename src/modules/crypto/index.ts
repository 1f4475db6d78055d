// Only hashing and random numbers are loaded at once: most programs use nothing else.
import { hashNames } from '#binding/hash';
import { checkNumber, checkString } from '#internal/arguments';
import { deprecate } from '#internal/deprecate';
import { plainError } from '#internal/errors';
import { defineLazy, defineLazyExports } from '#internal/lazy';
import { hash } from './one_shot_hash';
import * as random from './random';

let hashes: typeof import('./hash') | undefined;

function loadHashes(): typeof import('./hash') {
  hashes ??= require('#crypto/hash');
  return hashes;
}

const crypto = {
  ...random,
  hash,
  createHash: function (algorithm: unknown, options?: unknown) {
    return new (loadHashes().Hash)(algorithm, options);
  },
  createHmac: function (algorithm: unknown, key: unknown, options?: unknown) {
    return new (loadHashes().Hmac)(algorithm, key, options);
  },
  getHashes: () =>
    [...new Map(hashNames().map((name) => [name.toLowerCase(), name])).values()].sort(),
  getFips: () => require('#crypto/constants').fipsMode(),
  setFips: (isWanted: unknown) => require('#crypto/constants').setFipsMode(Boolean(isWanted)),
  secureHeapUsed: () => require('#crypto/constants').secureHeapUsed(),
  setEngine(id: unknown, flags?: unknown): never {
    checkString(id, 'id');
    if (flags) checkNumber(flags, 'flags');
    throw plainError('ERR_CRYPTO_ENGINE_UNKNOWN', `Engine "${id}" was not found`);
  },
};

defineLazyExports(crypto, {
  '#crypto/cipher': 'Cipheriv Decipheriv createCipheriv createDecipheriv getCipherInfo getCiphers',
  '#crypto/constants': 'constants',
  '#crypto/exchange': `DiffieHellman DiffieHellmanGroup ECDH createDiffieHellman
    createDiffieHellmanGroup createECDH getDiffieHellman`,
  '#crypto/kdf': 'argon2 argon2Sync hkdf hkdfSync pbkdf2 pbkdf2Sync scrypt scryptSync',
  '#crypto/key_object': 'KeyObject createPrivateKey createPublicKey createSecretKey getCurves',
  '#crypto/keygen': 'generateKey generateKeyPair generateKeyPairSync generateKeySync',
  '#crypto/mac': 'createMac getMacs',
  '#crypto/public_key': `decapsulate diffieHellman encapsulate privateDecrypt privateEncrypt
    publicDecrypt publicEncrypt`,
  '#crypto/signature': 'Sign Verify createSign createVerify sign verify',
  '#crypto/x509': 'Certificate X509Certificate parsePKCS12',
});
for (const [name, code] of [
  ['Hash', 'DEP0179'],
  ['Hmac', 'DEP0181'],
] as const) {
  defineLazy(crypto, name, () =>
    deprecate(loadHashes()[name], `crypto.${name} constructor is deprecated.`, code),
  );
}
defineLazy(crypto, 'webcrypto', () => require('#crypto/web').crypto);
defineLazy(crypto, 'subtle', () => require('#crypto/web').crypto.subtle);
for (const name of ['prng', 'pseudoRandomBytes', 'rng'])
  defineLazy(crypto, name, () => random.randomBytes, false);
Object.defineProperty(crypto, 'fips', {
  get: deprecate(
    crypto.getFips,
    'The crypto.fips is deprecated. Please use crypto.getFips()',
    'DEP0093',
  ),
  set: deprecate(
    crypto.setFips,
    'The crypto.fips is deprecated. Please use crypto.setFips()',
    'DEP0093',
  ),
  configurable: true,
});

export default crypto;
