// What Web IDL asks of every interface.
import { inspectValue } from '#internal/errors';

export const kInspect: unique symbol = Symbol.for('nodejs.util.inspect.custom');

export const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null;

/** Makes a class's members enumerable, and names it in `Symbol.toStringTag`. */
export function defineInterface(Class: { name: string; prototype: object }): void {
  for (const key of Object.getOwnPropertyNames(Class.prototype)) {
    if (key !== 'constructor') Object.defineProperty(Class.prototype, key, { enumerable: true });
  }
  Object.defineProperty(Class.prototype, Symbol.toStringTag, {
    value: Class.name,
    configurable: true,
  });
}

export function defineConstants(
  Class: { prototype: object },
  constants: Iterable<[string, number]>,
): void {
  for (const [name, value] of constants) {
    Object.defineProperty(Class, name, { value, enumerable: true });
    Object.defineProperty(Class.prototype, name, { value, enumerable: true });
  }
}

export interface InspectOptions {
  depth?: number | null;
}

export function inspectAs(
  subject: object | string,
  fields: object,
  depth: number,
  options: InspectOptions,
): string {
  const name = typeof subject === 'string' ? subject : subject.constructor.name;
  if (depth < 0) return name;
  const inner = {
    ...options,
    depth: Number.isInteger(options?.depth) ? (options.depth as number) - 1 : options?.depth,
  };
  return `${name} ${inspectValue(fields, inner)}`;
}
