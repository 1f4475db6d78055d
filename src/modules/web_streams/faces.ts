// What all the public classes of the web streams have in common.
import { kClone, kTransfer } from '#internal/cloning';
import { illegalConstructor } from '#internal/errors';
import { exposeInterface, INSPECT, type InspectOptions, inspectAs } from '#internal/web_interface';
import { kFail, kIsErrored, kWhenClosed } from '#stream/kinds';
import type { Side } from './side';

/** The first argument with which the runtime calls a constructor, to give it a ready state. */
export const ADOPT = Symbol('adopt');

export function checkAdopting(key: unknown): void {
  if (key !== ADOPT) throw illegalConstructor();
}

type Class<Instance> = { name: string; prototype: Instance & object };

/** Adds members that are not enumerable. */
export function defineHidden<Instance>(type: Class<Instance>, members: ThisType<Instance>): void {
  for (const key of Reflect.ownKeys(members)) {
    Object.defineProperty(type.prototype, key, {
      ...Object.getOwnPropertyDescriptor(members, key),
      enumerable: false,
    });
  }
}

/** `shown` gives the fields that `util.inspect` prints. */
export function expose<Instance>(type: Class<Instance>, shown?: (self: Instance) => object): void {
  exposeInterface(type);
  defineHidden(type, {
    [INSPECT](depth: number, options: InspectOptions) {
      return inspectAs(type.name, shown?.(this) ?? {}, depth, options);
    },
  });
}

export function makeTransferable(type: Class<object>): void {
  defineHidden(type, {
    [kClone]: undefined,
    [kTransfer]() {
      return require('#web_streams/transfer').send(this);
    },
  });
}

/** Lets `stream.finished`, `stream.addAbortSignal` and their kin work on a stream without its lock. */
export function answerNodeStreams(type: Class<object>, stateOf: (self: unknown) => Side): void {
  defineHidden(type, {
    get [kIsErrored]() {
      return stateOf(this).state === 'errored';
    },
    get [kWhenClosed]() {
      return stateOf(this).ending;
    },
    [kFail](reason: unknown) {
      stateOf(this).fail(reason);
    },
  });
}
