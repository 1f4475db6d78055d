import * as binding from '#binding/cipher';
import { normalizeEncoding } from '#buffer/encodings';
import type { Buffer } from '#buffer/index';
import { checkObject, checkString, checkUint32 } from '#internal/arguments';
import { invalidArgType, invalidArgValue, plainError, unknownEncoding } from '#internal/errors';
import { bytesOf, checkData, NO_BYTES, type Options } from './inputs';
import { secretOf } from './key_object';
import { defineLazyStream, type LazyStream } from './lazy_stream';

const kHandle = Symbol('handle');
interface Decoder {
  encoding: string;
  write(bytes: Buffer): string;
  end(bytes: Buffer): string;
}
interface Cipher extends LazyStream {
  [kHandle]: binding.CipherHandle;
  _decoder: Decoder | null;
}
type Arguments = [algorithm: unknown, key: unknown, iv: unknown, options?: Options];

const PROVIDER_OPTIONS = Object.entries({ ctsMode: 'cts_mode', xtsStandard: 'xts_standard' });

const invalidState = (operation: string) =>
  plainError('ERR_CRYPTO_INVALID_STATE', `Invalid state for operation ${operation}`);

function sizeOption(options: Options | undefined, name: string): number | undefined {
  const size = options?.[name] ?? undefined;
  if (size === undefined || size === (size as number) >>> 0) return size as number | undefined;
  throw invalidArgValue(`options.${name}`, size);
}

function encodingOption(options: Options | undefined): string | undefined {
  const encoding = options?.encoding ?? undefined;
  if (encoding !== undefined) checkString(encoding, 'options.encoding');
  return encoding;
}

function start(
  cipher: Cipher,
  encrypts: boolean,
  [algorithm, key, iv, options]: Arguments,
): Cipher {
  checkString(algorithm, 'cipher');
  const encoding = encodingOption(options);
  const secret = secretOf(key, encoding);
  const vector = iv === null ? NO_BYTES : bytesOf(iv, 'iv');
  cipher[kHandle] = binding.createCipher(
    algorithm,
    encrypts,
    secret,
    vector,
    sizeOption(options, 'authTagLength'),
  );
  for (const [name, setting] of options ? PROVIDER_OPTIONS : []) {
    const value = options?.[name];
    if (value === undefined) continue;
    checkString(value, `options.${name}`);
    cipher[kHandle].setOption(setting, value);
  }
  cipher._decoder = null;
  cipher._options = options;
  return cipher;
}

export function Cipheriv(this: unknown, ...args: Arguments): Cipher {
  return start(this instanceof Cipheriv ? this : Object.create(Cipheriv.prototype), true, args);
}

export function Decipheriv(this: unknown, ...args: Arguments): Cipher {
  return start(
    this instanceof Decipheriv ? this : Object.create(Decipheriv.prototype),
    false,
    args,
  );
}

/** Characters and base64 groups may straddle two pieces of output. */
function decode(
  cipher: Cipher,
  bytes: Buffer,
  encoding: unknown,
  step: 'write' | 'end',
): Buffer | string {
  if (!encoding || encoding === 'buffer') return bytes;
  const name = normalizeEncoding(encoding);
  if (name === undefined) throw unknownEncoding(encoding);
  cipher._decoder ??= new (require('#string_decoder/index').StringDecoder)(name) as Decoder;
  if (cipher._decoder.encoding !== name)
    throw invalidArgValue(
      'outputEncoding',
      encoding,
      `cannot be changed from '${cipher._decoder.encoding}'`,
    );
  return cipher._decoder[step](bytes);
}

function pushOrFail(cipher: Cipher, produce: () => Buffer, done: (error?: unknown) => void): void {
  let output: Buffer;
  try {
    output = produce();
  } catch (error) {
    done(error);
    return;
  }
  cipher.push(output);
  done();
}

const shared: ThisType<Cipher> = {
  _transform(chunk: unknown, encoding: string, done: AnyFunction) {
    pushOrFail(this, () => this[kHandle].update(bytesOf(chunk, 'chunk', encoding)), done);
  },
  _flush(done: AnyFunction) {
    pushOrFail(this, () => this[kHandle].finish(), done);
  },
  update(data: unknown, inputEncoding?: unknown, outputEncoding?: unknown) {
    checkData(data, inputEncoding);
    const input = bytesOf(data, 'data', normalizeEncoding(inputEncoding));
    return decode(this, this[kHandle].update(input), outputEncoding, 'write');
  },
  final(outputEncoding?: unknown) {
    return decode(this, this[kHandle].finish(), outputEncoding, 'end');
  },
  setAutoPadding(pads: unknown) {
    if (!this[kHandle].setPadding(Boolean(pads))) throw invalidState('setAutoPadding');
    return this;
  },
  setAAD(data: unknown, options?: Options) {
    const bytes = bytesOf(data, 'aadbuf', encodingOption(options));
    if (!this[kHandle].setAssociatedData(bytes, sizeOption(options, 'plaintextLength')))
      throw invalidState('setAAD');
    return this;
  },
};

defineLazyStream<Cipher>(Cipheriv, {
  ...shared,
  getAuthTag() {
    const tag = this[kHandle].tag();
    if (tag === undefined) throw invalidState('getAuthTag');
    return tag;
  },
});

defineLazyStream<Cipher>(Decipheriv, {
  ...shared,
  setAuthTag(tag: unknown, encoding?: unknown) {
    if (!this[kHandle].setTag(bytesOf(tag, 'buffer', encoding))) throw invalidState('setAuthTag');
    return this;
  },
});

export function createCipheriv(...args: Arguments): Cipher {
  return Cipheriv(...args);
}
export function createDecipheriv(...args: Arguments): Cipher {
  return Decipheriv(...args);
}
export const getCiphers = (): string[] => [...new Set(binding.cipherNames())].sort();

export function getCipherInfo(nameOrNid: unknown, options: unknown = {}): object | undefined {
  if (typeof nameOrNid !== 'number' && typeof nameOrNid !== 'string')
    throw invalidArgType('nameOrNid', ['string', 'number'], nameOrNid);
  checkObject(options, 'options');
  const wanted = options as Options;
  if (wanted.keyLength !== undefined) checkUint32(wanted.keyLength, 'options.keyLength');
  if (wanted.ivLength !== undefined) checkUint32(wanted.ivLength, 'options.ivLength');
  if (typeof nameOrNid === 'number' && nameOrNid !== (nameOrNid | 0)) return undefined;
  const found = binding.describe(nameOrNid, wanted.keyLength, wanted.ivLength);
  if (found === undefined) return undefined;
  const [mode, name, nid, keyLength, blockSize, ivLength] = found;
  return {
    __proto__: null,
    mode,
    name: name.toLowerCase(),
    nid: nid || undefined,
    keyLength,
    blockSize: mode === 'stream' ? undefined : blockSize,
    ivLength: ivLength || undefined,
  };
}
