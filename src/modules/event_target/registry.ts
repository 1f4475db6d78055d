// The listeners of one EventTarget, and how an event reaches them.
import { EventEmitter } from '#events/emitter';
import { inspectValue } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { type Event, findEventState } from './event';
import type { EventTarget } from './index';

/** Hooks that a subclass may define. Each gets the type and how many listeners it now has. */
export const kListenerAdded: unique symbol = Symbol('listenerAdded');
export const kListenerRemoved: unique symbol = Symbol('listenerRemoved');
/** A hook that makes the event for a value, given as `(value, type)`. */
export const kCreateEvent: unique symbol = Symbol('createEvent');

export type Callback = AnyFunction | { handleEvent?: AnyFunction };

export interface Entry {
  callback: Callback;
  capture?: boolean;
  once?: boolean;
  passive?: boolean;
  /** It is called with the value itself, as by an EventEmitter. */
  isNodeStyle?: boolean;
  isUnstoppable?: boolean;
  isRemoved?: boolean;
  onRemoved?: () => void;
  previous?: Entry;
  /** A removed entry keeps this, so that a dispatch which has reached it can go on. */
  next?: Entry;
}

interface Listeners {
  first: Entry | undefined;
  last: Entry | undefined;
  count: number;
}

function throwUncaught(error: unknown): void {
  nextTick(() => {
    throw error;
  });
}

function call(target: EventTarget, callback: Callback, argument: unknown): void {
  try {
    const result =
      typeof callback === 'function'
        ? Reflect.apply(callback, target, [argument])
        : callback.handleEvent?.(argument);
    if (typeof result?.then === 'function') result.then(undefined, throwUncaught);
  } catch (error) {
    throwUncaught(error);
  }
}

export class Registry {
  limit = EventEmitter.defaultMaxListeners;
  #hasWarned = false;
  readonly #target: EventTarget;
  readonly #byType = new Map<unknown, Listeners>();

  constructor(target: EventTarget) {
    this.#target = target;
  }

  setLimit(limit: number): void {
    this.limit = limit;
    this.#hasWarned = false;
  }

  types(): string[] {
    return [...this.#byType.keys()] as string[];
  }

  count(type: unknown): number {
    return this.#byType.get(type)?.count ?? 0;
  }

  callbacks(type: unknown): Callback[] {
    const callbacks = [];
    for (let entry = this.#byType.get(type)?.first; entry; entry = entry.next)
      callbacks.push(entry.callback);
    return callbacks;
  }

  find(type: string, callback: unknown, capture: boolean): Entry | undefined {
    let entry = this.#byType.get(type)?.first;
    while (entry && (entry.callback !== callback || !entry.capture === capture)) entry = entry.next;
    return entry;
  }

  /** Returns false if the callback was listening already. */
  add(type: string, entry: Entry): boolean {
    if (this.find(type, entry.callback, entry.capture === true)) return false;
    const list = this.#byType.get(type) ?? { first: entry, last: undefined, count: 0 };
    entry.previous = list.last;
    if (list.last) list.last.next = entry;
    else this.#byType.set(type, list);
    list.last = entry;
    const count = ++list.count;
    if (this.limit > 0 && count > this.limit && !this.#hasWarned) this.#warnOfLeak(type, count);
    this.#target[kListenerAdded]?.(type, count);
    return true;
  }

  remove(type: string, entry: Entry | undefined): void {
    const list = this.#byType.get(type);
    if (!list || !entry || entry.isRemoved) return;
    entry.isRemoved = true;
    const { previous, next } = entry;
    entry.previous = undefined;
    if (previous) previous.next = next;
    else list.first = next;
    if (next) next.previous = previous;
    else list.last = previous;
    if (--list.count === 0) this.#byType.delete(type);
    entry.onRemoved?.();
    this.#target[kListenerRemoved]?.(type, list.count);
  }

  clear(type: string): void {
    for (let entry = this.#byType.get(type)?.first; entry; entry = entry.next)
      this.remove(type, entry);
  }

  /** Without `given`, an event is made only if a listener needs one. Returns whether any listened. */
  dispatch(type: string, value: unknown, given?: Event): boolean {
    const target = this.#target;
    let next = this.#byType.get(type)?.first;
    let event = given;
    let state = event && findEventState(event);
    if (state) state.target = target;
    if (!next) return false;
    // As on Node, a listener added meanwhile is reached too, unless the last one added it.
    while (next) {
      const entry: Entry = next;
      next = entry.next;
      if (entry.isRemoved || (state?.skipsOtherListeners && !entry.isUnstoppable)) continue;
      if (entry.once) this.remove(type, entry);
      if (!event && !entry.isNodeStyle) {
        event = target[kCreateEvent]?.(value, type);
        state = findEventState(event);
      }
      if (state) {
        state.target = target;
        state.isDispatching = true;
        state.inPassiveListener = entry.passive === true;
      }
      call(target, entry.callback, entry.isNodeStyle ? value : event);
    }
    if (state) state.isDispatching = state.inPassiveListener = false;
    return true;
  }

  #warnOfLeak(type: string, count: number): void {
    this.#hasWarned = true;
    const target = this.#target;
    const warning = new Error(
      `Possible EventTarget memory leak detected. ${count} ${type} listeners added to ` +
        `${inspectValue(target, { depth: -1 })}. MaxListeners is ${this.limit}. ` +
        'Use events.setMaxListeners() to increase limit',
    );
    process.emitWarning(
      Object.assign(warning, { name: 'MaxListenersExceededWarning', target, type, count }),
    );
  }
}
