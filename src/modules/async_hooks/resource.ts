import { checkFunction, checkString } from '#internal/arguments';
import { type AsyncFrame, currentFrame, setFrame } from '#internal/async_frame';
import { rangeError, typeError } from '#internal/errors';
import {
  destroy,
  destroyWhenCollected,
  type Identity,
  enter,
  identify,
  leave,
  scope,
} from './scope';

const kFrame = Symbol('frame');
const kIdentity = Symbol('identity');

export interface AsyncResourceOptions {
  triggerAsyncId?: number;
  requireManualDestroy?: boolean;
}

export class AsyncResource {
  declare [kFrame]: AsyncFrame;
  declare [kIdentity]: Identity;

  constructor(type: string, options?: number | AsyncResourceOptions) {
    checkString(type, 'type');
    const given = typeof options === 'number' ? options : options?.triggerAsyncId;
    const trigger = given === undefined ? scope.current.id : given;
    if (!Number.isSafeInteger(trigger) || trigger < -1) {
      throw rangeError('ERR_INVALID_ASYNC_ID', `Invalid triggerAsyncId value: ${trigger}`);
    }
    if (type === '' && scope.hooks.some((hook) => hook.init))
      throw typeError('ERR_ASYNC_TYPE', 'Invalid name for async "type": ');
    this[kFrame] = currentFrame();
    this[kIdentity] = identify(type, this, trigger);
    if (scope.hooks.length > 0 && !(options as AsyncResourceOptions)?.requireManualDestroy)
      destroyWhenCollected(this[kIdentity]);
  }

  static bind<Callback extends AnyFunction>(
    callback: Callback,
    type?: string,
    receiver?: unknown,
  ): Callback {
    return new AsyncResource(type || callback?.name || 'bound-anonymous-fn').bind(
      callback,
      receiver,
    );
  }

  runInAsyncScope<Result>(
    callback: (...args: never[]) => Result,
    receiver?: unknown,
    ...args: unknown[]
  ): Result {
    const outer = currentFrame();
    setFrame(this[kFrame]);
    const outerIdentity = enter(this[kIdentity]);
    try {
      return Reflect.apply(callback, receiver, args);
    } finally {
      leave(this[kIdentity], outerIdentity);
      setFrame(outer);
    }
  }

  bind<Callback extends AnyFunction>(callback: Callback, receiver?: unknown): Callback {
    checkFunction(callback, 'fn');
    const resource = this;
    function bound(this: unknown, ...args: unknown[]): unknown {
      return resource.runInAsyncScope(callback, receiver === undefined ? this : receiver, ...args);
    }
    return Object.defineProperty(bound, 'length', { value: callback.length }) as Callback;
  }

  emitDestroy(): this {
    destroy(this[kIdentity]);
    return this;
  }

  asyncId(): number {
    return this[kIdentity].id;
  }

  triggerAsyncId(): number {
    return this[kIdentity].trigger;
  }
}
