import { checkObject } from '#internal/arguments';
import { combineErrors } from './errors';
import { finished } from './finished';
import { Gate } from './gate';
import { type AnyStream, isThenable } from './kinds';
import { destroyStream } from './lifecycle';
import { Readable } from './readable';

async function* chunksOf(
  stream: Readable,
  destroyOnReturn: boolean,
  onYield: () => void,
): AsyncGenerator<unknown> {
  const news = new Gate();
  // Undefined while the stream is open, and null after a clean end.
  let outcome: unknown;
  stream.on('readable', news.open);
  const stopWatching = finished(stream, { writable: false }, (error: unknown) => {
    outcome = error ? combineErrors(outcome, error) : null;
    news.open();
  });
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) {
        onYield();
        yield chunk;
      } else if (outcome) throw outcome;
      else if (outcome === null) return;
      else await news.wait();
    }
  } catch (error) {
    outcome = combineErrors(outcome, error);
    throw outcome;
  } finally {
    const mayDestroy = outcome === undefined || stream._readableState.autoDestroy;

    if ((outcome || destroyOnReturn) && mayDestroy) {
      destroyStream(stream as AnyStream, null);
    } else {
      stream.off('readable', news.open);
      stopWatching();
    }
  }
}

/** Hands out a waiting chunk directly, and leaves all else to the generator, which is slower. */
class ChunkIterator {
  readonly stream: Readable;
  readonly #generator: AsyncGenerator<unknown>;
  /** Requests to the generator that have not led to a chunk. At zero it rests after a `yield`. */
  #unanswered = 0;
  #hasStarted = false;

  constructor(stream: Readable, destroyOnReturn: boolean) {
    this.stream = stream;
    this.#generator = chunksOf(stream, destroyOnReturn, () => {
      this.#hasStarted = true;
      this.#unanswered--;
    });
  }

  next(): Promise<IteratorResult<unknown>> {
    const { stream } = this;
    if (this.#hasStarted && this.#unanswered === 0 && !stream.destroyed) {
      try {
        const value = stream.read();
        if (isThenable(value)) return this.#settle(value);
        if (value !== null) return Promise.resolve({ value, done: false });
      } catch (error) {
        return this.throw(error);
      }
    }
    this.#unanswered++;
    return this.#generator.next();
  }

  #settle(chunk: PromiseLike<unknown>): Promise<IteratorResult<unknown>> {
    return Promise.resolve(chunk).then(
      (value) => ({ value, done: false }),
      (error) => this.throw(error),
    );
  }

  return(value?: unknown): Promise<IteratorResult<unknown>> {
    this.#unanswered++;
    return this.#generator.return(value);
  }

  throw(error: unknown): Promise<IteratorResult<unknown>> {
    this.#unanswered++;
    return this.#generator.throw(error);
  }
}
// For `Symbol.asyncIterator` and `Symbol.asyncDispose`.
Object.setPrototypeOf(ChunkIterator.prototype, Object.getPrototypeOf(chunksOf.prototype));

export function iterate(
  source: Readable,
  options?: { destroyOnReturn?: boolean },
): AsyncGenerator<unknown> {
  if (options !== undefined) checkObject(options, 'options');
  const stream =
    typeof source.read === 'function' ? source : Readable.wrap(source, { objectMode: true });
  return new ChunkIterator(
    stream,
    options?.destroyOnReturn !== false,
  ) as unknown as AsyncGenerator<unknown>;
}
