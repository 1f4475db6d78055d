import { describe } from '#binding/cipher';
import { groupPrime } from '#binding/exchange';
import { findCurve, publicHalf } from '#binding/key';
import * as binding from '#binding/keygen';
import {
  checkFunction,
  checkInt32,
  checkInteger,
  checkObject,
  checkOneOf,
  checkString,
  checkUint32,
  checkView,
} from '#internal/arguments';
import { invalidArgValue, plainError, typeError } from '#internal/errors';
import { kResultNames } from '#util/promisify';
import { digestOf, INT32_MAX, type Options, reshaping } from './inputs';
import { type Handle, readKeyFormat, writeKey } from './key_formats';
import { type KeyObject, privateKey, publicKey, secretKey } from './key_object';
import { randomBytes } from './random';

export type Recipe = Parameters<typeof binding.generateKeyPairSync>[0];
type Settings = Omit<Recipe, 'type'>;

const WITHOUT_SETTINGS =
  /^(?:(?:ed|x)(?:25519|448)|ml-dsa-(?:44|65|87)|ml-kem-(?:512|768|1024)|slh-dsa-(?:sha2|shake)-(?:128|192|256)[fs])$/;

function optionalSize(options: Options, name: string): number | undefined {
  const size = options[name] ?? undefined;
  if (size !== undefined) checkInt32(size, `options.${name}`, 0);
  return size;
}

function modulusLengthOf({ modulusLength }: Options): number {
  checkUint32(modulusLength, 'options.modulusLength');
  return modulusLength;
}

function rsaSettings(options: Options): Settings {
  const bits = modulusLengthOf(options);
  const exponent = options.publicExponent ?? 0x10001;
  checkUint32(exponent, 'options.publicExponent');
  return { bits, exponent };
}

function pssSettings(options: Options): Settings {
  for (const name of ['hash', 'mgf1Hash']) {
    if (options[name] !== undefined)
      throw invalidArgValue(`options.${name}`, options[name], 'is no longer supported');
  }
  const digest = (name: string, role?: string) =>
    options[name] === undefined ? undefined : digestOf(options[name], `options.${name}`, role);
  return {
    ...rsaSettings(options),
    saltSize: optionalSize(options, 'saltLength'),
    digest: digest('hashAlgorithm'),
    maskDigest: digest('mgf1HashAlgorithm', 'MGF1 digest'),
  };
}

function ecSettings({ namedCurve, paramEncoding }: Options): Settings {
  checkString(namedCurve, 'options.namedCurve');
  if (paramEncoding != null && paramEncoding !== 'named' && paramEncoding !== 'explicit')
    throw invalidArgValue('options.paramEncoding', paramEncoding);
  return { curve: findCurve(namedCurve), spellsOutCurve: paramEncoding === 'explicit' };
}

function dhSettings(options: Options): Settings {
  const { group, prime } = options;
  const [first, second] = ['group', 'prime', 'primeLength', 'generator'].filter(
    (name) => options[name] != null,
  );
  if (second !== undefined && (first === 'group' || second !== 'generator')) {
    throw typeError(
      'ERR_INCOMPATIBLE_OPTION_PAIR',
      `Option "${first}" cannot be used in combination with option "${second}"`,
    );
  }
  if (first === undefined || first === 'generator')
    throw typeError(
      'ERR_MISSING_OPTION',
      'At least one of the group, prime, or primeLength options is required',
    );
  if (group != null) {
    checkString(group, 'options.group');
    return { prime: groupPrime(group) };
  }
  if (prime != null) checkView(prime, 'options.prime');
  return {
    prime,
    bits: optionalSize(options, 'primeLength'),
    generator: optionalSize(options, 'generator'),
  };
}

const SETTINGS = new Map<string, (options: Options) => Settings>([
  ['rsa', rsaSettings],
  ['rsa-pss', pssSettings],
  [
    'dsa',
    (options) => ({
      bits: modulusLengthOf(options),
      divisorBits: optionalSize(options, 'divisorLength'),
    }),
  ],
  ['ec', ecSettings],
  ['dh', dhSettings],
]);

function finisher(
  keyType: string,
  options: Options | undefined,
  isPublic: boolean,
): (pair: Handle) => unknown {
  const name = isPublic ? 'publicKeyEncoding' : 'privateKeyEncoding';
  const encoding = options?.[name];
  if (encoding == null) return isPublic ? publicKey : privateKey;
  if (typeof encoding !== 'object') throw invalidArgValue(`options.${name}`, encoding);
  const format = readKeyFormat(encoding as Options, { path: `options.${name}`, isPublic, keyType });
  if (format.cipher !== undefined && describe(format.cipher) === undefined)
    throw plainError('ERR_CRYPTO_UNKNOWN_CIPHER', 'Unknown cipher');
  return (pair) => writeKey(isPublic ? publicHalf(pair) : pair, format);
}

function plan(type: unknown, options: unknown): [Recipe, (pair: Handle) => unknown[]] {
  checkString(type, 'type');
  const finishers = [true, false].map((isPublic) => finisher(type, options as Options, isPublic));
  const readSettings = SETTINGS.get(type);
  if (options !== undefined || readSettings) checkObject(options, 'options');
  if (!readSettings && !WITHOUT_SETTINGS.test(type))
    throw invalidArgValue('type', type, 'must be a supported key type');
  return [
    { type, ...readSettings?.(options as Options) },
    (pair) => finishers.map((finish) => finish(pair)),
  ];
}

export function generateKeyPair(type: unknown, options: unknown, callback?: unknown): void {
  const [settings, done] =
    typeof options === 'function' ? [undefined, options] : [options, callback];
  checkFunction(done, 'callback');
  const [recipe, finish] = plan(type, settings);
  binding.generateKeyPair(recipe, reshaping(done, finish));
}
Object.defineProperty(generateKeyPair, kResultNames, { value: ['publicKey', 'privateKey'] });

export function generateKeyPairSync(type: unknown, options?: unknown): object {
  const [recipe, finish] = plan(type, options);
  const [publicKey, privateKey] = finish(binding.generateKeyPairSync(recipe));
  return { publicKey, privateKey };
}

function secretSize(type: unknown, options: unknown): number {
  checkString(type, 'type');
  checkObject(options, 'options');
  const { length } = options as Options;
  if (type === 'hmac') checkInteger(length, 'options.length', 8, INT32_MAX);
  else if (type === 'aes') checkOneOf(length, 'options.length', [128, 192, 256]);
  else throw invalidArgValue('type', type, 'must be a supported key type');
  return length >>> 3;
}

export function generateKey(type: unknown, options: unknown, callback?: unknown): void {
  const [settings, done] =
    typeof options === 'function' ? [undefined, options] : [options, callback];
  const finish = reshaping(done, (bytes: Uint8Array) => [secretKey(bytes)]);
  randomBytes(secretSize(type, settings), finish);
}

export const generateKeySync = (type: unknown, options: unknown): KeyObject =>
  secretKey(randomBytes(secretSize(type, options)) as Uint8Array);
