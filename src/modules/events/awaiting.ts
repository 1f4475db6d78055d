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
import { AsyncIteratorPrototype } from '#internal/intrinsics';
import { Queue } from '#internal/queue';

type Source = Partial<EventEmitter & AbortSignalLike & { pause(): unknown; resume(): unknown }>;

function checkSource(source: Source, signal: AbortSignalLike | undefined): void {
  checkAbortSignal(signal, 'options.signal');
  if (signal?.aborted) throw abortedBy(signal);
  if (typeof source?.on !== 'function' && typeof source?.addEventListener !== 'function') {
    throw invalidArgType('emitter', 'EventEmitter', source);
  }
}

/** An object that only looks like an emitter may give `on` and `once` different meanings. */
function listen(source: Source, name: EventName, listener: AnyFunction, how: 'on' | 'once'): void {
  if (typeof source.on === 'function') (source as EventEmitter)[how](name, listener);
  else source.addEventListener?.(name as string, listener);
}

function unlisten(source: Source, name: EventName, listener: AnyFunction): void {
  if (typeof source.on === 'function') source.removeListener?.(name, listener);
  else source.removeEventListener?.(name as string, listener);
}

/**
 * Listens for an event, and calls `fail` for an abort or for an emitter's 'error'. Returns what
 * removes the listeners.
 */
function subscribe(
  source: Source,
  name: EventName,
  listener: AnyFunction,
  signal: AbortSignalLike | undefined,
  fail: AnyFunction,
  how: 'on' | 'once' = 'on',
): () => void {
  const watchesErrors = name !== 'error' && typeof source.on === 'function';
  listen(source, name, listener, how);
  if (watchesErrors) listen(source, 'error', fail, how);
  const abortListener = signal && addAbortListener(signal, () => fail(abortedBy(signal)));
  return () => {
    if (watchesErrors) unlisten(source, 'error', fail);
    unlisten(source, name, listener);
    abortListener?.[Symbol.dispose]();
  };
}

export function once(
  emitter: object,
  name: EventName,
  options: { signal?: AbortSignalLike } = {},
): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    checkObject(options, 'options');
    checkSource(emitter, options.signal);
    const onEvent = (...args: unknown[]) => {
      unsubscribe();
      resolve(args);
    };
    const onFailure = (error: unknown) => {
      unsubscribe();
      reject(error);
    };
    const unsubscribe = subscribe(emitter, name, onEvent, options.signal, onFailure, 'once');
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

/** `toValue` makes the iterator's value from an event's arguments. */
export function iterateEvents<T>(
  emitter: object,
  name: EventName,
  options: OnOptions,
  toValue: (args: unknown[]) => T,
): AsyncIterableIterator<T> {
  checkObject(options, 'options');
  checkSource(emitter, options.signal);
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
    unsubscribe();
    for (const closing of options.close ?? []) unlisten(emitter, closing, close);
    isClosed = true;
    const end = { value: undefined, done: true } as const;
    while (readers.size > 0) readers.shift().resolve(end);
    return Promise.resolve(end);
  };
  const fail = (error: unknown) => {
    if (readers.size > 0) readers.shift().reject(error);
    else failure = { error };
    close();
  };
  const onEvent = (...args: unknown[]) => {
    if (readers.size > 0) return readers.shift().resolve({ value: toValue(args), done: false });
    values.push(toValue(args));
    if (isPaused || values.size <= high) return;
    isPaused = true;
    (emitter as Source).pause?.();
  };
  const unsubscribe = subscribe(emitter, name, onEvent, options.signal, fail);
  for (const closing of options.close ?? []) listen(emitter, closing, close, 'on');

  const iterator = {
    next(): Promise<IteratorResult<T>> {
      if (values.size > 0) {
        const value = values.shift();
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
