import {
  type AbortSignalLike,
  checkAbortSignal,
  checkBoolean,
  checkNumber,
  checkObject,
} from '#internal/arguments';
import { abortedBy, illegalConstructor, invalidThis } from '#internal/errors';
import * as timers from './index';

interface Options {
  signal?: AbortSignalLike;
  ref?: boolean;
}

function checked(options: Options, delay?: unknown): Options {
  if (delay !== undefined) checkNumber(delay, 'delay');
  checkObject(options, 'options');
  const { signal, ref = true } = options;
  checkAbortSignal(signal, 'options.signal');
  checkBoolean(ref, 'options.ref');
  if (signal?.aborted) throw abortedBy(signal);
  return { signal, ref };
}

const whenAborted = (signal: AbortSignalLike, listener: () => void): Disposable =>
  require('#events/index').addAbortListener(signal, listener);

function waitFor<Value>(
  start: (resolve: (value: Value) => void) => Disposable & { unref(): unknown },
  options: Options,
  delay?: unknown,
): Promise<Value> {
  let listening: Disposable | undefined;
  const promise = new Promise<Value>((resolve, reject) => {
    const { signal, ref } = checked(options, delay);
    const handle = start(resolve);
    if (!ref) handle.unref();
    if (signal === undefined) return;
    listening = whenAborted(signal, () => {
      handle[Symbol.dispose]();
      reject(abortedBy(signal));
    });
  });
  return listening === undefined ? promise : promise.finally(() => listening?.[Symbol.dispose]());
}

export function setTimeout<Value>(
  delay?: unknown,
  value?: Value,
  options: Options = {},
): Promise<Value> {
  return waitFor((resolve) => timers.setTimeout(resolve, delay, value), options, delay);
}

export function setImmediate<Value>(value?: Value, options: Options = {}): Promise<Value> {
  return waitFor((resolve) => timers.setImmediate(resolve, value), options);
}

export async function* setInterval<Value>(delay?: unknown, value?: Value, options: Options = {}) {
  const { signal, ref } = checked(options, delay);
  let owed = 0;
  let wake = (): void => {};
  using interval = timers.setInterval(() => {
    owed++;
    wake();
  }, delay);
  if (!ref) interval.unref();
  using _listening =
    signal &&
    whenAborted(signal, () => {
      interval.close();
      wake();
    });
  while (!signal?.aborted) {
    if (owed === 0) await new Promise<void>((resolve) => (wake = resolve));
    for (; owed > 0; owed--) yield value;
  }
  throw abortedBy(signal);
}

class Scheduler {
  constructor() {
    throw illegalConstructor();
  }

  yield(): Promise<undefined> {
    if (this !== scheduler) throw invalidThis('Scheduler');
    return setImmediate();
  }

  wait(delay: number, options?: Options): Promise<undefined> {
    if (this !== scheduler) throw invalidThis('Scheduler');
    return setTimeout(delay, undefined, options);
  }
}
const scheduler: Scheduler = Object.create(Scheduler.prototype);

export default { setTimeout, setImmediate, setInterval, scheduler };
