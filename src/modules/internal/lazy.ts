/**
 * Defines a property whose value is made on first read. It can be assigned to or redefined at any
 * time, like an ordinary one.
 */
export function defineLazy(
  target: object,
  key: PropertyKey,
  load: () => unknown,
  enumerable = true,
): void {
  const settle = (holder: object, value: unknown) =>
    Reflect.defineProperty(holder, key, { value, writable: true, configurable: true, enumerable });
  const get = () => {
    const value = load();
    if (Object.getOwnPropertyDescriptor(target, key)?.get === get) settle(target, value);
    return value;
  };
  Object.defineProperty(target, key, {
    configurable: true,
    enumerable,
    get,
    set(value) {
      settle(this, value);
    },
  });
}

/** Gives `target` some exports of other units, lazily. Each unit lists its names, with spaces. */
export function defineLazyExports(
  target: object,
  namesByUnit: Record<string, string>,
  isEnumerable: (name: string) => boolean = () => true,
): void {
  for (const [unit, names] of Object.entries(namesByUnit)) {
    for (const name of names.split(/\s+/)) {
      defineLazy(
        target,
        name,
        () => Reflect.get(require(unit as keyof Units), name),
        isEnumerable(name),
      );
    }
  }
}
