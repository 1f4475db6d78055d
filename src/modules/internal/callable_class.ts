export type CallableClass<Instance, Args extends unknown[]> = {
  new (...args: Args): Instance;
  (this: Instance, ...args: Args): void;
  prototype: Instance;
};

/**
 * Makes a constructor that old code can call without `new`, with `initialise` as its body and the
 * members of the class `Members`, whose own constructor and field initialisers never run. The
 * methods are enumerable, as those of such constructors are on Node.
 */
export function callableClass<Instance extends object, Args extends unknown[]>(
  initialise: (this: Instance, ...args: Args) => unknown,
  Members: { prototype: Instance },
): CallableClass<Instance, Args> {
  const { prototype } = Members;
  for (const name of Object.getOwnPropertyNames(prototype)) {
    if (name !== 'constructor' && Object.getOwnPropertyDescriptor(prototype, name)?.writable) {
      Object.defineProperty(prototype, name, { enumerable: true });
    }
  }
  prototype.constructor = initialise;
  initialise.prototype = prototype;
  return Object.setPrototypeOf(initialise, Object.getPrototypeOf(Members));
}
