// Iterating over a ReadableStream, and making one from an iterable.
import { inspectValue, invalidThis, typeError } from '#internal/errors';
import { AsyncIteratorPrototype } from '#internal/intrinsics';
import { exposeInterface, isObject } from '#internal/web_interface';
import { PromisedRead, type ReadResult, readQueued } from './reads';
import { ReadLock, type Source } from './source';
import { isReference, stateError, whenSettled } from './steps';
import { ValueSource } from './value_source';

const NAME = 'ReadableStream AsyncIterator';

/** Calls take effect one after another, each when the one before has settled. */
class Turns {
  readonly lock: ReadLock;
  /** The latest call, if it may not have settled. */
  latest: Promise<unknown> | undefined = undefined;

  constructor(source: Source) {
    this.lock = new ReadLock(source);
  }

  afterLatest(step: () => Promise<ReadResult>): Promise<ReadResult> {
    const take = async (earlier: unknown) => {
      try {
        await earlier;
      } catch {}
      try {
        return await step();
      } finally {
        if (this.latest === turn) this.latest = undefined;
      }
    };
    const turn = take(this.latest);
    this.latest = turn;
    return turn;
  }

  next(): Promise<ReadResult> {
    const { source } = this.lock;
    if (source === undefined) return Promise.resolve({ done: true, value: undefined });
    if (source.hasChunk) return readQueued(source);
    const read = new IteratorRead(this);
    this.latest ??= read.deferred.promise;
    source.read(read);
    return read.deferred.promise;
  }

  finish(value: unknown, cancels: boolean): Promise<ReadResult> {
    const cancelling = cancels ? this.lock.source?.cancel(value) : undefined;
    this.lock.release();
    const result = whenSettled(cancelling, () => ({ done: true, value }));
    this.latest ??= result;
    return result;
  }
}

class IteratorRead extends PromisedRead {
  readonly #turns: Turns;

  constructor(turns: Turns) {
    super();
    this.#turns = turns;
  }

  override onChunk(value: unknown): void {
    if (this.#turns.latest === this.deferred.promise) this.#turns.latest = undefined;
    super.onChunk(value);
  }

  override onClose(): void {
    this.#turns.lock.release();
    super.onClose();
  }

  override onError(reason: unknown): void {
    this.#turns.lock.release();
    super.onError(reason);
  }
}

export class StreamIterator {
  readonly #turns: Turns;
  readonly #cancels: boolean;
  #hasBegun = false;

  constructor(source: Source, preventCancel: boolean) {
    this.#turns = new Turns(source);
    this.#cancels = !preventCancel;
  }

  next(): Promise<ReadResult> {
    if (!isObject(this) || !(#turns in this)) return Promise.reject(invalidThis(NAME));
    const turns = this.#turns;
    if (this.#hasBegun && turns.latest === undefined) return turns.next();
    // As on Node, the first read waits a microtask, in which a new stream starts.
    this.#hasBegun = true;
    return turns.afterLatest(() => turns.next());
  }

  return(value: unknown): Promise<ReadResult> {
    if (!isObject(this) || !(#turns in this)) return Promise.reject(invalidThis(NAME));
    const turns = this.#turns;
    const finish = () => turns.finish(value, this.#cancels);
    return turns.latest ? turns.afterLatest(finish) : finish();
  }
}
exposeInterface(StreamIterator, NAME);
Reflect.deleteProperty(StreamIterator.prototype, 'constructor');
Object.setPrototypeOf(StreamIterator.prototype, AsyncIteratorPrototype);

function stepOf(result: unknown, method: string): IteratorResult<unknown> {
  if (isReference(result)) return result as IteratorResult<unknown>;
  throw stateError(
    `The promise returned by the iterator.${method}() method must fulfill with an object`,
  );
}

/** As with `for await`, the values of a synchronous iterable are awaited. */
export function sourceFromIterable(iterable: unknown): Source {
  const openAsync = Object(iterable)[Symbol.asyncIterator];
  const open = openAsync ?? Object(iterable)[Symbol.iterator];
  if (typeof open !== 'function')
    throw typeError('ERR_ARG_NOT_ITERABLE', `${inspectValue(iterable)} must be iterable`);
  const iterator: Iterator<unknown> = Reflect.apply(open, iterable, []);
  if (!isReference(iterator)) throw stateError('The iterator method must return an object');
  const { next } = iterator;
  const enqueue = (value: unknown) => {
    if (source.canEnqueue) source.enqueue(value);
  };
  const adopt = (result: unknown) => {
    const step = stepOf(result, 'next');
    if (step.done) return source.close();
    const { value } = step;
    return openAsync == null && isReference(value) ? whenSettled(value, enqueue) : enqueue(value);
  };
  const pull = () => {
    const result = Reflect.apply(next, iterator, []);
    return openAsync == null ? adopt(result) : whenSettled(Promise.resolve(result), adopt);
  };
  const cancel = async (reason: unknown) => {
    const finish = iterator.return;
    if (finish != null) stepOf(await Reflect.apply(finish, iterator, [reason]), 'return');
  };
  const source: Source = new ValueSource(
    { self: undefined, pull, cancel },
    { highWaterMark: 0, size: undefined },
  );
  return source.start();
}
