// `events.once` and `events.on`: events as a promise and as an async iterator.
import {
  type AbortSignalLike,
  checkAbortSignal,
  checkInteger,
  checkObject,
} from '#internal/arguments';
import { abortedBy, invalidArgType } from '#internal/errors';
import { addAbortListener } from './abort_listener';
import type { EventEmitter, EventName } from './emitter';

type Source = Partial<EventEmitter & AbortSignalLike & { pause(): unknown; resume(): unknown }>;

/** Listeners on an EventEmitter or an EventTarget, which are removed together. */
class Subscriptions {
  readonly #source: Source;
  readonly #removers: Array<() => void> = [];

  constructor(source: Source, signal: AbortSignalLike | undefined) {
    checkAbortSignal(signal, 'options.signal');
    if (signal?.aborted) throw abortedBy(signal);
    if (typeof source?.on !== 'function' && typeof source?.addEventListener !== 'function') {
      throw invalidArgType('emitter', 'EventEmitter', source);
    }
    this.#source = source;
  }

  add(name: EventName, listener: AnyFunction, once = false): void {
    const source = this.#source as Required<Source>;
    if (typeof source.on === 'function') {
      source[once ? 'once' : 'on'](name, listener);
      this.#removers.push(() => source.removeListener(name, listener));
    } else {
      source.addEventListener(name as string, listener, { once });
      this.#removers.push(() => source.removeEventListener(name as string, listener));
    }
  }

  /** Calls `fail` for an emitter's 'error', unless that is the awaited event, and for an abort. */
  addFailures(
    name: EventName,
    signal: AbortSignalLike | undefined,
    fail: AnyFunction,
    once = false,
  ): void {
    if (name !== 'error' && typeof this.#source.on === 'function') this.add('error', fail, once);
    if (!signal) return;
    this.#removers.push(addAbortListener(signal, () => fail(abortedBy(signal)))[Symbol.dispose]);
  }

  clear(): void {
    for (const remove of this.#removers.splice(0)) remove();
  }
}

export function once(
  emitter: object,
  name: EventName,
  options: { signal?: AbortSignalLike } = {},
): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    checkObject(options, 'options');
    const subscriptions = new Subscriptions(emitter, options.signal);
    const onEvent = (...args: unknown[]) => {
      subscriptions.clear();
      resolve(args);
    };
    const onFailure = (error: unknown) => {
      subscriptions.clear();
      reject(error);
    };
    subscriptions.add(name, onEvent, true);
    subscriptions.addFailures(name, options.signal, onFailure, true);
  });
}

export interface OnOptions {
  signal?: AbortSignalLike;
  close?: EventName[];
  highWaterMark?: number;
  lowWaterMark?: number;
  highWatermark?: number;
  lowWatermark?: number;
}

/** First in, first out, at a constant cost for each item. */
class Queue<T> {
  #incoming: T[] = [];
  #outgoing: T[] = [];

  get size(): number {
    return this.#incoming.length + this.#outgoing.length;
  }

  push(item: T): void {
    this.#incoming.push(item);
  }

  shift(): T | undefined {
    if (this.#outgoing.length === 0) {
      [this.#incoming, this.#outgoing] = [this.#outgoing, this.#incoming.reverse()];
    }
    return this.#outgoing.pop();
  }
}

const AsyncIteratorPrototype = Object.getPrototypeOf(
  Object.getPrototypeOf(async function* () {}).prototype,
);

/** `toValue` makes the iterator's value from an event's arguments. */
export function iterateEvents<T>(
  emitter: object,
  name: EventName,
  options: OnOptions,
  toValue: (args: unknown[]) => T,
): AsyncIterableIterator<T> {
  checkObject(options, 'options');
  const subscriptions = new Subscriptions(emitter, options.signal);
  const high = options.highWaterMark ?? options.highWatermark ?? Number.MAX_SAFE_INTEGER;
  const low = options.lowWaterMark ?? options.lowWatermark ?? 1;
  checkInteger(high, 'options.highWaterMark', 1);
  checkInteger(low, 'options.lowWaterMark', 1);
  const values = new Queue<T>();
  const readers = new Queue<PromiseWithResolvers<IteratorResult<T>>>();
  let failure: { error: unknown } | undefined;
  let isPaused = false;
  let isClosed = false;

  const close = (): Promise<IteratorResult<T>> => {
    subscriptions.clear();
    isClosed = true;
    const end = { value: undefined, done: true } as const;
    while (readers.size > 0) readers.shift()?.resolve(end);
    return Promise.resolve(end);
  };
  const fail = (error: unknown) => {
    if (readers.size > 0) readers.shift()?.reject(error);
    else failure = { error };
    close();
  };
  subscriptions.add(name, (...args) => {
    if (readers.size > 0) return readers.shift()?.resolve({ value: toValue(args), done: false });
    values.push(toValue(args));
    if (isPaused || values.size <= high) return;
    isPaused = true;
    (emitter as Source).pause?.();
  });
  subscriptions.addFailures(name, options.signal, fail);
  for (const closing of options.close ?? []) subscriptions.add(closing, close);

  const iterator = {
    next(): Promise<IteratorResult<T>> {
      if (values.size > 0) {
        const value = values.shift() as T;
        if (isPaused && values.size < low) {
          isPaused = false;
          if (!isClosed) (emitter as Source).resume?.();
        }
        return Promise.resolve({ value, done: false });
      }
      if (failure) {
        const { error } = failure;
        failure = undefined;
        return Promise.reject(error);
      }
      if (isClosed) return close();
      const reader = Promise.withResolvers<IteratorResult<T>>();
      readers.push(reader);
      return reader.promise;
    },
    return: close,
    throw(error: unknown) {
      if (!(error instanceof Error))
        throw invalidArgType('EventEmitter.AsyncIterator', 'Error', error);
      fail(error);
    },
    [Symbol.for('nodejs.watermarkData')]: {
      get size() {
        return values.size;
      },
      low,
      high,
      get isPaused() {
        return isPaused;
      },
    },
  };
  return Object.setPrototypeOf(iterator, AsyncIteratorPrototype);
}

export function on(
  emitter: object,
  name: EventName,
  options: OnOptions = {},
): AsyncIterableIterator<unknown[]> {
  return iterateEvents(emitter, name, options, (args) => args);
}
