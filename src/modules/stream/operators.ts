// The iterator helpers of a Readable. Each takes the stream first; those that give a new stream
// return its source.
import { AbortController, AbortSignal } from '#abort/index';
import { addAbortListener } from '#events/abort_listener';
import {
  type AbortSignalLike,
  checkAbortSignal,
  checkFunction,
  checkInteger,
  checkObject,
} from '#internal/arguments';
import { abortedBy, missingArgs, outOfRange } from '#internal/errors';
import { addAbortSignal } from './abort';
import { whenFinished } from './finished';
import { Gate } from './gate';
import { isThenable } from './kinds';
import type { Readable } from './readable';
import { ignore } from './state';

interface Options {
  signal?: AbortSignalLike;
  concurrency?: number;
  highWaterMark?: number;
}
type Source = AsyncIterable<unknown>;
type Given = Options | null | undefined;

/** What a mapping function returns for a chunk that gives no output. */
const SKIP = Symbol('skip');

function signalOf(options: Given): AbortSignalLike | undefined {
  if (options == null) return undefined;
  checkObject(options, 'options');
  if (options.signal != null) checkAbortSignal(options.signal, 'options.signal');
  return options.signal ?? undefined;
}

function throwIfAborted(signal: AbortSignalLike | undefined): void {
  if (signal?.aborted) throw abortedBy(signal);
}

async function* mapInOrder(
  source: Source,
  fn: AnyFunction,
  outer: AbortSignalLike | undefined,
  concurrency: number,
  capacity: number,
): Source {
  const signal = AbortSignal.any(outer ? [outer] : []);
  const context = { signal };
  const results: unknown[] = [];
  const hasResult = new Gate();
  const hasRoom = new Gate();
  let running = 0;
  let isStopped = false;
  let isExhausted = false;
  const isFull = () => !isStopped && (running >= concurrency || results.length >= capacity);
  const onSettled = () => {
    running--;
    if (!isFull()) hasRoom.open();
  };
  const onRejected = () => {
    isStopped = true;
    onSettled();
  };

  async function feed(): Promise<void> {
    try {
      for await (const chunk of source) {
        if (isStopped) return;
        throwIfAborted(signal);
        let result: Promise<unknown>;
        try {
          result = Promise.resolve(fn(chunk, context));
        } catch (error) {
          result = Promise.reject(error);
        }
        running++;
        result.then(onSettled, onRejected);
        results.push(result);
        hasResult.open();
        if (isFull()) await hasRoom.wait();
      }
    } catch (error) {
      const failure = Promise.reject(error);
      failure.catch(ignore);
      results.push(failure);
    } finally {
      isExhausted = true;
      hasResult.open();
    }
  }

  feed();
  try {
    while (results.length > 0 || !isExhausted) {
      if (results.length === 0) {
        await hasResult.wait();
        continue;
      }
      const value = await results[0];
      throwIfAborted(signal);
      if (value !== SKIP) yield value;
      results.shift();
      if (!isFull()) hasRoom.open();
    }
  } finally {
    isStopped = true;
    hasRoom.open();
  }
}

export function map(source: Source, fn: unknown, options?: Given): Source {
  checkFunction(fn, 'fn');
  const signal = signalOf(options);
  const concurrency = Math.floor(options?.concurrency ?? 1);
  const spare = Math.floor(options?.highWaterMark ?? concurrency - 1);
  checkInteger(concurrency, 'options.concurrency', 1);
  checkInteger(spare, 'options.highWaterMark', 0);
  return mapInOrder(source, fn, signal, concurrency, concurrency + spare);
}

/** Maps each chunk to what `choose` makes of it and of the answer of `fn`. */
function mapByAnswer(
  source: Source,
  fn: unknown,
  options: Given,
  choose: (answer: unknown, chunk: unknown) => unknown,
): Source {
  checkFunction(fn, 'fn');
  const decide = (chunk: unknown, context: unknown) => {
    const answer = fn(chunk, context);
    if (!isThenable(answer)) return choose(answer, chunk);
    return answer.then((settled) => choose(settled, chunk));
  };
  return map(source, decide, options);
}

export function filter(source: Source, fn: unknown, options?: Given): Source {
  return mapByAnswer(source, fn, options, (passes, chunk) => (passes ? chunk : SKIP));
}

export function flatMap(source: Source, fn: unknown, options?: Given): Source {
  const groups = map(source, fn, options);
  return (async function* () {
    for await (const group of groups) yield* group as Source;
  })();
}

function countFrom(value: unknown): number {
  const count = Number(value) || 0;
  if (count < 0) throw outOfRange('number', '>= 0', count);
  return count;
}

export function drop(source: Source, number: unknown, options?: Given): Source {
  const signal = signalOf(options);
  let left = countFrom(number);
  return (async function* () {
    throwIfAborted(signal);
    for await (const chunk of source) {
      throwIfAborted(signal);
      if (left-- <= 0) yield chunk;
    }
  })();
}

export function take(source: Source, number: unknown, options?: Given): Source {
  const signal = signalOf(options);
  let left = countFrom(number);
  return (async function* () {
    throwIfAborted(signal);
    for await (const chunk of source) {
      throwIfAborted(signal);
      if (left-- > 0) yield chunk;
      if (left <= 0) return;
    }
  })();
}

export function compose(source: Readable, next: unknown, options?: Given): Readable {
  const signal = signalOf(options);
  const composed = require('#stream/compose').compose(source, next);
  return signal ? addAbortSignal(signal, composed) : composed;
}

export async function find(source: Source, fn: unknown, options?: Given): Promise<unknown> {
  for await (const chunk of filter(source, fn, options)) return chunk;
  return undefined;
}

export async function some(source: Source, fn: unknown, options?: Given): Promise<boolean> {
  for await (const _ of filter(source, fn, options)) return true;
  return false;
}

export async function every(source: Source, fn: unknown, options?: Given): Promise<boolean> {
  const failures = mapByAnswer(source, fn, options, (passes) => (passes ? SKIP : true));
  for await (const _ of failures) return false;
  return true;
}

export async function forEach(source: Source, fn: unknown, options?: Given): Promise<void> {
  for await (const _ of mapByAnswer(source, fn, options, () => SKIP));
}

export async function reduce(
  source: Readable,
  reducer: unknown,
  ...rest: unknown[]
): Promise<unknown> {
  checkFunction(reducer, 'reducer');
  const outer = signalOf(rest[1] as Given);
  if (outer?.aborted) {
    await whenFinished(source.once('error', ignore).destroy(abortedBy(outer)));
    throw abortedBy(outer);
  }
  const controller = new AbortController();
  const link = outer && addAbortListener(outer, () => controller.abort());
  let [total] = rest;
  let hasTotal = rest.length > 0;
  try {
    for await (const chunk of source) {
      throwIfAborted(outer);
      total = hasTotal ? await reducer(total, chunk, { signal: controller.signal }) : chunk;
      hasTotal = true;
    }
  } finally {
    link?.[Symbol.dispose]();
    controller.abort();
  }
  if (hasTotal) return total;
  const message = 'Reduce of an empty stream requires an initial value';
  throw Object.assign(missingArgs('reduce'), { message });
}

export async function toArray(source: Source, options?: Given): Promise<unknown[]> {
  const signal = signalOf(options);
  const chunks = [];
  for await (const chunk of source) {
    throwIfAborted(signal);
    chunks.push(chunk);
  }
  return chunks;
}
