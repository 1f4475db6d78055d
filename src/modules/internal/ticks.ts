// The `process.nextTick` queue, and the order in which it, microtasks and rejections are drained.
import { enqueueMicrotask, reportUncaught, runMicrotasks } from '#binding/realm';
import { checkFunction } from './arguments';
import { currentFrame, setFrame, tracking } from './async_frame';
import { reportRejections } from './rejections';
import { HAS_TICKS, schedule } from './schedule_state';

// A ring in which each tick takes four slots: callback, arguments, async frame and one spare.
const SLOTS = 4;
const RESTING_LENGTH = 256 * SLOTS;
const emptyRing = (length: number): unknown[] => new Array(length).fill(undefined);
/** The watchdog reads this too, to name an endless chain of ticks. */
export const queue = { ring: emptyRing(RESTING_LENGTH), head: 0, tail: 0 };

function grow(): void {
  const { ring, head } = queue;
  const larger = emptyRing(2 * ring.length);
  for (let index = 0; index < ring.length; index++) {
    larger[index] = ring[(head + index) & (ring.length - 1)];
  }
  queue.ring = larger;
  queue.head = 0;
  queue.tail = ring.length;
}

export function nextTick<Args extends unknown[]>(
  callback: (...args: Args) => unknown,
  ...args: Args
): void {
  if (typeof callback !== 'function') checkFunction(callback, 'callback');
  const queued =
    tracking.wrap === undefined ? callback : tracking.wrap('TickObject', callback, {}, true);
  const { ring, tail } = queue;
  ring[tail] = queued;
  if (args.length > 0) ring[tail + 1] = args;
  const frame = currentFrame();
  if (frame !== undefined) ring[tail + 2] = frame;
  queue.tail = (tail + SLOTS) & (ring.length - 1);
  if (queue.tail === queue.head) grow();
  schedule[HAS_TICKS] = 1;
}

function runQueue(): void {
  while (queue.head !== queue.tail) {
    const { ring, head } = queue;
    const callback = ring[head] as AnyFunction;
    const args = ring[head + 1] as unknown[] | undefined;
    const frame = ring[head + 2];
    setFrame(frame);
    ring[head] = undefined;
    if (args !== undefined) ring[head + 1] = undefined;
    if (frame !== undefined) ring[head + 2] = undefined;
    queue.head = (head + SLOTS) & (ring.length - 1);
    if (args === undefined) callback();
    else if (args.length === 1) callback(args[0]);
    else if (args.length === 2) callback(args[0], args[1]);
    else callback(...args);
  }
  setFrame(undefined);
}

/** If a tick throws, the rest stay queued for the next call. */
export function runTicks(): void {
  do {
    runQueue();
    runMicrotasks();
  } while (queue.head !== queue.tail || reportRejections());
  schedule[HAS_TICKS] = 0;
  if (queue.ring.length > 64 * RESTING_LENGTH) {
    queue.ring = emptyRing(RESTING_LENGTH);
    queue.head = queue.tail = 0;
  }
}

/** What happens between two callbacks that share one entry from the loop. */
export function drain(): void {
  setFrame(undefined);
  if (schedule[HAS_TICKS] === 0) runMicrotasks();
  if (schedule[HAS_TICKS] !== 0) runTicks();
}

const RESOLVED = Promise.resolve();
const { then } = Promise.prototype;

export function queueMicrotask(callback: () => unknown): void {
  checkFunction(callback, 'callback');
  const queued = tracking.wrap?.('Microtask', callback, {}, true) ?? callback;
  const run = () => {
    try {
      queued();
    } catch (error) {
      reportUncaught(error, false);
    }
  };
  // A reaction needs no crossing into C++, but a hook would be told of its promise.
  if (queued === callback) then.call(RESOLVED, run);
  else enqueueMicrotask(run);
}
