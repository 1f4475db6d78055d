// Timers of one length expire in the order in which they were started, so each length has a linked
// list, and only the lists are kept in a heap. Starting and clearing a timer take constant time.
import * as binding from '#binding/timers';
import { type AsyncFrame, currentFrame, setFrame, tracking } from '#internal/async_frame';
import { drain } from '#internal/ticks';
import { ListHeap } from './list_heap';

interface Link {
  _idlePrev: Link | null;
  _idleNext: Link | null;
}

/** Its rank may be earlier than its first timer's, and is corrected when it comes up. */
class TimersList implements Link {
  _idleNext: Link = this;
  _idlePrev: Link = this;
  expiry: number;
  serial: number;
  readonly msecs: number;

  constructor(msecs: number, expiry: number, serial: number) {
    this.expiry = expiry;
    this.serial = serial;
    this.msecs = msecs;
  }
}

const kSerial = Symbol('serial');
const kRefed = Symbol('refed');
const kFrame = Symbol('frame');
const FEWEST_LISTS_TO_SWEEP = 4096;

const byLength = new Map<number, TimersList>();
const byId = new Map<string, Timeout>();
const heap = new ListHeap<TimersList>();
const state = { held: 0, serial: 0, sweepAt: FEWEST_LISTS_TO_SWEEP, running: false };
const ids = new WeakMap<Timeout, number>();

function countHeld(change: 1 | -1): void {
  state.held += change;
  if (state.held === (change > 0 ? 1 : 0)) binding.hold(change > 0);
}

function unlink(timer: Link): void {
  const { _idlePrev: before, _idleNext: after } = timer;
  if (before === null || after === null) return;
  before._idleNext = after;
  after._idlePrev = before;
  timer._idlePrev = timer._idleNext = null;
}

/** An emptied list stays until it expires, as it is usually wanted again. This bounds their number. */
function sweepEmptyLists(): void {
  for (const list of heap.items.splice(0)) {
    if (list._idleNext === list) byLength.delete(list.msecs);
    else heap.add(list);
  }
  state.sweepAt = Math.max(FEWEST_LISTS_TO_SWEEP, 2 * byLength.size);
}

function openList(msecs: number, start: number): TimersList {
  if (byLength.size >= state.sweepAt && !state.running) sweepEmptyLists();
  const list = new TimersList(msecs, start + msecs, state.serial);
  byLength.set(msecs, list);
  heap.add(list);
  if (heap.items[0] === list) binding.wakeAt(list.expiry);
  return list;
}

function link(timer: Timeout, start: number): void {
  const msecs = Math.trunc(timer._idleTimeout);
  timer._idleStart = start;
  timer[kSerial] = ++state.serial;
  const list = byLength.get(msecs) ?? openList(msecs, start);
  const last = list._idlePrev;
  timer._idlePrev = last;
  timer._idleNext = list;
  last._idleNext = list._idlePrev = timer;
}

function retire(timer: Timeout): void {
  timer._destroyed = true;
  if (timer[kRefed]) countHeld(-1);
  if (byId.size > 0) byId.delete(String(ids.get(timer)));
}

export class Timeout implements Link {
  declare _idleTimeout: number;
  declare _idlePrev: Link | null;
  declare _idleNext: Link | null;
  declare _idleStart: number;
  declare _onTimeout: AnyFunction | null;
  declare _timerArgs: unknown[] | undefined;
  declare _repeat: number | null;
  declare _destroyed: boolean;
  declare [kRefed]: boolean;
  declare [kSerial]: number;
  declare [kFrame]: AsyncFrame;

  /** Starts at once. `delay` is from 1 to 2 ** 31 - 1 milliseconds. */
  constructor(
    callback: AnyFunction,
    delay: number,
    args: unknown[] | undefined,
    repeats: boolean,
    refed: boolean,
  ) {
    this._idleTimeout = delay;
    this._idlePrev = null;
    this._idleNext = null;
    this._idleStart = 0;
    this._onTimeout = callback;
    this._timerArgs = args;
    this._repeat = repeats ? delay : null;
    this._destroyed = false;
    this[kRefed] = refed;
    this[kSerial] = 0;
    this[kFrame] = currentFrame();
    if (refed) countHeld(1);
    link(this, binding.now());
    if (tracking.wrap) this._onTimeout = tracking.wrap('Timeout', callback, this, !repeats);
  }

  refresh(): this {
    if (!(this._idleTimeout >= 0)) return this;
    if (this._destroyed) {
      this._destroyed = false;
      this[kFrame] = currentFrame();
      if (this[kRefed]) countHeld(1);
    }
    unlink(this);
    link(this, binding.now());
    return this;
  }

  ref(): this {
    if (!this[kRefed] && !this._destroyed) countHeld(1);
    this[kRefed] = true;
    return this;
  }

  unref(): this {
    if (this[kRefed] && !this._destroyed) countHeld(-1);
    this[kRefed] = false;
    return this;
  }

  hasRef(): boolean {
    return this[kRefed];
  }

  close(): this {
    cancel(this);
    return this;
  }

  [Symbol.dispose](): void {
    cancel(this);
  }

  [Symbol.toPrimitive](): number {
    const id = ids.get(this) ?? ++state.serial;
    ids.set(this, id);
    if (!this._destroyed) byId.set(String(id), this);
    return id;
  }

  [Symbol.for('nodejs.util.inspect.custom')](
    _: number,
    options: object,
    inspect: AnyFunction,
  ): string {
    return inspect(this, { ...options, depth: 0, customInspect: false });
  }
}

export function cancel(timer: Timeout): void {
  tracking.cancel?.(timer._onTimeout);
  timer._onTimeout = null;
  timer._idleTimeout = -1;
  if (timer._destroyed) return;
  unlink(timer);
  retire(timer);
}

export const timerWithId = (id: string | number): Timeout | undefined => byId.get(String(id));
export const heldTimers = (): number => state.held;

function fire(timer: Timeout): void {
  unlink(timer);
  const start = timer._repeat ? binding.now() : 0;
  setFrame(timer[kFrame]);
  try {
    const args = timer._timerArgs;
    if (args === undefined) timer._onTimeout?.();
    else timer._onTimeout?.(...args);
  } finally {
    if (timer._repeat && timer._idleTimeout !== -1 && timer._onTimeout) {
      unlink(timer);
      timer._idleTimeout = timer._repeat;
      link(timer, start || binding.now());
    } else if (timer._idleNext === null && !timer._destroyed) {
      retire(timer);
    }
  }
}

/** Gives the first list the rank of its first timer, or drops it if it is empty. */
function rerank(list: TimersList): void {
  const first = list._idleNext as Timeout | TimersList;
  if (first instanceof TimersList) {
    byLength.delete(list.msecs);
    heap.removeFirst();
  } else {
    list.expiry = first._idleStart + list.msecs;
    list.serial = first[kSerial];
    heap.replaceFirst(list);
  }
}

/** The timers phase. After a throw the loop calls it again, and it goes on where it was. */
export function runTimers(now: number): void {
  let hasRun = false;
  state.running = true;
  for (let list = heap.items[0]; list !== undefined && list.expiry <= now; list = heap.items[0]) {
    const isRanked =
      list._idleNext !== list && (list._idleNext as Timeout)[kSerial] === list.serial;
    while (isRanked && list._idleNext !== list) {
      const timer = list._idleNext as Timeout;
      if (timer._idleStart + list.msecs > now) break;
      if (hasRun) drain();
      // What was drained may have cleared or restarted it.
      hasRun = list._idleNext === timer && timer._idleStart + list.msecs <= now;
      if (hasRun) fire(timer);
    }
    rerank(list);
  }
  state.running = false;
  if (heap.items.length > 0) binding.wakeAt(heap.items[0].expiry);
}
