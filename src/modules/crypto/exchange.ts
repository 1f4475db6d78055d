import * as binding from '#binding/exchange';
import {
  POINT_CONVERSION_COMPRESSED,
  POINT_CONVERSION_HYBRID,
  POINT_CONVERSION_UNCOMPRESSED,
} from '#binding/openssl';
import { isEncoding } from '#buffer/encodings';
import { Buffer } from '#buffer/index';
import { checkInt32, checkString } from '#internal/arguments';
import { deprecate } from '#internal/deprecate';
import { invalidArgType, typeError } from '#internal/errors';
import { BINARY, bytesOf, encode, isBinary } from './inputs';

const kHandle = Symbol('handle');
interface Field {
  [kHandle]: binding.FiniteField;
}
interface Elliptic {
  [kHandle]: binding.Elliptic;
  getPublicKey(encoding: unknown, format: unknown): unknown;
}
const NUMBER_OR_BYTES = ['number', 'string', ...BINARY];

/** Checking a prime is slow, so `verifyError` does it only when asked. */
function adopt(self: unknown, type: AnyFunction, handle: binding.FiniteField): Field {
  const field: Field = self instanceof type ? self : Object.create(type.prototype);
  field[kHandle] = handle;
  let problems: number | undefined;
  return Object.defineProperty(field, 'verifyError', {
    enumerable: true,
    get: () => (problems ??= handle.problems()),
  });
}

function generatorBytes(generator: unknown, encoding: unknown): ArrayBufferView {
  if (typeof generator !== 'number')
    return bytesOf(generator, 'generator', encoding, NUMBER_OR_BYTES);
  checkInt32(generator, 'generator');
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(Math.max(generator, 0));
  return bytes;
}

export function DiffieHellman(this: unknown, sizeOrPrime: unknown, ...rest: unknown[]): Field {
  if (typeof sizeOrPrime === 'number') checkInt32(sizeOrPrime, 'sizeOrKey');
  else if (typeof sizeOrPrime !== 'string' && !isBinary(sizeOrPrime))
    throw invalidArgType('sizeOrKey', NUMBER_OR_BYTES, sizeOrPrime);
  const hasEncoding = !rest[0] || isEncoding(rest[0]) || rest[0] === 'buffer';
  const [primeEncoding, given, generatorEncoding] = hasEncoding ? rest : [undefined, ...rest];
  const generator = given || 2;
  const bytes = generatorBytes(generator, generatorEncoding);
  if (typeof sizeOrPrime !== 'number')
    return adopt(
      this,
      DiffieHellman,
      binding.createField(bytesOf(sizeOrPrime, 'key', primeEncoding), bytes),
    );
  if (typeof generator !== 'number')
    throw typeError('ERR_INVALID_ARG_TYPE', 'Second argument must be an int32');
  return adopt(this, DiffieHellman, binding.generateField(sizeOrPrime, generator));
}

export function DiffieHellmanGroup(this: unknown, name: unknown): Field {
  if (typeof name !== 'string')
    throw typeError('ERR_INVALID_ARG_TYPE', 'Group name must be a string');
  return adopt(
    this,
    DiffieHellmanGroup,
    binding.createField(binding.groupPrime(name), generatorBytes(2, undefined)),
  );
}

type Either = Field | Elliptic;
const readers = {
  computeSecret(this: Either, key: unknown, inputEncoding?: unknown, outputEncoding?: unknown) {
    return encode(this[kHandle].computeSecret(bytesOf(key, 'key', inputEncoding)), outputEncoding);
  },
  getPrivateKey(this: Either, encoding?: unknown) {
    return encode(this[kHandle].privateKey(), encoding);
  },
};
const setters = {
  setPublicKey(this: Either, key: unknown, encoding?: unknown) {
    this[kHandle].setPublicKey(bytesOf(key, 'key', encoding));
    return this;
  },
  setPrivateKey(this: Either, key: unknown, encoding?: unknown) {
    this[kHandle].setPrivateKey(bytesOf(key, 'key', encoding));
    return this;
  },
};
const fieldReaders = {
  ...readers,
  generateKeys(this: Field, encoding?: unknown) {
    return encode(this[kHandle].generateKeys(), encoding);
  },
  getPrime(this: Field, encoding?: unknown) {
    return encode(this[kHandle].prime(), encoding);
  },
  getGenerator(this: Field, encoding?: unknown) {
    return encode(this[kHandle].generator(), encoding);
  },
  getPublicKey(this: Field, encoding?: unknown) {
    return encode(this[kHandle].publicKey(), encoding);
  },
};
Object.assign(DiffieHellman.prototype, fieldReaders, setters);
Object.assign(DiffieHellmanGroup.prototype, fieldReaders);

function pointForm(format: unknown): number {
  if (!format || format === 'uncompressed') return POINT_CONVERSION_UNCOMPRESSED;
  if (format === 'compressed') return POINT_CONVERSION_COMPRESSED;
  if (format === 'hybrid') return POINT_CONVERSION_HYBRID;
  throw typeError('ERR_CRYPTO_ECDH_INVALID_FORMAT', `Invalid ECDH format: ${String(format)}`);
}

export function ECDH(this: unknown, curve: unknown): Elliptic {
  checkString(curve, 'curve');
  const exchange: Elliptic = this instanceof ECDH ? this : Object.create(ECDH.prototype);
  exchange[kHandle] = binding.createElliptic(curve);
  return exchange;
}

Object.assign(ECDH.prototype, readers, setters, {
  setPublicKey: deprecate(setters.setPublicKey, 'ecdh.setPublicKey() is deprecated.', 'DEP0031'),
  generateKeys(this: Elliptic, encoding?: unknown, format?: unknown) {
    this[kHandle].generateKeys();
    return this.getPublicKey(encoding, format);
  },
  getPublicKey(this: Elliptic, encoding?: unknown, format?: unknown) {
    return encode(this[kHandle].publicKey(pointForm(format)), encoding);
  },
});

ECDH.convertKey = function convertKey(
  key: unknown,
  curve: unknown,
  inputEncoding?: unknown,
  outputEncoding?: unknown,
  format?: unknown,
) {
  checkString(curve, 'curve');
  const bytes = bytesOf(key, 'key', inputEncoding);
  return bytes.byteLength === 0
    ? ''
    : encode(binding.convertPoint(bytes, curve, pointForm(format)), outputEncoding);
};

export function createDiffieHellman(sizeOrPrime: unknown, ...rest: unknown[]): Field {
  return DiffieHellman(sizeOrPrime, ...rest);
}
export function getDiffieHellman(name: unknown): Field {
  return DiffieHellmanGroup(name);
}
export const createDiffieHellmanGroup = getDiffieHellman;
export function createECDH(curve: unknown): Elliptic {
  return ECDH(curve);
}
