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
        ? callback.call(target, argument)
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
  /** A list is only ever appended to or replaced, so a dispatch under way is not disturbed. */
  readonly #byType = new Map<unknown, Entry[]>();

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
    return this.#byType.get(type)?.length ?? 0;
  }

  callbacks(type: unknown): Callback[] {
    return this.#byType.get(type)?.map((entry) => entry.callback) ?? [];
  }

  find(type: string, callback: unknown, capture: boolean): Entry | undefined {
    return this.#byType
      .get(type)
      ?.find((entry) => entry.callback === callback && !entry.capture === !capture);
  }

  /** Returns false if the callback was listening already. */
  add(type: string, entry: Entry): boolean {
    if (this.find(type, entry.callback, entry.capture === true)) return false;
    const entries = this.#byType.get(type) ?? [];
    const count = entries.push(entry);
    if (count === 1) this.#byType.set(type, entries);
    if (this.limit > 0 && count > this.limit && !this.#hasWarned) this.#warnOfLeak(type, count);
    this.#target[kListenerAdded]?.(type, count);
    return true;
  }

  remove(type: string, entry: Entry | undefined): void {
    if (!entry || entry.isRemoved) return;
    entry.isRemoved = true;
    const rest = this.#byType.get(type)?.filter((other) => other !== entry) ?? [];
    if (rest.length === 0) this.#byType.delete(type);
    else this.#byType.set(type, rest);
    entry.onRemoved?.();
    this.#target[kListenerRemoved]?.(type, rest.length);
  }

  clear(type: string): void {
    for (const entry of this.#byType.get(type) ?? []) this.remove(type, entry);
  }

  /** Without `given`, an event is made only if a listener needs one. Returns whether any listened. */
  dispatch(type: string, value: unknown, given?: Event): boolean {
    const target = this.#target;
    const entries = this.#byType.get(type);
    let event = given;
    let state = event && findEventState(event);
    if (state) state.target = target;
    if (!entries) return false;
    for (let index = 0, count = entries.length; index < count; index++) {
      const entry = entries[index];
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
