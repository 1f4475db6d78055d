import * as binding from '#binding/mac';
import { checkObject, checkString, checkUint32 } from '#internal/arguments';
import { invalidArgValue, plainError } from '#internal/errors';
import { BINARY, binaryOf, bytesOf, checkData, encode, type Options } from './inputs';
import { isKeyObject, secretOf } from './key_object';
import { defineLazyStream, type LazyStream, summarizing } from './lazy_stream';

const kHandle = Symbol('handle');
interface Mac extends LazyStream {
  [kHandle]: binding.Mac | undefined;
  update(data: unknown, encoding?: unknown): this;
  final(encoding?: unknown): unknown;
}

const OPENSSL_NAMES = {
  digest: 'digest',
  cipher: 'cipher',
  iv: 'iv',
  customization: 'custom',
  salt: 'salt',
};
const REQUIRED: Partial<Record<string, string[]>> = {
  hmac: ['digest'],
  cmac: ['cipher'],
  gmac: ['cipher', 'iv'],
};

function Mac(this: Mac, algorithm: unknown, key: unknown, options: Options = {}): void {
  checkString(algorithm, 'algorithm');
  checkObject(options, 'options');
  const secret = isKeyObject(key) ? secretOf(key) : binaryOf(key, 'key', [...BINARY, 'KeyObject']);
  const settings: Array<[string, string | ArrayBufferView]> = [];
  for (const [name, setting] of Object.entries(OPENSSL_NAMES)) {
    const value = options[name];
    if (value === undefined) {
      if (!REQUIRED[algorithm.toLowerCase()]?.includes(name)) continue;
      throw invalidArgValue(`options.${name}`, value, `is required for ${algorithm.toUpperCase()}`);
    }
    if (name === 'digest' || name === 'cipher') checkString(value, `options.${name}`);
    else binaryOf(value, `options.${name}`);
    settings.push([setting, bytesOf(value, name)]);
  }
  const { outputLength } = options;
  if (outputLength !== undefined) checkUint32(outputLength, 'options.outputLength');
  this._options = options;
  this[kHandle] = binding.createMac(algorithm, secret, settings, outputLength);
}

function handleOf(mac: Mac): binding.Mac {
  if (mac[kHandle] === undefined)
    throw plainError('ERR_CRYPTO_MAC_FINALIZED', 'MAC already finalized');
  return mac[kHandle];
}

defineLazyStream<Mac>(Mac, {
  ...summarizing((self: Mac) => self.final()),
  update(data: unknown, encoding?: unknown) {
    checkData(data, encoding);
    handleOf(this).update(bytesOf(data, 'data', encoding));
    return this;
  },
  final(encoding?: unknown) {
    const handle = handleOf(this);
    this[kHandle] = undefined;
    return encode(handle.finish(), encoding);
  },
});

export const createMac = (...args: unknown[]): object => Reflect.construct(Mac, args);
export const getMacs = (): string[] => [...new Set(binding.macNames())].sort();
