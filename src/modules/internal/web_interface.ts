// What Web IDL asks of a class.

export const INSPECT = Symbol.for('nodejs.util.inspect.custom');

export const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null;

/** Makes the members enumerable, and gives instances the class's name as their tag. */
export function exposeInterface(type: { name: string; prototype: object }, name = type.name): void {
  for (const key of Object.getOwnPropertyNames(type.prototype)) {
    if (key !== 'constructor') Object.defineProperty(type.prototype, key, { enumerable: true });
  }
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value: name, configurable: true });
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
  showHidden?: boolean;
  breakLength: number;
  stylize(text: string, style: string): string;
}

/** "Name { fields }", for a custom inspect method. */
export function inspectAs(
  name: string,
  fields: object,
  depth: number,
  options?: InspectOptions,
): string {
  if (depth < 0) return `[${name}]`;
  const inner = { ...options, depth: options?.depth == null ? null : options.depth - 1 };
  return `${name} ${require('#util/inspect').inspect(fields, inner)}`;
}
