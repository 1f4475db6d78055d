// Checks a transfer list, and sorts it into what C++ needs.
import * as binding from '#binding/port';
import { cloneError, type HostDescription, kTransfer, type Transferred } from '#internal/cloning';
import { typeError } from '#internal/errors';
import { isMarkedAsUntransferable } from '#internal/untransferable';

/** A port's native half. */
export const kHandle: unique symbol = Symbol('handle');

export interface Transfers {
  hosts: Transferred;
  buffers: ArrayBuffer[];
  ports: binding.PortHandle[];
}

const isIterable = (value: unknown): value is Iterable<unknown> =>
  Object(value) === value && typeof (value as Iterable<unknown>)[Symbol.iterator] === 'function';

function listFrom(given: unknown, problem: string): unknown[] {
  try {
    if (isIterable(given)) return [...given];
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  throw typeError('ERR_INVALID_ARG_TYPE', problem);
}

/** The second argument of `postMessage`: a list, or an object with one. */
export function transferListOf(given: unknown): unknown[] {
  if (given == null) return [];
  if (Object(given) !== given || isIterable(given)) {
    return listFrom(given, 'Optional transferList argument must be an iterable');
  }
  const { transfer } = given as { transfer?: unknown };
  return transfer === undefined
    ? []
    : listFrom(transfer, 'Optional options.transfer argument must be an iterable');
}

function add(transfers: Transfers, item: unknown, source: object | undefined): void {
  if (Object(item) !== item) throw cloneError('Found invalid value in transferList.');
  if (isMarkedAsUntransferable(item))
    throw cloneError('Cannot transfer object of unsupported type.');
  const object = item as { [kHandle]?: binding.PortHandle; [kTransfer]?: unknown };
  if (require('#util/types').isArrayBuffer(item)) {
    const buffer = item as ArrayBuffer;
    if (transfers.buffers.includes(buffer))
      throw cloneError('Transfer list contains duplicate ArrayBuffer');
    transfers.buffers.push(buffer);
    return;
  }
  if (!(kTransfer in object)) throw cloneError('Found invalid value in transferList.');
  if (object === source) throw cloneError('Transfer list contains source port');
  if (transfers.hosts.has(object))
    throw cloneError(`Transfer list contains duplicate ${object.constructor.name}`);
  const handle = object[kHandle];
  // Until it is described, another kind of object stands for no port.
  transfers.hosts.set(object, handle === undefined ? -1 : transfers.ports.push(handle) - 1);
}

export function sortTransfers(
  value: unknown,
  list: unknown[],
  source?: object,
): Transfers | undefined {
  if (list.length === 0) return undefined;
  const transfers: Transfers = { hosts: new Map(), buffers: [], ports: [] };
  for (const item of list) add(transfers, item, source);

  if (transfers.hosts.size === transfers.ports.length) return transfers;
  // Describing one uses it up, so first make sure that the value can be cloned.
  binding.checkCloneable(value, { hosts: transfers.hosts, buffers: [], ports: [] });
  for (const [object, index] of transfers.hosts) {
    if (index !== -1) continue;
    const description: HostDescription = Reflect.get(object, kTransfer).call(object);
    transfers.hosts.set(object, description);
    for (const item of description.transferList ?? []) add(transfers, item, source);
  }
  return transfers;
}

export function structuredClone<Value>(value: Value, options?: unknown): Value {
  if (arguments.length === 0)
    throw typeError('ERR_MISSING_ARGS', 'The "value" argument must be specified');
  if (options == null) return binding.clone(value) as Value;
  const prefix = "Failed to execute 'structuredClone': ";
  if (Object(options) !== options) {
    throw typeError('ERR_INVALID_ARG_TYPE', `${prefix}Options cannot be converted to a dictionary`);
  }
  const { transfer = [] } = options as { transfer?: unknown };
  const list = listFrom(transfer, `${prefix}transfer in Options cannot be converted to sequence.`);
  const stray = list.findIndex((item) => Object(item) !== item);
  if (stray >= 0) {
    throw typeError(
      'ERR_INVALID_ARG_TYPE',
      `${prefix}transfer in Options[${stray}] is not an object.`,
    );
  }
  return binding.clone(value, sortTransfers(value, list)) as Value;
}
