// How objects that built-ins implement take part in a structured clone.
//
// A class that can be cloned has a method `[kClone]()`, and one that can be transferred has
// `[kTransfer]()`, which also leaves the original unusable. Each returns a `HostDescription`.

/** Its presence makes an object a host object; engine/clone.cc knows the same symbol. */
export const kClone: unique symbol = Symbol.for('spindle.clone');
export const kTransfer: unique symbol = Symbol('transfer');

export interface HostDescription {
  /** The receiver calls this export of this unit with `data`, and it returns the new object. */
  unit: keyof Units;
  reviver: string;
  data: unknown;
  /** For `kTransfer`: the ports and buffers inside `data` that move with it. */
  transferList?: object[];
}

/** A transferred host object stands for the port at an index, or for its description. */
export type Transferred = Map<object, number | HostDescription>;

export function cloneError(message: string): Error {
  return new (require('#event_target/dom_exception').DOMException)(message, 'DataCloneError');
}

const uncloneable = () => cloneError('Cannot clone object of unsupported type.');
const isPrototype = (object: object): boolean => Object.hasOwn(object, 'constructor');

export const unchanged = (copy: object): object => copy;
const asPlain = (object: object): HostDescription => ({
  unit: '#internal/cloning',
  reviver: 'unchanged',
  data: { ...object },
});

function refuseInstance(this: object): HostDescription {
  if (isPrototype(this)) return asPlain(this);
  throw uncloneable();
}

/** Marking one of the class's instances then costs nothing. */
export function markInstancesUncloneable({ prototype }: { prototype: object }): void {
  Object.defineProperty(prototype, kClone, { value: refuseInstance });
}

export function markAsUncloneable(value: unknown): void {
  if (Object(value) !== value) return;
  const object = value as { [kClone]?: unknown };
  if (object[kClone] !== refuseInstance || isPrototype(object))
    Reflect.defineProperty(object, kClone, { value: undefined });
}

export function describeHost(object: object, transferred: Transferred | undefined): unknown {
  if (object === process.env) return asPlain(object);
  const moved = transferred?.get(object);
  if (moved !== undefined)
    return typeof moved === 'number' ? moved : { ...moved, transferList: undefined };
  const describe = Reflect.get(object, kClone);
  if (typeof describe === 'function') return describe.call(object);
  if (!(kTransfer in object)) throw uncloneable();
  throw cloneError(
    'Object that needs transfer was found in message but not listed in transferList',
  );
}

export function reviveHost(
  description: number | HostDescription,
  ports: object[] | undefined,
): unknown {
  // A trial clone has no ports, and V8 wants an object all the same.
  if (typeof description === 'number') return ports?.[description] ?? {};
  return Reflect.get(require(description.unit), description.reviver)(description.data);
}
