// `createHook`. Nothing is tracked until a hook is enabled; from then on promises are followed, and
// each callback is wrapped as it is handed to a tick, a timer or a native call.
import { wrapCallbacks } from '#binding/hooks';
import { checkBoolean } from '#internal/arguments';
import { tracking } from '#internal/async_frame';
import { invalidArgValue, typeError } from '#internal/errors';
import { promiseHooks } from '#v8/promise_hooks';
import {
  destroy,
  destroyWhenCollected,
  emit,
  type Hook,
  type Identity,
  identify,
  enter,
  leave,
  reportDestroyed,
  ROOT,
  scope,
} from './scope';

const promises = new WeakMap<object, Identity>();
const undestroyed = new WeakMap<AnyFunction, Identity>();
const outerScopes: Identity[] = [];
let stopPromiseHooks: (() => void) | undefined;

let finishFailed: (() => void) | undefined;

function leaveFailed(): void {
  const finish = finishFailed;
  finishFailed = undefined;
  finish?.();
}

function runAsPromise(promise: object, action: () => void): void {
  const outer = scope.current;
  scope.current = promises.get(promise) ?? outer;
  try {
    action();
  } finally {
    scope.current = outer;
  }
}

Object.assign(tracking, { leaveFailed, reportDestroyed, runAsPromise });

function wrap(
  type: string,
  callback: AnyFunction,
  resource: object = {},
  runsOnce = false,
): AnyFunction {
  const identity = identify(type, resource);
  if (!runsOnce) destroyWhenCollected(identity);
  function tracked(this: unknown, ...args: unknown[]): unknown {
    leaveFailed();
    const isOutermost = scope.current === ROOT;
    const outer = enter(identity);
    const finish = () => {
      leave(identity, outer);
      if (runsOnce) cancel(tracked);
    };
    let hasReturned = false;
    try {
      const result = Reflect.apply(callback, this, args);
      hasReturned = true;
      return result;
    } finally {
      // No `catch`: throwing again would move the place that an uncaught error reports.
      if (hasReturned || !isOutermost) finish();
      else finishFailed = finish;
    }
  }
  if (scope.hooks.length > 0) undestroyed.set(tracked, identity);
  return tracked;
}

const wrapNative = (callback: AnyFunction): AnyFunction =>
  undestroyed.has(callback) ? callback : wrap('CALLBACK', callback);

function cancel(callback: AnyFunction | null): void {
  const identity = callback && undestroyed.get(callback);
  if (identity && undestroyed.delete(callback)) destroy(identity);
}

export function untracked(action: () => void): void {
  const { wrap: current } = tracking;
  tracking.wrap = undefined;
  action();
  tracking.wrap = current;
}

/** A promise that is older than the hooks gets its id when it is first seen, with no `init`. */
const identityOf = (promise: object): Identity =>
  promises.getOrInsertComputed(promise, () => ({
    id: ++scope.lastId,
    trigger: 0,
    resource: promise,
  }));

const followPromises = () =>
  promiseHooks.createHook({
    init(promise: object, parent: object | undefined) {
      const identity = identify('PROMISE', promise, parent && identityOf(parent).id);
      promises.set(promise, identity);
      destroyWhenCollected(identity);
    },
    before(promise: object) {
      const identity = identityOf(promise);
      outerScopes.push(scope.current);
      scope.current = identity;
      emit('before', identity.id);
    },
    after(promise: object) {
      const identity = identityOf(promise);
      emit('after', identity.id);
      // Its reaction may have enabled the hooks, and then was never entered.
      if (identity === scope.current) scope.current = outerScopes.pop() ?? scope.current;
    },
    settled(promise: object) {
      emit('promiseResolve', identityOf(promise).id);
    },
  });

const tracksPromises = (hook: Hook): boolean => hook.trackPromises !== false;

function setHooks(hooks: Hook[]): void {
  scope.hooks = hooks;
  const isOn = hooks.length > 0 || scope.isAskedFor;
  tracking.wrap = isOn ? wrap : undefined;
  tracking.cancel = isOn ? cancel : undefined;
  wrapCallbacks(isOn ? wrapNative : undefined);
  if (hooks.some(tracksPromises)) stopPromiseHooks ??= followPromises();
  // Not at once: a promise whose reaction is running must still be seen to its end.
  else if (stopPromiseHooks) require('#internal/ticks').nextTick(stopIfUnused);
}

export function identifyCallbacks(): void {
  scope.isAskedFor = true;
  setHooks(scope.hooks);
}

function stopIfUnused(): void {
  if (scope.hooks.some(tracksPromises)) return;
  stopPromiseHooks?.();
  stopPromiseHooks = undefined;
}

class AsyncHook {
  readonly #hook: Hook = {};

  constructor(callbacks: Hook) {
    for (const name of ['init', 'before', 'after', 'destroy', 'promiseResolve'] as const) {
      const callback = callbacks[name];
      if (callback === undefined) continue;
      if (typeof callback !== 'function')
        throw typeError('ERR_ASYNC_CALLBACK', `hook.${name} must be a function`);
      this.#hook[name] = callback.bind(this);
    }
    const { trackPromises = true } = callbacks;
    checkBoolean(trackPromises, 'trackPromises');
    if (!trackPromises && this.#hook.promiseResolve) {
      throw invalidArgValue(
        'trackPromises',
        false,
        'must not be false when promiseResolve is enabled',
      );
    }
    this.#hook.trackPromises = trackPromises;
  }

  enable(): this {
    if (!scope.hooks.includes(this.#hook)) setHooks([...scope.hooks, this.#hook]);
    return this;
  }

  disable(): this {
    if (scope.hooks.includes(this.#hook))
      setHooks(scope.hooks.filter((hook) => hook !== this.#hook));
    return this;
  }
}

export const createHook = (callbacks: Hook): AsyncHook => new AsyncHook(callbacks);
