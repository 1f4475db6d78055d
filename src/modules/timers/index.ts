import { checkFunction } from '#internal/arguments';
import { defineLazy } from '#internal/lazy';
import { clearImmediate, Immediate } from './immediates';
import { cancel, Timeout, timerWithId } from './lists';

export const LONGEST_DELAY = 2 ** 31 - 1;
const warned = new Set<string>();

function warnOfDelay(delay: number): void {
  const warn = (type: string, problem: string) =>
    process.emitWarning(`${delay} ${problem}.\nTimeout duration was set to 1.`, type);
  const warnOnce = (type: string, problem: string) => {
    if (!warned.has(type)) warn(type, problem);
    warned.add(type);
  };
  if (delay > 1) warn('TimeoutOverflowWarning', 'does not fit into a 32-bit signed integer');
  else if (delay < 0) warnOnce('TimeoutNegativeWarning', 'is a negative number');
  else if (Number.isNaN(delay)) warnOnce('TimeoutNaNWarning', 'is not a number');
}

function usableDelay(given: unknown): number {
  const delay = given === undefined ? 1 : (given as number) * 1;
  if (delay >= 1 && delay <= LONGEST_DELAY) return delay;
  warnOfDelay(delay);
  return 1;
}

export function setTimeout(callback: AnyFunction, delay?: unknown, ...args: unknown[]): Timeout {
  checkFunction(callback, 'callback');
  return new Timeout(callback, usableDelay(delay), args.length > 0 ? args : undefined, false, true);
}

export function setInterval(callback: AnyFunction, delay?: unknown, ...args: unknown[]): Timeout {
  checkFunction(callback, 'callback');
  return new Timeout(callback, usableDelay(delay), args.length > 0 ? args : undefined, true, true);
}

/** For built-ins: a timeout that does not keep the loop alive. */
export function setUnrefTimeout(callback: AnyFunction, delay: number, ...args: unknown[]): Timeout {
  return new Timeout(
    callback,
    usableDelay(delay),
    args.length > 0 ? args : undefined,
    false,
    false,
  );
}

export function setImmediate(callback: AnyFunction, ...args: unknown[]): Immediate {
  checkFunction(callback, 'callback');
  return new Immediate(callback, args.length > 0 ? args : undefined);
}

export function clearTimeout(timer: unknown): void {
  const found = typeof timer === 'number' || typeof timer === 'string' ? timerWithId(timer) : timer;
  if (found instanceof Timeout) cancel(found);
}

export function clearInterval(timer: unknown): void {
  clearTimeout(timer);
}

for (const [schedule, name] of [
  [setTimeout, 'setTimeout'],
  [setImmediate, 'setImmediate'],
] as const) {
  Object.defineProperty(schedule, Symbol.for('nodejs.util.promisify.custom'), {
    enumerable: true,
    get: () => require('#timers/promises').default[name],
  });
}

export { clearImmediate, Immediate, Timeout };

const timers = {
  setTimeout,
  clearTimeout,
  setImmediate,
  clearImmediate,
  setInterval,
  clearInterval,
};
defineLazy(timers, 'promises', () => require('#timers/promises').default);
export default timers;
