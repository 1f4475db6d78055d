// The state behind a WritableStream: what the Streams Standard keeps in the stream and in its
// controller.
import { Queue } from '#internal/queue';
import type { AbortController } from '#abort/index';
import { checkedSize, type Sizer, type Strategy } from './arguments';
import { Side } from './side';
import { attempt, Outcome, stateError, type Waiter, whenAdopted, whenSettled } from './steps';

/** The callbacks of an underlying sink, and their `this`. */
export interface Destination {
  readonly self?: unknown;
  readonly write?: AnyFunction | undefined;
  readonly close?: AnyFunction | undefined;
  readonly abort?: AnyFunction | undefined;
}

const NO_DESTINATION: Destination = {};

/** The sole right to write. `sink` is undefined once it is given up. */
export class WriteLock {
  sink: Sink | undefined;
  readonly ready = new Outcome();
  readonly closed = new Outcome();
  /** Called after each write that leaves room for another. It may write at once. */
  onRoom: (() => void) | undefined = undefined;

  constructor(sink: Sink) {
    if (sink.lock !== undefined) throw stateError('WritableStream is locked');
    sink.lock = this;
    this.sink = sink;
    if (sink.hasFailed) this.ready.reject(() => sink.storedError);
    else if (sink.isClosing || sink.hasRoom) this.ready.resolve();
    sink.tell(this.closed);
  }

  release(): void {
    if (this.sink === undefined) return;
    this.sink.lock = undefined;
    this.sink = undefined;
    let error: Error | undefined;
    const released = () => {
      error ??= stateError('Writer has been released');
      return error;
    };
    this.ready.reject(released);
    this.closed.reject(released);
  }
}

interface Abort {
  readonly done: PromiseWithResolvers<void>;
  readonly reason: unknown;
  /** The stream was failing already, so the destination is not told. */
  readonly isLate: boolean;
}

export class Sink extends Side {
  /** While `erroring`, a call of the destination is still running. */
  state: 'writable' | 'erroring' | 'closed' | 'errored' = 'writable';
  lock: WriteLock | undefined = undefined;
  #destination: Destination;
  #sizer: Sizer | undefined;
  readonly #highWaterMark: number;
  /** Each write takes three places: its chunk, size and waiter. */
  readonly #queue = new Queue<unknown>();
  /** The write in flight counts too. */
  #queuedSize = 0;
  #isStarted = false;
  #writing: Waiter | undefined = undefined;
  #writingSize = 0;
  #closing: Waiter | undefined = undefined;
  #isCloseInFlight = false;
  #abort: Abort | undefined = undefined;
  #abortion: { reason: unknown } | undefined = undefined;
  #aborter: AbortController | undefined = undefined;

  constructor(destination: Destination, { highWaterMark, size }: Strategy) {
    super();
    this.#destination = destination;
    this.#highWaterMark = highWaterMark;
    this.#sizer = size;
  }

  /** Nothing is written until `returned`, the result of the destination's `start`, has settled. */
  start(returned: unknown): void {
    const onStarted = () => {
      this.#isStarted = true;
      this.#advance();
    };
    whenAdopted(returned, onStarted, (reason) => {
      this.#isStarted = true;
      this.#onRejected(reason);
    });
  }

  get hasRoom(): boolean {
    return this.#highWaterMark > this.#queuedSize;
  }

  get hasFailed(): boolean {
    return this.state === 'erroring' || this.state === 'errored';
  }

  /** It is closed, or has been asked to close. */
  get isClosing(): boolean {
    return this.#closing !== undefined || this.state === 'closed';
  }

  get isOpen(): boolean {
    return this.state === 'writable' && this.#closing === undefined;
  }

  get desiredSize(): number | null {
    if (this.state === 'writable') return this.#highWaterMark - this.#queuedSize;
    return this.state === 'closed' ? 0 : null;
  }

  get signal(): object {
    if (this.#aborter === undefined) {
      this.#aborter = new (require('#abort/index').AbortController)();
      if (this.#abortion) this.#aborter.abort(this.#abortion.reason);
    }
    return this.#aborter.signal;
  }

  /** Only while locked. */
  write(chunk: unknown, waiter: Waiter): void {
    const lock = this.lock as WriteLock;
    const size = this.#sizer === undefined ? 1 : this.#sizeOf(chunk, this.#sizer);
    if (lock.sink === undefined) {
      waiter.reject(stateError('Mismatched WritableStreams'));
    } else if (!this.isOpen) {
      const isClosed = this.isClosing && this.state !== 'errored';
      waiter.reject(isClosed ? stateError('WritableStream is closed') : this.storedError);
    } else {
      this.#queuedSize += size;
      if (!this.hasRoom && !lock.ready.isPending) lock.ready.renew();
      if (this.#isStarted && this.#writing === undefined && this.#queue.size === 0) {
        this.#begin(chunk, size, waiter);
        return;
      }
      this.#queue.push(chunk);
      this.#queue.push(size);
      this.#queue.push(waiter);
    }
  }

  /** Only while not `isClosing`. */
  close(): Promise<void> {
    const done = Promise.withResolvers<void>();
    this.#closing = done;
    if (this.state === 'writable') this.lock?.ready.resolve();
    this.#advance();
    return done.promise;
  }

  abort(reason: unknown): Promise<void> {
    if (!this.#isOver()) {
      this.#abortion ??= { reason };
      this.#aborter?.abort(reason);
    }
    // The signal's listeners may have ended it.
    if (this.#isOver()) return Promise.resolve();
    if (this.#abort !== undefined) return this.#abort.done.promise;
    const done = Promise.withResolvers<void>();
    this.#abort = { done, reason, isLate: this.state === 'erroring' };
    if (this.state === 'writable') this.#startErroring(reason);
    return done.promise;
  }

  fail(reason: unknown): void {
    if (this.state !== 'writable') return;
    this.#forgetDestination();
    this.#startErroring(reason);
  }

  /** Gives one chunk to the destination. `settleWrite` must follow. */
  protected deliver(chunk: unknown): void {
    const { self, write } = this.#destination;
    this.settleWrite(attempt(write, self, chunk, this.controller));
  }

  protected settleWrite(returned: unknown): void {
    whenSettled(returned, this.#onWritten, this.#onWriteFailed);
  }

  readonly #onWritten = (): void => {
    this.#writing?.resolve();
    this.#writing = undefined;
    // Rounding can take the sum below zero.
    this.#queuedSize = Math.max(0, this.#queuedSize - this.#writingSize);
    if (this.isOpen && this.hasRoom) this.lock?.ready.resolve();
    this.#advance();
    if (this.hasRoom) this.lock?.onRoom?.();
  };

  readonly #onWriteFailed = (reason: unknown): void => {
    if (this.state === 'writable') this.#forgetDestination();
    this.#writing?.reject(reason);
    this.#writing = undefined;
    this.#onRejected(reason);
  };

  #isOver(): boolean {
    return this.state === 'closed' || this.state === 'errored';
  }

  #forgetDestination(): Destination {
    const destination = this.#destination;
    this.#destination = NO_DESTINATION;
    this.#sizer = undefined;
    return destination;
  }

  #sizeOf(chunk: unknown, sizer: Sizer): number {
    try {
      return checkedSize(sizer(chunk));
    } catch (error) {
      this.fail(error);
      return 1;
    }
  }

  #begin(chunk: unknown, size: number, waiter: Waiter): void {
    this.#writing = waiter;
    this.#writingSize = size;
    this.deliver(chunk);
  }

  #advance(): void {
    if (!this.#isStarted || this.#writing !== undefined) return;
    const queue = this.#queue;
    if (this.state === 'erroring') this.#finishErroring();
    else if (queue.size > 0)
      this.#begin(queue.shift(), queue.shift() as number, queue.shift() as Waiter);
    else if (this.#closing !== undefined) this.#beginClose(this.#closing);
  }

  #beginClose(closing: Waiter): void {
    const { self, close } = this.#forgetDestination();
    this.#isCloseInFlight = true;
    const onClosed = () => {
      closing.resolve();
      this.#abort?.done.resolve();
      this.#closing = this.#abort = this.storedError = undefined;
      this.state = 'closed';
      this.announceEnd(this.lock);
    };
    whenAdopted(attempt(close, self), onClosed, (reason) => {
      closing.reject(reason);
      this.#abort?.done.reject(reason);
      this.#closing = this.#abort = undefined;
      this.#isCloseInFlight = false;
      this.#onRejected(reason);
    });
  }

  #onRejected(reason: unknown): void {
    if (this.state === 'writable') this.#startErroring(reason);
    else this.#finishErroring();
  }

  #startErroring(reason: unknown): void {
    this.state = 'erroring';
    this.storedError = reason;
    this.lock?.ready.reject(() => reason);
    if (!this.#isCloseInFlight) this.#advance();
  }

  #finishErroring(): void {
    this.state = 'errored';
    const { storedError } = this;
    const queue = this.#queue;
    while (queue.size > 0) {
      queue.shift();
      queue.shift();
      (queue.shift() as Waiter).reject(storedError);
    }
    const abort = this.#abort;
    this.#abort = undefined;
    const finish = () => {
      this.#closing?.reject(storedError);
      this.#closing = undefined;
      this.announceEnd(this.lock);
    };
    const destination = this.#forgetDestination();
    if (abort === undefined || abort.isLate) {
      abort?.done.reject(storedError);
      finish();
      return;
    }
    const onAborted = () => {
      abort.done.resolve();
      finish();
    };
    whenAdopted(attempt(destination.abort, destination.self, abort.reason), onAborted, (reason) => {
      abort.done.reject(reason);
      finish();
    });
  }
}
