// Carries a thrown value to another thread with its class, name, stack and properties, which a
// structured clone alone would lose.
import { clone } from '#binding/port';
import { INSPECT } from '#internal/web_interface';
import { inspectValue, plainError } from '#internal/errors';

export type Thrown =
  | { value: unknown }
  | { base: string; properties: Array<[string, Thrown, boolean]> }
  | { symbol: string | undefined; isRegistered: boolean }
  | { shown: string }
  | { items: Thrown[] };

const CLASSES: Record<string, { prototype: object }> = {
  TypeError,
  RangeError,
  SyntaxError,
  ReferenceError,
  URIError,
  EvalError,
  AggregateError,
  Error,
};

/** Own properties and inherited ones, such as `name`, short of the built-in classes. */
function describeProperties(error: object, chain: object[]): Array<[string, Thrown, boolean]> {
  const properties = new Map<string, [string, Thrown, boolean]>();
  const builtIn = [Object, ...Object.values(CLASSES)].map((type) => type.prototype);
  for (let at = error; at !== null && !builtIn.includes(at); at = Object.getPrototypeOf(at)) {
    for (const key of Object.getOwnPropertyNames(at)) {
      if (key === '__proto__') continue; // Of another context's Object.prototype.
      try {
        const value = Reflect.get(error, key);
        if (at !== error && /^[A-Z_]+$/.test(key)) continue; // A class's constants.
        if (properties.has(key) || typeof value === 'function' || typeof value === 'symbol')
          continue;
        const enumerable = at === error && Object.prototype.propertyIsEnumerable.call(at, key);
        properties.set(key, [key, describeThrown(value, chain), enumerable]);
      } catch {
        // A getter that throws has no value to carry.
      }
    }
  }
  return [...properties.values()];
}

export function describeThrown(value: unknown, outer: object[] = []): Thrown {
  if (outer.includes(value as object)) return { value: '[Circular]' };
  if (typeof value === 'symbol')
    return { symbol: value.description, isRegistered: Symbol.keyFor(value) !== undefined };
  const chain = [...outer, value as object];
  if (Error.isError(value) || value instanceof Error) {
    const inherits = (name: string) => value instanceof (CLASSES[name] as ErrorConstructor);
    const base =
      Object.keys(CLASSES).find(inherits) ?? (value.name in CLASSES ? value.name : 'Error');
    return { base, properties: describeProperties(value, chain) };
  }
  if (Array.isArray(value) && value.some((item) => item instanceof Error)) {
    return { items: value.map((item) => describeThrown(item, chain)) };
  }
  if (typeof Object(value)[INSPECT] === 'function') return { shown: inspectValue(value) };
  try {
    return { value: clone(value) };
  } catch {
    return { value: inspectValue(value) };
  }
}

/** Null stands for an uncaught exception that could not be described. */
export function reviveThrown(thrown: Thrown | null): unknown {
  if (thrown === null)
    return plainError(
      'ERR_WORKER_UNSERIALIZABLE_ERROR',
      'Serializing an uncaught exception failed',
    );
  if ('value' in thrown) return thrown.value;
  if ('symbol' in thrown)
    return thrown.isRegistered ? Symbol.for(thrown.symbol ?? '') : Symbol(thrown.symbol);
  if ('shown' in thrown) return { [INSPECT]: () => thrown.shown };
  if ('items' in thrown) return thrown.items.map(reviveThrown);
  const error = Object.setPrototypeOf(new Error(), CLASSES[thrown.base].prototype);
  error.stack = undefined;
  for (const [key, described, enumerable] of thrown.properties) {
    const value = reviveThrown(described);
    Object.defineProperty(error, key, { value, enumerable, writable: true, configurable: true });
  }
  return error;
}
