// The options that say how a key is written down: for import, export and generation alike.
import * as binding from '#binding/key';
import type { Buffer } from '#buffer/index';
import { checkOneOf } from '#internal/arguments';
import { invalidArgValue, plainError } from '#internal/errors';
import { bytesOf, isBinary, type Options } from './inputs';

export type Handle = binding.KeyHandle;

export interface KeyFormat {
  format: string;
  type?: string;
  cipher?: string;
  passphrase?: ArrayBufferView;
}

export interface FormatRules {
  /** Where the options stand, for messages: "options.publicKeyEncoding". */
  path: string;
  /** Undefined where either half of a pair will do. */
  isPublic: boolean | undefined;
  /** The key's `asymmetricKeyType`, when it is being written. */
  keyType?: string;
}

const incompatible = (encoding: unknown, reason: string) =>
  plainError(
    'ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS',
    `The selected key encoding ${encoding} ${reason}.`,
  );

function checkStructure(
  type: unknown,
  { path, isPublic, keyType }: FormatRules,
): asserts type is string {
  const allowed = [
    'pkcs1',
    ...(isPublic === false ? [] : ['spki']),
    ...(isPublic ? [] : ['pkcs8', 'sec1']),
  ];
  if (!allowed.includes(type as string)) throw invalidArgValue(`${path}.type`, type);
  if (keyType === undefined) return;
  if (type === 'pkcs1' && keyType !== 'rsa')
    throw incompatible(type, 'can only be used for RSA keys');
  if (type === 'sec1' && keyType !== 'ec') throw incompatible(type, 'can only be used for EC keys');
}

export function readKeyFormat(options: Options, rules: FormatRules): KeyFormat {
  const { path, isPublic } = rules;
  const isInput = rules.keyType === undefined;
  const { format = isInput ? 'pem' : undefined, type, cipher, passphrase, encoding } = options;
  const rawFormats = [
    ...(isPublic === false ? [] : ['raw-public']),
    ...(isPublic ? [] : ['raw-private', 'raw-seed']),
  ];
  if (format === 'jwk' || rawFormats.includes(format as string)) {
    if (!isInput && !isPublic && (cipher != null || passphrase !== undefined))
      throw incompatible(format, 'does not support encryption');
    if (format !== 'raw-public' || rules.keyType !== 'ec' || type === undefined)
      return { format: format as string };
    checkOneOf(type, `${path}.type`, ['compressed', 'uncompressed']);
    return { format, type };
  }
  if (format !== 'pem' && format !== 'der') throw invalidArgValue(`${path}.format`, format);
  if (type !== undefined || !isInput || format === 'der') checkStructure(type, rules);
  if (isPublic) return { format, type };

  if (!isInput) {
    if (cipher == null && passphrase !== undefined)
      throw invalidArgValue(`${path}.cipher`, cipher, 'is required when a passphrase is specified');
    if (cipher != null && typeof cipher !== 'string')
      throw invalidArgValue(`${path}.cipher`, cipher);
    if (cipher != null && format === 'der' && type !== 'pkcs8')
      throw incompatible(type, 'does not support encryption');
  }
  if (isInput ? passphrase === undefined : cipher == null) return { format, type };
  if (typeof passphrase !== 'string' && !isBinary(passphrase))
    throw invalidArgValue(`${path}.passphrase`, passphrase);
  return {
    format,
    type,
    cipher: cipher as string,
    passphrase: bytesOf(passphrase, 'passphrase', encoding),
  };
}

export function writeKey(
  handle: Handle,
  { format, type = '', cipher, passphrase }: KeyFormat,
): Buffer | string | Record<string, string> {
  if (format === 'jwk') return Object.fromEntries(binding.writeJwk(handle));
  if (format.startsWith('raw-')) return binding.writeRaw(handle, format, type === 'compressed');
  const written = binding.write(handle, format === 'pem', type, cipher, passphrase);
  return format === 'pem' ? written.toString() : written;
}
