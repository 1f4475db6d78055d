import { kClone } from '#internal/cloning';
import { illegalConstructor, inspectValue, invalidThis } from '#internal/errors';
import { keyBrands } from '#util/types';
import type { KeyObject } from '../key_object';

export interface KeyAlgorithm {
  name: string;
  hash?: { name: string };
  length?: number;
  namedCurve?: string;
  modulusLength?: number;
  publicExponent?: Uint8Array;
}

export interface KeySlots {
  keyObject: KeyObject;
  algorithm: KeyAlgorithm;
  extractable: boolean;
  usages: string[];
}

export function domError(name: string, message: string, cause?: unknown): Error {
  return new (require('#event_target/dom_exception').DOMException)(
    message,
    cause ? { name, cause } : name,
  );
}

const kPermit = Symbol('permit');
let readSlots: (key: unknown) => KeySlots;

export class CryptoKey {
  #slots: KeySlots;
  // Scripts get copies, so that changing them changes nothing.
  #algorithm: KeyAlgorithm | undefined;
  #usages: string[] | undefined;

  constructor(permit?: symbol, slots?: KeySlots) {
    if (permit !== kPermit || !slots) throw illegalConstructor();
    this.#slots = slots;
  }

  static {
    keyBrands.cryptoKey = (value) => typeof value === 'object' && value !== null && #slots in value;
    readSlots = (key) => {
      if (!keyBrands.cryptoKey(key)) throw invalidThis('CryptoKey');
      return (key as CryptoKey).#slots;
    };
  }

  get type(): string {
    return readSlots(this).keyObject.type;
  }
  get extractable(): boolean {
    return readSlots(this).extractable;
  }
  get algorithm(): KeyAlgorithm {
    const { algorithm } = readSlots(this);
    const { hash, publicExponent } = algorithm;
    this.#algorithm ??= {
      ...algorithm,
      ...(hash && { hash: { ...hash } }),
      ...(publicExponent && { publicExponent: publicExponent.slice() }),
    };
    return this.#algorithm;
  }
  get usages(): string[] {
    const { usages } = readSlots(this);
    this.#usages ??= [...usages];
    return this.#usages;
  }

  [kClone]() {
    return { unit: '#crypto/web/crypto_key', reviver: 'makeKey', data: this.#slots };
  }

  [Symbol.for('nodejs.util.inspect.custom')](
    depth: number,
    options: { depth: number | null },
  ): unknown {
    if (depth < 0) return this;
    const { type, extractable, algorithm, usages } = this;
    return `CryptoKey ${inspectValue({ type, extractable, algorithm, usages }, { ...options, depth: options.depth == null ? null : options.depth - 1 })}`;
  }
}

/** Gives a class the enumerable members and the tag of a Web IDL interface. */
export function exposeInterface({ name, prototype }: { name: string; prototype: object }): void {
  for (const key of Object.getOwnPropertyNames(prototype))
    Object.defineProperty(prototype, key, { enumerable: key !== 'constructor' });
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}
exposeInterface(CryptoKey);

export const slotsOf = (key: unknown): KeySlots => readSlots(key);
export const makeKey = (slots: KeySlots): CryptoKey => new CryptoKey(kPermit, slots);
