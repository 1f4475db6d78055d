// The check phase. An immediate queued during it waits for the next turn.
import { type AsyncFrame, currentFrame, setFrame, tracking } from '#internal/async_frame';
import { BATCH_UNFINISHED, HELD_IMMEDIATES, IMMEDIATES, schedule } from '#internal/schedule_state';
import { drain } from '#internal/ticks';

const kRefed = Symbol('refed');
const kFrame = Symbol('frame');

const queue: { first: Immediate | null; last: Immediate | null; batch: Immediate | null } = {
  first: null,
  last: null,
  batch: null,
};

export class Immediate {
  declare _idleNext: Immediate | null;
  declare _onImmediate: AnyFunction | null | undefined;
  declare _argv: unknown[] | undefined;
  declare _destroyed: boolean;
  declare [kRefed]: boolean;
  declare [kFrame]: AsyncFrame;

  constructor(callback: AnyFunction, args: unknown[] | undefined) {
    this._idleNext = null;
    this._onImmediate = callback;
    this._argv = args;
    this._destroyed = false;
    this[kRefed] = true;
    this[kFrame] = currentFrame();
    if (queue.last === null) queue.first = this;
    else queue.last._idleNext = this;
    queue.last = this;
    schedule[IMMEDIATES] = 1;
    schedule[HELD_IMMEDIATES]++;
    if (tracking.wrap) this._onImmediate = tracking.wrap('Immediate', callback, this, true);
  }

  ref(): this {
    if (!this[kRefed] && !this._destroyed) {
      this[kRefed] = true;
      schedule[HELD_IMMEDIATES]++;
    }
    return this;
  }

  unref(): this {
    if (this[kRefed]) schedule[HELD_IMMEDIATES]--;
    this[kRefed] = false;
    return this;
  }

  hasRef(): boolean {
    return this[kRefed];
  }

  [Symbol.dispose](): void {
    clearImmediate(this);
  }
}

/** A cleared immediate stays in its queue, and is skipped. */
export function clearImmediate(immediate: unknown): void {
  if (!(immediate instanceof Immediate) || immediate._destroyed) return;
  retire(immediate);
  tracking.cancel?.(immediate._onImmediate ?? null);
  immediate._onImmediate = null;
}

function retire(immediate: Immediate): void {
  immediate._destroyed = true;
  if (immediate[kRefed]) schedule[HELD_IMMEDIATES]--;
  immediate[kRefed] = false;
}

/**
 * After a throw the loop calls it again, until it returns. If the last of a batch threw, that call
 * takes the next batch within the same phase, as in Node.
 */
export function runImmediates(): void {
  schedule[BATCH_UNFINISHED] = 1;
  if (queue.batch === null) {
    queue.batch = queue.first;
    queue.first = queue.last = null;
    schedule[IMMEDIATES] = 0;
  }
  let hasRun = false;
  for (let immediate = queue.batch; immediate !== null; immediate = queue.batch) {
    if (hasRun && !immediate._destroyed) drain();
    queue.batch = immediate._idleNext;
    immediate._idleNext = null;
    if (immediate._destroyed) continue;
    hasRun = true;
    retire(immediate);
    setFrame(immediate[kFrame]);
    const args = immediate._argv;
    if (args === undefined) immediate._onImmediate?.();
    else immediate._onImmediate?.(...args);
    immediate._onImmediate = undefined;
  }
  schedule[BATCH_UNFINISHED] = 0;
}
