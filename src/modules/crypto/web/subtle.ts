import { Buffer } from '#buffer/index';
import { illegalConstructor, invalidThis, typeError } from '#internal/errors';
import { isBinary, type Options, toArrayBuffer, viewOf } from '../inputs';
import {
  type Algorithm,
  bufferSource,
  cryptoKey,
  familyOf,
  normalize,
  unsigned,
} from './algorithms';
import { type CryptoKey, domError, exposeInterface, type KeySlots, slotsOf } from './crypto_key';
import * as keys from './keys';
import * as operations from './operations';

const FORMATS = [
  'raw',
  'raw-public',
  'raw-seed',
  'raw-secret',
  'raw-private',
  'pkcs8',
  'spki',
  'jwk',
];
const ORDINALS = ['1st', '2nd', '3rd', '4th', '5th', '6th', '7th'];

/** The arguments of one call, read by position. */
class Call {
  declare method: string;
  declare values: unknown[];

  constructor(method: string, values: unknown[]) {
    this.method = method;
    this.values = values;
  }

  context(at: number): string {
    return `Failed to execute '${this.method}' on 'SubtleCrypto': ${ORDINALS[at]} argument`;
  }
  bytes(at: number): Uint8Array {
    return bufferSource(this.values[at], this.context(at));
  }
  key(at: number): CryptoKey {
    return cryptoKey(this.values[at], this.context(at));
  }
  algorithm(at: number, operation: string): Algorithm {
    return normalize(this.values[at], operation);
  }

  format(at: number): string {
    const format = `${this.values[at]}`;
    if (FORMATS.includes(format)) return format;
    throw typeError(
      'ERR_INVALID_ARG_VALUE',
      `${this.context(at)} '${format}' is not a valid enum value of type KeyFormat.`,
    );
  }

  /** An algorithm, then `extractable` and the usages. */
  keyRequest(at: number, operation = 'importKey'): [Algorithm, boolean, string[]] {
    const usages = keys.usageList(this.values[at + 2]);
    return [this.algorithm(at, operation), Boolean(this.values[at + 1]), usages];
  }

  /** An algorithm, and a key that is for it and may be used for this method. */
  keyed(algorithmAt: number, keyAt: number, operation: string): [Algorithm, KeySlots] {
    const key = slotsOf(this.key(keyAt));
    const isKeyWrap =
      this.method.endsWith('wrapKey') && familyOf(key.algorithm.name).takes.wrapKey !== undefined;
    const algorithm = this.algorithm(algorithmAt, isKeyWrap ? 'wrapKey' : operation);
    if (algorithm.name !== key.algorithm.name)
      throw domError('InvalidAccessError', 'Key algorithm mismatch');
    if (!key.usages.includes(this.method))
      throw domError('InvalidAccessError', `Unable to use this key to ${this.method}`);
    return [algorithm, key];
  }
}

function parseJwk(text: Uint8Array): Options {
  try {
    return Object(JSON.parse(viewOf(text).toString()));
  } catch (cause) {
    throw domError('DataError', 'Invalid wrapped JWK key', cause);
  }
}

/** For each method, the arguments that it needs and what it does. Bytes become an ArrayBuffer. */
const METHODS: Record<string, [arity: number, run: (call: Call) => unknown]> = {
  encrypt: [3, (call) => operations.crypt(true, ...call.keyed(0, 1, 'encrypt'), call.bytes(2))],
  decrypt: [3, (call) => operations.crypt(false, ...call.keyed(0, 1, 'encrypt'), call.bytes(2))],
  sign: [3, (call) => operations.sign(...call.keyed(0, 1, 'sign'), call.bytes(2))],
  verify: [
    4,
    (call) => operations.verify(...call.keyed(0, 1, 'sign'), call.bytes(2), call.bytes(3)),
  ],
  digest: [2, (call) => operations.digest(call.algorithm(0, 'digest'), call.bytes(1))],
  generateKey: [3, (call) => keys.generateKey(...call.keyRequest(0, 'generateKey'))],
  deriveKey: [
    5,
    async (call) => {
      const request = call.keyRequest(2);
      const bits = keys.keyLength(call.algorithm(2, 'getKeyLength'));
      return keys.importKey(
        'raw-secret',
        await operations.deriveBits(...call.keyed(0, 1, 'deriveBits'), bits),
        ...request,
      );
    },
  ],
  deriveBits: [
    2,
    (call) => {
      const bits = call.values[2] == null ? null : unsigned(call.values[2], call.context(2));
      return operations.deriveBits(...call.keyed(0, 1, 'deriveBits'), bits);
    },
  ],
  importKey: [
    5,
    (call) => {
      const format = call.format(0);
      const data = call.values[1];
      if (format !== 'jwk') return keys.importKey(format, call.bytes(1), ...call.keyRequest(2));
      if (data != null && (Object(data) !== data || isBinary(data)))
        throw typeError('ERR_INVALID_ARG_TYPE', `${call.context(1)} is not a JsonWebKey.`);
      return keys.importKey(format, Object(data), ...call.keyRequest(2));
    },
  ],
  exportKey: [2, (call) => keys.exportKey(call.format(0), call.key(1))],
  wrapKey: [
    4,
    (call) => {
      const [algorithm, wrapper] = call.keyed(3, 2, 'encrypt');
      const exported = keys.exportKey(call.format(0), call.key(1));
      if (isBinary(exported)) return operations.crypt(true, algorithm, wrapper, viewOf(exported));
      const text = JSON.stringify(exported);
      // AES-KW takes whole blocks of eight bytes, and JSON may end in spaces.
      return operations.crypt(
        true,
        algorithm,
        wrapper,
        Buffer.from(
          algorithm.name === 'AES-KW' ? text.padEnd(Math.ceil(text.length / 8) * 8) : text,
        ),
      );
    },
  ],
  unwrapKey: [
    7,
    async (call) => {
      const format = call.format(0);
      const request = call.keyRequest(4);
      const data = await operations.crypt(false, ...call.keyed(3, 2, 'encrypt'), call.bytes(1));
      return keys.importKey(format, format === 'jwk' ? parseJwk(data) : data, ...request);
    },
  ],
  getPublicKey: [2, (call) => keys.getPublicKey(call.key(0), keys.usageList(call.values[1]))],
  encapsulateBits: [
    2,
    async (call) => {
      const [sharedKey, ciphertext] = (
        await operations.encapsulate(call.keyed(0, 1, 'encapsulate')[1])
      ).map(toArrayBuffer);
      return { sharedKey, ciphertext };
    },
  ],
  encapsulateKey: [
    5,
    async (call) => {
      const request = call.keyRequest(2);
      const [secret, ciphertext] = await operations.encapsulate(call.keyed(0, 1, 'encapsulate')[1]);
      return {
        ciphertext: toArrayBuffer(ciphertext),
        sharedKey: keys.importKey('raw-secret', secret, ...request),
      };
    },
  ],
  decapsulateBits: [
    3,
    (call) => operations.decapsulate(call.keyed(0, 1, 'encapsulate')[1], call.bytes(2)),
  ],
  decapsulateKey: [
    6,
    async (call) => {
      const request = call.keyRequest(3);
      return keys.importKey(
        'raw-secret',
        await operations.decapsulate(call.keyed(0, 1, 'encapsulate')[1], call.bytes(2)),
        ...request,
      );
    },
  ],
};

const OPERATION_OF: Partial<Record<string, string>> = {
  decrypt: 'encrypt',
  verify: 'sign',
  deriveKey: 'deriveBits',
  exportKey: 'generateKey',
  getPublicKey: 'generateKey',
  unwrapKey: 'wrapKey',
};

function checkSupport(method: string, given: unknown, extra: unknown): boolean {
  const operation = method.includes('capsulate') ? 'encapsulate' : (OPERATION_OF[method] ?? method);
  const family = familyOf(`${Object(given).name ?? given}`);
  if (method === 'exportKey' || method === 'getPublicKey')
    return (
      family.takes[operation] !== undefined &&
      (method === 'exportKey' || family.keyType !== undefined)
    );
  const algorithm = normalize(
    given,
    operation === 'wrapKey' && family.takes.wrapKey === undefined ? 'encrypt' : operation,
  );
  if (method === 'generateKey' && family.keyType === undefined) keys.keyLength(algorithm);
  if (method === 'wrapKey') return checkSupport('exportKey', extra, undefined);
  if (/^(?:derive|unwrap|..capsulate)Key$/.test(method)) normalize(extra, 'importKey');
  if (operation !== 'deriveBits' || family.keyType !== undefined) return true;
  const bits = method === 'deriveKey' ? keys.keyLength(normalize(extra, 'getKeyLength')) : extra;
  return typeof bits === 'number' && bits % 8 === 0;
}

export class SubtleCrypto {
  constructor() {
    throw illegalConstructor();
  }

  static supports(method: unknown, algorithm: unknown, lengthOrAlgorithm: unknown = null): boolean {
    try {
      return (
        Object.hasOwn(METHODS, `${method}`) &&
        checkSupport(`${method}`, algorithm, lengthOrAlgorithm)
      );
    } catch {
      return false;
    }
  }
}

export const subtle: SubtleCrypto = Object.create(SubtleCrypto.prototype);

for (const [name, [arity, run]] of Object.entries(METHODS)) {
  const method = async function (this: unknown, ...values: unknown[]) {
    if (this !== subtle) throw invalidThis('SubtleCrypto');
    if (values.length < arity) {
      throw typeError(
        'ERR_MISSING_ARGS',
        `Failed to execute '${name}' on 'SubtleCrypto': ${arity} arguments required, but only ${values.length} present.`,
      );
    }
    const result = await run(new Call(name, values));
    return result instanceof Uint8Array ? toArrayBuffer(result) : result;
  };
  Reflect.set(
    SubtleCrypto.prototype,
    name,
    Object.defineProperties(method, { name: { value: name }, length: { value: arity } }),
  );
}
exposeInterface(SubtleCrypto);
