// Tracks rejected promises that have no handler, until the tick queue is empty.
import { type AsyncFrame, currentFrame, runInFrame } from './async_frame';
import { HAS_TICKS, schedule } from './schedule_state';

export interface Rejection {
  promise: Promise<unknown>;
  reason: unknown;
  frame: AsyncFrame;
}

const waiting = new Map<Promise<unknown>, Rejection>();
const reportedIds = new WeakMap<Promise<unknown>, number>();
const handledLate: Array<[Promise<unknown>, number]> = [];
let lastId = 0;

export function onRejectionEvent(
  promise: Promise<unknown>,
  isUnhandled: boolean,
  reason: unknown,
): void {
  if (isUnhandled) {
    waiting.set(promise, { promise, reason, frame: currentFrame() });
  } else {
    const id = reportedIds.get(promise);
    if (waiting.delete(promise) || id === undefined) return;
    reportedIds.delete(promise);
    handledLate.push([promise, id]);
  }
  schedule[HAS_TICKS] = 1;
}

/** Returns whether there were any, in which case listeners may have queued more work. */
export function reportRejections(): boolean {
  if (waiting.size === 0 && handledLate.length === 0) return false;
  const policy = require('#process/rejection_policy');
  for (const [promise, id] of handledLate.splice(0)) policy.onHandledLate(promise, id);
  for (const rejection of [...waiting.values()]) {
    if (!waiting.delete(rejection.promise)) continue;
    reportedIds.set(rejection.promise, ++lastId);
    runInFrame(rejection.frame, policy.onUnhandled, undefined, [rejection, lastId]);
  }
  return true;
}
