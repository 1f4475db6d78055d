// How a web stream waits for a script's callbacks, and tells scripts what came of things.
import { invalidState } from '#internal/errors';

const RESOLVED = Promise.resolve();
const { then } = Promise.prototype;

export const ignore = (): void => {};

export const stateError = (reason: string): Error => invalidState(reason, TypeError);

export const isReference = (value: unknown): value is object =>
  (typeof value === 'object' && value !== null) || typeof value === 'function';

/** Runs `step`, which must not throw, in a microtask. */
export function later(step: () => void): void {
  then.call(RESOLVED, step);
}

/** Waits for what a callback returned. A plain value takes one microtask. */
export function whenSettled<Result>(
  returned: unknown,
  onFulfilled: ((value: never) => Result) | undefined,
  onRejected?: (reason: unknown) => Result,
): Promise<Result> {
  const promise = isReference(returned) ? Promise.resolve(returned) : RESOLVED;
  return then.call(promise, onFulfilled as AnyFunction, onRejected) as Promise<Result>;
}

/** The same, but a promise takes two microtasks more, as Web IDL has it. Scripts can tell. */
export const whenAdopted: typeof whenSettled = (returned, onFulfilled, onRejected) =>
  whenSettled(isReference(returned) ? adopted(returned) : undefined, onFulfilled, onRejected);

export const adopted = (value: unknown): Promise<unknown> =>
  new Promise((resolve) => resolve(value));

/** What `callback` returns, if there is one. A throw becomes a rejected promise. */
export function attempt(
  callback: AnyFunction | undefined,
  self: unknown,
  ...args: unknown[]
): unknown {
  try {
    return callback === undefined ? undefined : Reflect.apply(callback, self, args);
  } catch (error) {
    return Promise.reject(error);
  }
}

/** Whoever waits for a write or a close. The result of `Promise.withResolvers` is one. */
export interface Waiter {
  resolve(): void;
  reject(reason: unknown): void;
}

/** A promise that is made only if someone asks for it, and whose rejection needs no handler. */
export class Outcome {
  isPending = true;
  /** The reason is made late too, since most are never seen. */
  #makeReason: (() => unknown) | undefined = undefined;
  #deferred: PromiseWithResolvers<void> | undefined = undefined;

  get promise(): Promise<void> {
    if (this.#deferred === undefined) {
      this.#deferred = Promise.withResolvers();
      if (!this.isPending) this.#announce();
    }
    return this.#deferred.promise;
  }

  resolve(): void {
    if (!this.isPending) return;
    this.isPending = false;
    this.#announce();
  }

  /** If it had settled, a new promise takes the old one's place. */
  reject(makeReason: () => unknown): void {
    if (!this.isPending) this.renew();
    this.isPending = false;
    this.#makeReason = makeReason;
    this.#announce();
  }

  renew(): void {
    this.isPending = true;
    this.#makeReason = this.#deferred = undefined;
  }

  #announce(): void {
    const deferred = this.#deferred;
    if (deferred === undefined) return;
    if (this.#makeReason === undefined) {
      deferred.resolve();
      return;
    }
    whenSettled(deferred.promise, undefined, ignore);
    deferred.reject(this.#makeReason());
  }
}

/** For a method that returns a promise, and so must not throw. */
export function promising<Value>(body: () => Promise<Value>): Promise<Value> {
  return attempt(body, undefined) as Promise<Value>;
}
