// `pipeTo`: moves chunks from a source to a sink, and carries the end of either over to the other.
import { addAbortListener } from '#events/abort_listener';
import type { AbortSignalLike } from '#internal/arguments';
import { type Sink, WriteLock } from './sink';
import { type Consumer, ReadLock, type Source } from './source';
import { ignore, later, stateError, type Waiter, whenSettled } from './steps';

export interface PipeOptions {
  readonly preventAbort: boolean;
  readonly preventCancel: boolean;
  readonly preventClose: boolean;
  readonly signal: AbortSignalLike | undefined;
}

type Failure = { readonly reason: unknown } | undefined;

/** It is the consumer of its own reads and the waiter of its own writes, so it makes no promises. */
class Pipe implements Consumer, Waiter {
  readonly done = Promise.withResolvers<void>();
  readonly #source: Source;
  readonly #sink: Sink;
  readonly #options: PipeOptions;
  readonly #readLock: ReadLock;
  readonly #writeLock: WriteLock;
  #abortListener: Disposable | undefined = undefined;
  #isReading = false;
  #held: unknown = undefined;
  /** Chunks that have been read, and whose writes have not settled. */
  #unsettled = 0;
  #isStopping = false;
  #whenSettled: (() => void) | undefined = undefined;

  constructor(source: Source, sink: Sink, options: PipeOptions) {
    this.#source = source;
    this.#sink = sink;
    this.#options = options;
    this.#readLock = new ReadLock(source);
    this.#writeLock = new WriteLock(sink);
    source.isDisturbed = true;
  }

  start(): void {
    const { signal } = this.#options;
    const source = this.#source;
    const sink = this.#sink;
    if (signal?.aborted) {
      this.#onAbort(signal.reason);
      return;
    }
    if (signal) this.#abortListener = addAbortListener(signal, () => this.#onAbort(signal.reason));
    // When several hold from the start, the first decides.
    if (source.state === 'errored') this.#onSourceError(source.storedError);
    else if (sink.state === 'errored') this.#onSinkError(sink.storedError);
    else if (source.state === 'closed') this.#onSourceClose();
    else if (sink.isClosing) this.#onSinkError(stateError('Destination WritableStream is closed'));
    whenSettled(
      this.#readLock.closed.promise,
      () => this.#onSourceClose(),
      (reason) => this.#onSourceError(reason),
    );
    whenSettled(this.#writeLock.closed.promise, ignore, (reason) => this.#onSinkError(reason));
    this.#writeLock.onRoom = this.#advance;
    later(this.#advance);
  }

  onChunk(chunk: unknown): void {
    this.#unsettled++;
    this.#held = chunk;
    // A script's `enqueue` must not run the sink's `write`.
    later(this.#writeHeld);
  }

  onClose(): void {}

  onError(): void {}

  resolve(): void {
    if (--this.#unsettled === 0 && this.#whenSettled !== undefined) later(this.#whenSettled);
  }

  reject(): void {
    this.resolve();
  }

  readonly #advance = (): void => {
    const source = this.#source;
    const sink = this.#sink;
    while (!this.#isReading && !this.#isStopping && sink.isOpen && sink.hasRoom) {
      if (source.hasChunk) {
        this.#unsettled++;
        this.#write(source.take());
      } else {
        this.#isReading = true;
        source.read(this);
      }
    }
  };

  readonly #writeHeld = (): void => {
    const chunk = this.#held;
    this.#held = undefined;
    this.#isReading = false;
    this.#write(chunk);
    this.#advance();
  };

  #write(chunk: unknown): void {
    if (this.#writeLock.sink === undefined) this.resolve();
    else this.#sink.write(chunk, this);
  }

  #onAbort(reason: unknown): void {
    const { preventAbort, preventCancel } = this.#options;
    this.#stop({ reason }, () =>
      Promise.all([
        !preventAbort && this.#sink.state === 'writable' && this.#sink.abort(reason),
        !preventCancel && this.#source.state === 'readable' && this.#source.cancel(reason),
      ]),
    );
  }

  #onSourceError(reason: unknown): void {
    this.#stop({ reason }, () => this.#options.preventAbort || this.#sink.abort(reason));
  }

  #onSinkError(reason: unknown): void {
    this.#stop({ reason }, () => this.#options.preventCancel || this.#source.cancel(reason));
  }

  #onSourceClose(): void {
    const sink = this.#sink;
    this.#stop(undefined, () => {
      if (this.#options.preventClose || sink.isClosing) return undefined;
      return sink.state === 'errored' ? Promise.reject(sink.storedError) : sink.close();
    });
  }

  /** Lets what was read be written, does `lastAct`, and ends with its failure or else `failure`. */
  #stop(failure: Failure, lastAct: () => unknown): void {
    if (this.#isStopping) return;
    this.#isStopping = true;
    const act = () => {
      if (this.#unsettled > 0 && this.#whenSettled !== undefined) return;
      this.#whenSettled = undefined;
      whenSettled(
        lastAct(),
        () => this.#finish(failure),
        (reason) => this.#finish({ reason }),
      );
    };
    if (!this.#sink.isOpen) {
      act();
      return;
    }
    this.#whenSettled = act;
    if (this.#unsettled === 0) later(act);
  }

  #finish(failure: Failure): void {
    this.#writeLock.release();
    this.#readLock.release();
    this.#abortListener?.[Symbol.dispose]();
    if (failure) this.done.reject(failure.reason);
    else this.done.resolve();
  }
}

/** Neither may be locked. */
export function pipe(source: Source, sink: Sink, options: PipeOptions): Promise<void> {
  const piping = new Pipe(source, sink, options);
  piping.start();
  return piping.done.promise;
}
