import { typeOf } from '#binding/key';
import { RSA_PKCS1_OAEP_PADDING, RSA_PKCS1_PADDING } from '#binding/openssl';
import * as binding from '#binding/public_key';
import type { Buffer } from '#buffer/index';
import { checkFunction, checkObject, checkString } from '#internal/arguments';
import { invalidArgValue, plainError } from '#internal/errors';
import { bytesOf, lookUpDigest, NO_BYTES, type Options, reshaping } from './inputs';
import { keyFrom } from './key_object';

function oaepDigest(options: Options, name: string): number | undefined {
  const value = options[name];
  if (value === undefined) return undefined;
  checkString(value, `key.${name}`);
  const digest = lookUpDigest(value);
  if (digest === undefined) throw plainError('ERR_OSSL_EVP_INVALID_DIGEST', 'Invalid digest used');
  return digest;
}

function rsa(operation: number, purpose: 'usePublic' | 'usePrivate', usualPadding: number) {
  return (key: unknown, data: unknown): Buffer => {
    const handle = keyFrom(key, purpose, purpose === 'usePrivate' ? 'privateKey' : 'key');
    const options: Options = Object(key);
    const { encoding, oaepLabel = NO_BYTES } = options;
    const digests = [oaepDigest(options, 'oaepHash'), oaepDigest(options, 'mgf1Hash')] as const;
    const label = bytesOf(oaepLabel, 'key.oaepLabel', encoding);
    return binding.rsaSync(
      operation,
      handle,
      bytesOf(data, 'buffer', encoding),
      ((options.padding as number) || usualPadding) | 0,
      ...digests,
      label,
    );
  };
}

export const publicEncrypt = rsa(binding.PUBLIC_ENCRYPT, 'usePublic', RSA_PKCS1_OAEP_PADDING);
export const privateDecrypt = rsa(binding.PRIVATE_DECRYPT, 'usePrivate', RSA_PKCS1_OAEP_PADDING);
export const privateEncrypt = rsa(binding.PRIVATE_ENCRYPT, 'usePrivate', RSA_PKCS1_PADDING);
export const publicDecrypt = rsa(binding.PUBLIC_DECRYPT, 'usePublic', RSA_PKCS1_PADDING);

export function diffieHellman(options: unknown, callback?: AnyFunction): Buffer | undefined {
  checkObject(options, 'options');
  if (callback !== undefined) checkFunction(callback, 'callback');
  const keyAt = (name: string, purpose: 'usePublic' | 'usePrivate') => {
    const key = (options as Options)[name];
    if (key == null) throw invalidArgValue(`options.${name}`, key);
    return keyFrom(key, purpose, `options.${name}`);
  };
  const keys = [keyAt('privateKey', 'usePrivate'), keyAt('publicKey', 'usePublic')] as const;
  const [own, peer] = keys.map(typeOf);
  if (own !== peer || !['dh', 'ec', 'x448', 'x25519'].includes(own)) {
    throw plainError(
      'ERR_CRYPTO_INCOMPATIBLE_KEY',
      `Incompatible key types for Diffie-Hellman: ${own} and ${peer}`,
    );
  }
  return callback
    ? void binding.diffieHellman(...keys, callback)
    : binding.diffieHellmanSync(...keys);
}

export function encapsulate(key: unknown, callback?: unknown): object | undefined {
  const handle = keyFrom(key, 'usePublic');
  const shape = ([sharedKey, ciphertext]: Buffer[]) => ({ sharedKey, ciphertext });
  if (callback === undefined) return shape(binding.encapsulateSync(handle));
  return void binding.encapsulate(
    handle,
    reshaping(callback, (parts) => [shape(parts)]),
  );
}

export function decapsulate(
  key: unknown,
  ciphertext: unknown,
  callback?: unknown,
): Buffer | undefined {
  const args = [keyFrom(key, 'usePrivate'), bytesOf(ciphertext, 'ciphertext')] as const;
  if (callback === undefined) return binding.decapsulateSync(...args);
  checkFunction(callback, 'callback');
  return void binding.decapsulate(...args, callback);
}
