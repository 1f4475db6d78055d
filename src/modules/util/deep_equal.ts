// Deep comparison in Node's three manners: loose, strict, and partial (the second value need only
// be contained in the first).
import { namedKeys } from '#binding/introspection';
import { isObject } from '#internal/web_interface';
import * as types from './types';

export type Manner = 'loose' | 'strict' | 'strictSkippingPrototypes' | 'partial';
type Bag = Record<PropertyKey, unknown>;
type Entry = [unknown, unknown];

const { toString: tagOf, propertyIsEnumerable: isEnumerable } = Object.prototype;
const isUrl = (value: object) => tagOf.call(value) === '[object URL]';

const BOXES: Array<[(value: unknown) => boolean, () => unknown]> = [
  [types.isNumberObject, Number.prototype.valueOf],
  [types.isStringObject, String.prototype.valueOf],
  [types.isBooleanObject, Boolean.prototype.valueOf],
  [types.isBigIntObject, BigInt.prototype.valueOf],
  [types.isSymbolObject, Symbol.prototype.valueOf],
];

// Two objects can only be equal if the first of these that holds is the same for both.
const KINDS: Array<(value: object) => boolean> = [
  ArrayBuffer.isView,
  types.isDate,
  types.isRegExp,
  types.isSet,
  types.isMap,
  types.isAnyArrayBuffer,
  types.isError,
  types.isBoxedPrimitive,
  isUrl,
  types.isKeyObject,
  types.isCryptoKey,
  types.isWeakMap,
  types.isWeakSet,
  types.isPromise,
];

function kindOf(value: object, tag: string): unknown {
  if (Array.isArray(value)) return Array.isArray;
  return tag === '[object Object]' ? undefined : KINDS.find((test) => test(value));
}

function bytesOf(value: ArrayBufferView | ArrayBufferLike): Uint8Array {
  return ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(value);
}

// Values of a built-in class match by its constructor, even from another prototype chain.
function haveSameClass(a: Bag, b: Bag): boolean {
  const type = a.constructor;
  const isInherited = () => !Object.hasOwn(a, 'constructor') && !Object.hasOwn(b, 'constructor');
  if (type === b.constructor && (type === Object || type === Array || (type && isInherited())))
    return true;
  return Object.getPrototypeOf(a) === Object.getPrototypeOf(b);
}

class Comparison {
  readonly #manner: Manner;
  readonly #isLoose: boolean;
  readonly #isPartial: boolean;
  // The pairs now being compared. One that comes round again is a cycle, and equal so far.
  readonly #openActual: object[] = [];
  readonly #openExpected: object[] = [];

  constructor(manner: Manner) {
    this.#manner = manner;
    this.#isLoose = manner === 'loose';
    this.#isPartial = manner === 'partial';
  }

  equal(a: unknown, b: unknown): boolean {
    if (Object.is(a, b)) return true;
    if (!isObject(a) || !isObject(b)) {
      // biome-ignore lint/suspicious/noDoubleEquals: this is what loose means.
      return this.#isLoose && !isObject(a) && !isObject(b) && a == b;
    }
    if (this.#manner === 'strict' && !haveSameClass(a as Bag, b as Bag)) return false;
    const tag = tagOf.call(a);
    if (tag !== tagOf.call(b)) return false;
    const kind = kindOf(a, tag);
    if (kind !== kindOf(b, tag)) return false;

    const seenActual = this.#openActual.includes(a);
    const seenExpected = this.#openExpected.includes(b);
    if (seenActual || seenExpected) return seenActual && seenExpected;
    this.#openActual.push(a);
    this.#openExpected.push(b);
    const isIndexed = kind === Array.isArray || kind === ArrayBuffer.isView;
    const result =
      (kind === undefined ||
        (kind === Array.isArray
          ? this.#sameElements(a as unknown[], b as unknown[])
          : this.#sameContents(kind, a, b))) &&
      this.#sameProperties(a as Bag, b as Bag, isIndexed);
    this.#openActual.pop();
    this.#openExpected.pop();
    return result;
  }

  #fits(actualSize: number, expectedSize: number): boolean {
    return this.#isPartial ? actualSize >= expectedSize : actualSize === expectedSize;
  }

  #sameContents(kind: unknown, a: object, b: object): boolean {
    const sameBy = (read: () => unknown) => Object.is(read.call(a), read.call(b));
    const sameAt = (...keys: string[]) =>
      keys.every((key) => this.equal((a as Bag)[key], (b as Bag)[key]));
    switch (kind) {
      case ArrayBuffer.isView:
      case types.isAnyArrayBuffer:
        return this.#sameMemory(a as Uint8Array, b as Uint8Array);
      case types.isDate:
        return sameBy(Date.prototype.getTime);
      case types.isRegExp:
        return sameAt('source', 'flags', 'lastIndex');
      case types.isSet:
      case types.isMap:
        return this.#sameMembers(a as Set<unknown>, b as Set<unknown>, kind === types.isMap);
      case types.isError:
        return this.#sameError(a as Bag, b as Bag);
      case types.isBoxedPrimitive:
        return BOXES.some(([test, unbox]) => test(a) && test(b) && sameBy(unbox));
      case isUrl:
        return sameAt('href');
      case types.isKeyObject:
        return (a as { equals(other: object): boolean }).equals(b);
      case types.isCryptoKey: {
        const { slotsOf } = require('#crypto/web/crypto_key');
        return (
          sameAt('extractable', 'algorithm', 'usages') &&
          slotsOf(a).keyObject.equals(slotsOf(b).keyObject)
        );
      }
      default:
        return false;
    }
  }

  #sameError(a: Bag, b: Bag): boolean {
    const same = (key: string) =>
      isEnumerable.call(b, key) ||
      (this.#isPartial && (b[key] === undefined || (key === 'message' && b[key] === ''))) ||
      this.equal(a[key], b[key]);
    return (
      ['message', 'name', 'cause', 'errors'].every(same) &&
      this.#fits(Number(Object.hasOwn(a, 'cause')), Number(Object.hasOwn(b, 'cause')))
    );
  }

  #sameMemory(a: Uint8Array, b: Uint8Array): boolean {
    const kind = types.typedArrayKind(a);
    if (kind !== types.typedArrayKind(b) || !this.#fits(a.byteLength, b.byteLength)) return false;
    if (a.byteLength !== b.byteLength)
      return kind ? this.#holdsInOrder(a, b) : this.#holdsInOrder(bytesOf(a), bytesOf(b));
    if (this.#isLoose && kind?.startsWith('Float'))
      return a.every((item, index) => item === b[index]);
    return (
      a.byteLength === 0 || require('#buffer/index').Buffer.compare(bytesOf(a), bytesOf(b)) === 0
    );
  }

  #holdsInOrder(a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean {
    let found = 0;
    for (let index = 0; index < a.length && found < b.length; index++) {
      if (this.equal(a[index], b[found])) found++;
    }
    return found === b.length;
  }

  #sameElements(a: unknown[], b: unknown[]): boolean {
    if (!this.#fits(a.length, b.length)) return false;
    // Going by keys keeps the time for a sparse array in proportion to what it holds.
    const indices = (array: unknown[]) =>
      Object.keys(array)
        .filter((key) => key === String(Number(key) >>> 0))
        .map(Number);
    if (this.#isPartial)
      return this.#holdsInOrder(
        indices(a).map((at) => a[at]),
        indices(b).map((at) => b[at]),
      );
    const sameAt = (at: number) =>
      (this.#isLoose || Object.hasOwn(a, at) === Object.hasOwn(b, at)) && this.equal(a[at], b[at]);
    for (let index = 0; index < a.length; index++) {
      if (b[index] === undefined || a[index] === undefined) {
        return [...new Set([...indices(a), ...indices(b)])].every((at) => at < index || sameAt(at));
      }
      if (!this.equal(a[index], b[index])) return false;
    }
    return true;
  }

  // Members that both hold are settled at once; each of the others must find a partner.
  #sameMembers(a: Set<unknown>, b: Set<unknown>, isMap: boolean): boolean {
    if (!this.#fits(a.size, b.size)) return false;
    const valueIn = (from: unknown, key: unknown) => (from as Map<unknown, unknown>).get(key);
    const settled = new Set<unknown>();
    const wanted: Entry[] = [];
    for (const entry of b.entries()) {
      const [key, value] = entry;
      if (a.has(key) && (!isMap || this.equal(valueIn(a, key), value))) settled.add(key);
      else if (isObject(key) || this.#isLoose) wanted.push(entry);
      else return false;
    }
    if (wanted.length === 0) return true;
    const offered = [...a.entries()].filter(([key]) => !settled.has(key));
    return wanted.every(([key, value]) => {
      const at = offered.findIndex(
        (entry) => this.equal(entry[0], key) && (!isMap || this.equal(entry[1], value)),
      );
      return at >= 0 && offered.splice(at, 1);
    });
  }

  #keysOf(value: object, isIndexed: boolean): PropertyKey[] {
    if (isIndexed) {
      const named = namedKeys(value, true) as PropertyKey[];
      return this.#isLoose ? named.filter((key) => typeof key !== 'symbol') : named;
    }
    const keys: PropertyKey[] = Object.keys(value);
    if (this.#isLoose) return keys;
    for (const key of Object.getOwnPropertySymbols(value))
      if (isEnumerable.call(value, key)) keys.push(key);
    return keys;
  }

  #sameProperties(a: Bag, b: Bag, isIndexed: boolean): boolean {
    const keys = this.#keysOf(b, isIndexed);
    const offered = this.#isPartial ? [] : this.#keysOf(a, isIndexed);
    if (!this.#isPartial && keys.length !== offered.length) return false;
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index];
      if (offered[index] !== key && !isEnumerable.call(a, key)) return false;
      if (!this.equal(a[key], b[key])) return false;
    }
    return true;
  }
}

export function deepEqual(actual: unknown, expected: unknown, manner: Manner): boolean {
  return Object.is(actual, expected) || new Comparison(manner).equal(actual, expected);
}
