// The async context: an immutable value that V8 carries along promises, and that ticks, timers and
// native callbacks capture when they are made. Only async_hooks looks inside it.
import {
  getContinuationPreservedEmbedderData,
  setContinuationPreservedEmbedderData,
} from '#binding/extras';

export type AsyncFrame = unknown;

export const currentFrame: () => AsyncFrame = getContinuationPreservedEmbedderData;
export const setFrame: (frame: AsyncFrame) => void = setContinuationPreservedEmbedderData;

export function runInFrame<Result>(
  frame: AsyncFrame,
  callback: (...args: never[]) => Result,
  receiver: unknown,
  args: ArrayLike<unknown>,
): Result {
  const outer = currentFrame();
  setFrame(frame);
  try {
    return Reflect.apply(callback, receiver, args);
  } finally {
    setFrame(outer);
  }
}

/** Set while an async hook is enabled: what to queue in place of a script's callback. */
export const tracking: {
  wrap:
    | ((type: string, callback: AnyFunction, resource?: object, runsOnce?: boolean) => AnyFunction)
    | undefined;
  /** Is told of a wrapped callback that will now never run. */
  cancel?: (callback: AnyFunction | null) => void;
  /** Leaves the scope of a callback that threw. That stays entered while its error is handled. */
  leaveFailed?: () => void;
  /** Tells the hooks now of what has been destroyed. */
  reportDestroyed?: () => void;
  /** Runs `action` with the ids that a promise was given. */
  runAsPromise?: (promise: object, action: () => void) => void;
} = { wrap: undefined, cancel: undefined };

/** Tells enabled hooks of a resource, and then returns what runs an action as that resource. */
export function announce(type: string, resource: object): AnyFunction | undefined {
  return tracking.wrap?.(type, (action: () => void) => action(), resource);
}

/** Gives a native job's callback the type that hooks know it by. */
export const asRequest = <Callback extends AnyFunction>(type: string, callback: Callback) =>
  (tracking.wrap?.(type, callback, {}, true) ?? callback) as Callback;
