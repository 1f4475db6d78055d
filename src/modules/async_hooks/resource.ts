import { checkFunction, checkString } from '#internal/arguments';
import { type AsyncFrame, currentFrame, setFrame } from '#internal/async_frame';
import { rangeError } from '#internal/errors';

const kFrame = Symbol('frame');
const kId = Symbol('asyncId');
const kTriggerId = Symbol('triggerAsyncId');

// Only an AsyncResource has an id of its own. All other code runs as the root.
const ROOT_ID = 1;
const rootResource = {};
const scope: { lastId: number; resource: AsyncResource | undefined } = {
  lastId: ROOT_ID,
  resource: undefined,
};

export const executionAsyncId = (): number => scope.resource?.[kId] ?? ROOT_ID;
export const triggerAsyncId = (): number => scope.resource?.[kTriggerId] ?? 0;
export const executionAsyncResource = (): object => scope.resource ?? rootResource;

export interface AsyncResourceOptions {
  triggerAsyncId?: number;
  requireManualDestroy?: boolean;
}

export class AsyncResource {
  declare [kFrame]: AsyncFrame;
  declare [kId]: number;
  declare [kTriggerId]: number;

  constructor(type: string, options?: number | AsyncResourceOptions) {
    checkString(type, 'type');
    const given = typeof options === 'number' ? options : options?.triggerAsyncId;
    const trigger = given === undefined ? executionAsyncId() : given;
    if (!Number.isSafeInteger(trigger) || trigger < -1) {
      throw rangeError('ERR_INVALID_ASYNC_ID', `Invalid triggerAsyncId value: ${trigger}`);
    }
    this[kFrame] = currentFrame();
    this[kId] = ++scope.lastId;
    this[kTriggerId] = trigger;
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
    const outerFrame = currentFrame();
    const outerResource = scope.resource;
    setFrame(this[kFrame]);
    scope.resource = this;
    try {
      return Reflect.apply(callback, receiver, args);
    } finally {
      scope.resource = outerResource;
      setFrame(outerFrame);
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

  /** With no hooks to tell, there is nothing to do. */
  emitDestroy(): this {
    return this;
  }

  asyncId(): number {
    return this[kId];
  }

  triggerAsyncId(): number {
    return this[kTriggerId];
  }
}
