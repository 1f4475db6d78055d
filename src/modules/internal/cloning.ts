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

export function markAsUncloneable(value: unknown): void {
  if (Object(value) !== value) return;
  const object = value as { [kClone]?: unknown };
  const inheritsMark = kClone in object && object[kClone] === undefined;
  if (!inheritsMark) Reflect.defineProperty(object, kClone, { value: undefined });
}

export const copyOfEnv = (variables: object): object => variables;

export function describeHost(object: object, transferred: Transferred | undefined): unknown {
  if (object === process.env) {
    return { unit: '#internal/cloning', reviver: 'copyOfEnv', data: { ...process.env } };
  }
  const moved = transferred?.get(object);
  if (moved !== undefined)
    return typeof moved === 'number' ? moved : { ...moved, transferList: undefined };
  const describe = Reflect.get(object, kClone);
  if (typeof describe === 'function') return describe.call(object);
  throw cloneError(
    kTransfer in object
      ? 'Object that needs transfer was found in message but not listed in transferList'
      : 'Cannot clone object of unsupported type.',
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
