import { type AbortSignalLike, checkAbortSignal, checkFunction } from '#internal/arguments';
import { invalidArgType } from '#internal/errors';
import { queueMicrotask } from '#internal/ticks';

/** A listener option: the listener runs even after `stopImmediatePropagation`. */
export const kUnstoppable: unique symbol = Symbol('unstoppable');

export function addAbortListener(signal: AbortSignalLike, listener: AnyFunction): Disposable {
  if (signal === undefined) throw invalidArgType('signal', 'AbortSignal', signal);
  checkAbortSignal(signal, 'signal');
  checkFunction(listener, 'listener');
  if (signal.aborted) queueMicrotask(() => listener());
  else signal.addEventListener('abort', listener, { once: true, [kUnstoppable]: true });
  return { [Symbol.dispose]: () => signal.removeEventListener('abort', listener) };
}
