// Readables that are fed by an iterable, or by a stream of the old kind.
import { RawBuffer } from '#buffer/raw';
import { invalidArgType } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { combineErrors, nullValue } from './errors';
import { type AnyStream, isAsyncIterable, isIterable, isThenable } from './kinds';
import { destroyStream, failStream } from './lifecycle';
import { Readable } from './readable';
import type { StreamOptions } from './state';

type AnyIterator = Iterator<unknown> | AsyncIterator<unknown>;

async function closeIterator(iterator: AnyIterator, error: unknown): Promise<void> {
  if (error != null && typeof iterator.throw === 'function') {
    const { value, done } = await iterator.throw(error);
    await value;
    if (done) return;
  }
  if (typeof iterator.return === 'function') await (await iterator.return()).value;
}

export function readableFrom<T extends Readable>(
  Class: new (options: StreamOptions) => T,
  source: unknown,
  options?: StreamOptions,
): T {
  if (typeof source === 'string' || source instanceof RawBuffer) {
    const whole: T = new Class({
      objectMode: true,
      ...options,
      read() {
        whole.push(source);
        whole.push(null);
      },
    });
    return whole;
  }
  if (!isIterable(source)) throw invalidArgType('iterable', ['Iterable'], source);
  const isAsync = isAsyncIterable(source);
  const iterator: AnyIterator = isAsync
    ? source[Symbol.asyncIterator]()
    : (source as Iterable<unknown>)[Symbol.iterator]();
  const stream = new Class({ objectMode: true, highWaterMark: 1, ...options });
  let isPulling = false;

  /** Returns whether the stream has room for more. */
  function offer(value: unknown): boolean {
    if (value === null) throw nullValue();
    isPulling = stream.push(value);
    return isPulling;
  }

  function pullSync(): void {
    try {
      for (;;) {
        const { value, done } = (iterator as Iterator<unknown>).next();
        if (done) stream.push(null);
        else if (isThenable(value)) pullAsync(value);
        else if (offer(value)) continue;
        return;
      }
    } catch (error) {
      stream.destroy(error);
    }
  }

  async function pullAsync(promised?: PromiseLike<unknown>): Promise<void> {
    try {
      if (promised) {
        if (offer(await promised)) pullSync();
        return;
      }
      for (;;) {
        const { value, done } = await iterator.next();
        if (done) stream.push(null);
        if (done || !offer(value)) return;
      }
    } catch (error) {
      stream.destroy(error);
    }
  }

  stream._read = () => {
    if (isPulling) return;
    isPulling = true;
    if (isAsync) pullAsync();
    else pullSync();
  };
  const destroyOwn = stream._destroy;
  stream._destroy = (cause, callback) => {
    destroyOwn.call(stream, cause, (ownError) => {
      const error = ownError || cause;
      closeIterator(iterator, error).then(
        () => nextTick(callback, error),
        (closeError) => nextTick(callback, combineErrors(error, closeError) as Error),
      );
    });
  };
  return stream;
}

export function feedFromLegacy(stream: Readable, source: AnyStream): void {
  let isHeld = false;
  source.on('data', (chunk) => {
    if (stream.push(chunk) || !source.pause) return;
    isHeld = true;
    source.pause();
  });
  source.on('end', () => stream.push(null));
  source.on('error', (error) => failStream(stream, error));
  source.on('close', () => stream.destroy());
  source.on('destroy', () => stream.destroy());
  stream._read = () => {
    if (!isHeld || !source.resume) return;
    isHeld = false;
    source.resume();
  };
  for (const [name, member] of Object.entries(source)) {
    if (typeof member === 'function' && Reflect.get(stream, name) === undefined) {
      Reflect.set(stream, name, member.bind(source));
    }
  }
}

export function wrapLegacy(legacy: unknown, options?: StreamOptions): Readable {
  const source = legacy as AnyStream & { objectMode?: boolean };
  return new Readable({
    objectMode: source.readableObjectMode ?? source.objectMode ?? true,
    ...options,
    destroy(error, callback) {
      destroyStream(source, error);
      callback(error);
    },
  }).wrap(source);
}
