// `debounce` and `throttle`.
import {
  type AbortSignalLike,
  checkAbortSignal,
  checkBoolean,
  checkFunction,
  checkInteger,
  checkObject,
  checkOneOf,
} from '#internal/arguments';
import { currentFrame, runInFrame } from '#internal/async_frame';
import { AbortError, abortedBy, plainError } from '#internal/errors';
import { clearTimeout, LONGEST_DELAY, setTimeout, type Timeout } from '#timers/index';

interface Call extends PromiseWithResolvers<unknown> {
  /** Calls the function, and settles this call with the outcome that it also returns. */
  run(): Promise<unknown>;
}

/** The calls that wait, and the timer that will let them go. */
class Pacer {
  calls: Call[] = [];
  timer: Timeout | undefined = undefined;
  isReferenced = true;
  declare fn: AnyFunction;
  declare signal: AbortSignalLike | undefined;

  constructor(fn: AnyFunction, signal: unknown) {
    checkAbortSignal(signal, 'options.signal');
    if (signal?.aborted) throw abortedBy(signal);
    this.fn = fn;
    this.signal = signal;
    signal?.addEventListener('abort', () => this.cancel(signal.reason), { once: true });
  }

  newCall(receiver: unknown, args: unknown[]): Call {
    const outcome = Promise.withResolvers();
    const frame = currentFrame();
    const run = () => {
      const result = Promise.try(() => runInFrame(frame, this.fn, receiver, args));
      outcome.resolve(result);
      return result;
    };
    return { ...outcome, run };
  }

  after(delay: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, delay);
    if (!this.isReferenced) this.timer.unref();
  }

  /** Stops the timer, and hands over what was waiting. */
  take(): Call[] {
    clearTimeout(this.timer);
    this.timer = undefined;
    return this.calls.splice(0);
  }

  cancel(reason?: unknown): void {
    for (const call of this.take())
      call.reject(new AbortError(undefined, reason === undefined ? undefined : { cause: reason }));
  }

  expose(accept: (call: Call) => void, members: object): AnyFunction {
    const pacer = this;
    function paced(this: unknown, ...args: unknown[]) {
      if (pacer.signal?.aborted) return Promise.reject(abortedBy(pacer.signal));
      const call = pacer.newCall(this, args);
      accept(call);
      return call.promise;
    }
    const setReferenced = (isReferenced: boolean) => () => {
      this.isReferenced = isReferenced;
      this.timer?.[isReferenced ? 'ref' : 'unref']();
      return paced;
    };
    Object.assign(paced, {
      cancel: (reason?: unknown) => this.cancel(reason),
      ...members,
      ref: setReferenced(true),
      unref: setReferenced(false),
    });
    return Object.defineProperties(paced, {
      name: { value: this.fn.name },
      length: { value: this.fn.length },
      pending: { get: () => this.calls.at(-1)?.promise ?? null },
      pendingCount: { get: () => this.calls.length },
    });
  }
}

export function debounce(fn: unknown, wait: unknown, options: unknown = {}): AnyFunction {
  checkFunction(fn, 'fn');
  checkInteger(wait, 'wait', 0, LONGEST_DELAY);
  checkObject(options, 'options');
  const { leading = false, rejectOnCancel = false, signal } = options as Record<string, unknown>;
  checkBoolean(leading, 'options.leading');
  checkBoolean(rejectOnCancel, 'options.rejectOnCancel');
  const pacer = new Pacer(fn, signal);
  const flush = () => {
    const calls = pacer.take();
    const last = calls.pop();
    last?.run();
    for (const call of calls) call.resolve(last?.promise);
  };
  const accept = (call: Call) => {
    const leads = leading && pacer.timer === undefined;
    if (rejectOnCancel) pacer.cancel();
    pacer.after(wait, flush);
    if (leads) call.run();
    else pacer.calls.push(call);
  };
  return pacer.expose(accept, { flush });
}

export function throttle(
  fn: unknown,
  limit: unknown,
  interval: unknown,
  options: unknown = {},
): AnyFunction {
  checkFunction(fn, 'fn');
  checkInteger(limit, 'limit', 1);
  checkInteger(interval, 'interval', 0, LONGEST_DELAY);
  checkObject(options, 'options');
  const {
    concurrency = Infinity,
    maxPending = Infinity,
    overflow = 'queue',
    strict = false,
    signal,
  } = options as Record<string, unknown>;
  if (concurrency !== Infinity) checkInteger(concurrency, 'options.concurrency', 1);
  if (maxPending !== Infinity) checkInteger(maxPending, 'options.maxPending', 0);
  checkOneOf(overflow, 'options.overflow', ['queue', 'drop']);
  checkBoolean(strict, 'options.strict');
  const pacer = new Pacer(fn, signal);
  const now = () => process.uptime() * 1000;
  /** When each call that still counts against the limit stops counting. */
  const expiries: number[] = [];
  let active = 0;

  const hasCapacity = () => {
    while (expiries.length > 0 && expiries[0] <= now()) expiries.shift();
    return expiries.length < limit && active < (concurrency as number);
  };
  const release = () => {
    active--;
    startWaiting();
  };
  const start = (call: Call) => {
    expiries.push(strict || expiries.length === 0 ? now() + interval : expiries[0]);
    active++;
    call.run().then(release, release);
  };
  const startWaiting = () => {
    while (pacer.calls.length > 0 && hasCapacity()) start(pacer.calls.shift() as Call);
    if (pacer.calls.length > 0 && expiries.length >= limit)
      pacer.after(Math.ceil(expiries[0] - now()), startWaiting);
  };
  const hasImmediateCapacity = () =>
    !pacer.signal?.aborted && pacer.calls.length === 0 && hasCapacity();
  const accept = (call: Call) => {
    if (hasImmediateCapacity()) start(call);
    else if (overflow === 'queue' && pacer.calls.length < (maxPending as number)) {
      pacer.calls.push(call);
      startWaiting();
    } else {
      call.promise.catch(() => {});
      call.reject(plainError('ERR_THROTTLED', 'The call was dropped by the throttled function'));
    }
  };
  return Object.defineProperty(pacer.expose(accept, { hasImmediateCapacity }), 'activeCount', {
    get: () => active,
  });
}
