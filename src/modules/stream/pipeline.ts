// `pipeline`: joins streams, iterables and functions, and tears them all down if one fails.
import { addAbortListener } from '#events/abort_listener';
import { type AbortSignalLike, checkAbortSignal, checkFunction } from '#internal/arguments';
import {
  abortedBy,
  type CodedError,
  invalidArgType,
  invalidReturnValue,
  missingArgs,
  plainError,
} from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { Duplex } from './duplex';
import { combineErrors, prematureClose, streamDestroyed } from './errors';
import { finished } from './finished';
import { Gate } from './gate';
import {
  type AnyStream,
  hasReadableFinished,
  isAsyncIterable,
  isIterable,
  isNodeReadable,
  isNodeStream,
  isReadable,
  isThenable,
  isWebReadable,
  isWebStream,
  isWebTransform,
} from './kinds';
import { destroyStream } from './lifecycle';
import { Readable } from './readable';
import { ignore } from './state';
import { PassThrough } from './transform';

export interface PipelineOptions {
  signal?: AbortSignalLike;
  end?: boolean;
}

export interface WebWriter {
  ready: Promise<void>;
  write(chunk: unknown): Promise<void>;
  close(): Promise<void>;
  abort(reason: unknown): Promise<void>;
}

export interface WebPair {
  readable: AsyncIterable<unknown>;
  writable: { getWriter(): WebWriter };
}

const SOURCES = ['Readable', 'Iterable', 'AsyncIterable', 'ReadableStream', 'TransformStream'];
const isPremature = (error: unknown) => (error as CodedError).code === 'ERR_STREAM_PREMATURE_CLOSE';
const outputOf = (stage: unknown) => (isWebTransform(stage) ? (stage as WebPair).readable : stage);

function iterableOf(source: unknown): AsyncIterable<unknown> {
  if (isIterable(source)) return source;
  if (isNodeReadable(source)) return Readable.prototype[Symbol.asyncIterator].call(source);
  throw invalidArgType('val', SOURCES, source);
}

async function copyToNode(source: AsyncIterable<unknown>, target: AnyStream, ends: boolean) {
  let failure: unknown;
  const news = new Gate();
  const onProgress = (error?: unknown) => {
    failure ||= error;
    news.open();
  };
  const progress = async () => {
    if (!failure) await news.wait();
    if (failure) throw failure;
  };
  target.on('drain', onProgress);
  const stopWatching = finished(target, { readable: false }, onProgress);
  try {
    if (target.writableNeedDrain) await progress();
    for await (const chunk of source) if (!target.write(chunk)) await progress();
    if (!ends) return;
    target.end();
    await progress();
  } catch (error) {
    throw combineErrors(failure, error);
  } finally {
    stopWatching();
    target.off('drain', onProgress);
  }
}

async function copyToWeb(source: AsyncIterable<unknown>, target: unknown, ends: boolean) {
  const sink = (
    isWebTransform(target) ? (target as WebPair).writable : target
  ) as WebPair['writable'];
  const writer = sink.getWriter();
  try {
    for await (const chunk of source) {
      await writer.ready;
      writer.write(chunk).catch(ignore);
    }
    await writer.ready;
    if (ends) await writer.close();
  } catch (error) {
    await writer.abort(error);
    throw error;
  }
}

class Run {
  /** Tasks that must end before the callback is called. */
  #open = 0;
  #error: unknown;
  #value: unknown;
  #destroyers: Array<(error: unknown) => void> = [];
  /** Listeners on the last stream, which the caller may go on reading. */
  #leftovers: Array<() => void> = [];
  #controller: { signal: AbortSignalLike; abort(): void } | undefined;
  #abortListener: Disposable | undefined;
  #isStopped = false;
  readonly #callback: AnyFunction;

  constructor(callback: AnyFunction, signal: AbortSignalLike | undefined) {
    this.#callback = callback;
    if (signal) this.#abortListener = addAbortListener(signal, () => this.#fail(abortedBy(signal)));
  }

  #fail(error: unknown): void {
    const known = this.#error as Error | undefined;
    if (error && (!known || isPremature(known) || known.name === 'AbortError')) {
      this.#error = error;
    }
    if (this.#error) this.#stop();
  }

  #stop(): void {
    this.#isStopped = true;
    for (const destroy of this.#destroyers.splice(0)) destroy(this.#error);
    this.#abortListener?.[Symbol.dispose]();
    this.#controller?.abort();
  }

  /** Counts one more task, and returns what ends it. */
  #task(): (error?: unknown) => void {
    this.#open++;
    return (error) => {
      const isLast = --this.#open === 0;
      this.#fail(error);
      if (!isLast) return;
      this.#stop();
      if (!this.#error) for (const remove of this.#leftovers) remove();
      nextTick(this.#callback, this.#error, this.#value);
    };
  }

  #await(work: Promise<unknown>): void {
    const done = this.#task();
    work.then(() => done(), done);
  }

  #signal(): AbortSignalLike {
    this.#controller ??= new (require('#abort/index').AbortController)();
    if (this.#isStopped) this.#controller.abort();
    return this.#controller.signal;
  }

  /** Makes a stream's failure everyone's, and everyone's failure the stream's. */
  guard(stream: AnyStream, reads: boolean, writes: boolean, ends: boolean): void {
    const keep = (remove: () => void) =>
      !reads && isReadable(stream) && this.#leftovers.push(remove);
    if (ends) {
      let isDone = false;
      const note = (error?: unknown) => {
        isDone = !error;
      };
      stream.on('close', () => note());
      keep(finished(stream, { readable: reads, writable: writes }, note));
      this.#destroyers.push(
        (error) => isDone || destroyStream(stream, error || streamDestroyed('pipe')),
      );
    }
    const onError = (error: Error) => {
      if (error && error.name !== 'AbortError' && !isPremature(error)) this.#fail(error);
    };
    stream.on('error', onError);
    keep(() => stream.removeListener('error', onError));
  }

  start(first: unknown): unknown {
    if (typeof first !== 'function') {
      const isSource = isIterable(first) || isNodeReadable(first) || isWebTransform(first);
      return isSource ? first : Duplex.from(first);
    }
    const source = first({ signal: this.#signal() });
    if (isIterable(source)) return source;
    throw invalidReturnValue('Iterable, AsyncIterable or Stream', 'source', source);
  }

  through(source: unknown, transform: AnyFunction): unknown {
    return transform(iterableOf(outputOf(source)), { signal: this.#signal() });
  }

  /** Gives the result of a last function the form of a stream. */
  collect(result: unknown, ends: boolean): AnyStream {
    const output = new PassThrough({ objectMode: true });
    if (isThenable(result)) {
      const done = this.#task();
      const onValue = (value: unknown) => {
        this.#value = value;
        if (value != null) output.write(value);
        if (ends) output.end();
        done();
      };
      result.then(onValue, (error) => {
        output.destroy(error);
        done(error);
      });
    } else if (isAsyncIterable(result) || isWebTransform(result)) {
      this.#await(copyToNode(outputOf(result) as AsyncIterable<unknown>, output, ends));
    } else {
      throw invalidReturnValue('AsyncIterable or Promise', 'destination', result);
    }
    output.on('error', ignore); // The callback gets it.
    this.#leftovers.push(() => output.off('error', ignore));
    this.#destroyers.push((error) => error && output.destroy(error));
    return output;
  }

  #pipe(source: AnyStream, target: AnyStream, ends: boolean, isLast: boolean): void {
    const sourceDone = this.#task();
    // A target that is left open has nothing to wait for, once the source has ended or failed.
    const targetDone = ends ? this.#task() : (error: unknown) => this.#fail(error);
    let hasEnded = false;
    target.on('close', () => hasEnded || this.#fail(prematureClose()));
    source.pipe(target, { end: false });
    const endTarget = () => {
      hasEnded = true;
      if (ends) target.end();
    };
    if (hasReadableFinished(source)) nextTick(endTarget);
    else source.once('end', endTarget);
    finished(source, { readable: true, writable: false }, (error: unknown) => {
      const state = source._readableState;
      // A source that closed after its last chunk may still have some of them buffered.
      if (error && isPremature(error) && state?.ended && !state.errored && !state.errorEmitted) {
        source.once('end', sourceDone).once('error', sourceDone);
      } else {
        sourceDone(error);
      }
    });
    const remove = finished(target, { readable: false, writable: true }, (error: unknown) => {
      if (ends || (error && !hasEnded)) targetDone(error);
    });
    if (isLast && (!ends || isReadable(target))) this.#leftovers.push(remove);
  }

  connect(from: unknown, target: unknown, ends: boolean, isLast: boolean): void {
    if (!isNodeStream(target)) {
      this.#await(copyToWeb(iterableOf(outputOf(from)), target, ends));
    } else if (isNodeReadable(from)) {
      this.#pipe(from as AnyStream, target, ends, isLast);
    } else {
      this.#await(copyToNode(iterableOf(outputOf(from)), target, ends));
    }
  }
}

export function runPipeline(
  given: unknown[],
  callback: AnyFunction,
  options?: PipelineOptions,
): unknown {
  const stages = given.length === 1 && Array.isArray(given[0]) ? given[0] : given;
  if (stages.length < 2) throw missingArgs('streams');
  checkAbortSignal(options?.signal, 'options.signal');
  const run = new Run(callback, options?.signal);
  let current: unknown;
  for (const [index, stage] of stages.entries()) {
    const isLast = index === stages.length - 1;
    const ends = !isLast || options?.end !== false;
    if (isNodeStream(stage)) {
      const next = stages[index + 1];
      if (next?.closed === true || next?.destroyed) {
        throw plainError(
          'ERR_STREAM_UNABLE_TO_PIPE',
          'Cannot pipe to a closed or destroyed stream',
        );
      }
      run.guard(stage, !isLast, index > 0, ends);
    }
    if (index === 0) {
      current = run.start(stage);
    } else if (typeof stage === 'function') {
      current = run.through(current, stage);
      if (isLast) current = run.collect(current, ends);
      else if (!isAsyncIterable(current)) {
        throw invalidReturnValue('AsyncIterable', `transform[${index - 1}]`, current);
      }
    } else if (isNodeStream(stage) || (isWebStream(stage) && !isWebReadable(stage))) {
      run.connect(current, stage, ends, isLast);
      current = stage;
    } else {
      current = Duplex.from(stage);
    }
  }
  return current;
}

export function pipeline(...stages: unknown[]): unknown {
  const callback = stages.pop();
  checkFunction(callback, 'streams[stream.length - 1]');
  return runPipeline(stages, callback);
}
