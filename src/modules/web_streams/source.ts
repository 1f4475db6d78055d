// The state behind a ReadableStream: what the Streams Standard keeps in the stream and in both
// kinds of controller. value_source.ts and byte_source.ts add the queue.
import { Queue } from '#internal/queue';
import { Side } from './side';
import { attempt, ignore, Outcome, stateError, whenAdopted, whenSettled } from './steps';

/** A read. Exactly one of its methods is called, perhaps at once. */
export interface Consumer {
  onChunk(chunk: unknown): void;
  /** A read into a view gets that view back, unless the stream was cancelled. */
  onClose(view?: ArrayBufferView): void;
  onError(reason: unknown): void;
}

/** The callbacks of an underlying source, and their `this`. */
export interface Origin {
  readonly self?: unknown;
  readonly pull?: AnyFunction | undefined;
  readonly cancel?: AnyFunction | undefined;
}

const NO_ORIGIN: Origin = { self: undefined, pull: undefined, cancel: undefined };
const released = () => stateError('Reader released');

/** The sole right to read. `source` is undefined once it is given up. */
export class ReadLock {
  source: Source | undefined;
  /** Whether its reads bring their own memory. */
  isByob: boolean;
  readonly closed = new Outcome();

  constructor(source: Source, isByob = false) {
    if (source.lock !== undefined) throw stateError('ReadableStream is locked');
    source.lock = this;
    this.source = source;
    this.isByob = isByob;
    source.tell(this.closed);
  }

  release(): void {
    const { source } = this;
    if (source === undefined) return;
    this.closed.reject(released);
    source.onRelease();
    source.lock = this.source = undefined;
    if (source.waiting.size > 0) source.failReads(stateError('Releasing reader'));
  }
}

export abstract class Source extends Side {
  state: 'readable' | 'closed' | 'errored' = 'readable';
  isDisturbed = false;
  isCloseRequested = false;
  lock: ReadLock | undefined = undefined;
  readonly waiting = new Queue<Consumer>();
  protected queuedSize = 0;
  readonly #highWaterMark: number;
  #origin: Origin;
  #isStarted = false;
  #isPulling = false;
  #pullsAgain = false;

  constructor(origin: Origin, highWaterMark: number) {
    super();
    this.#origin = origin;
    this.#highWaterMark = highWaterMark;
  }

  abstract get hasChunk(): boolean;
  /** Only while `canEnqueue`. */
  abstract enqueue(chunk: unknown): void;
  protected abstract dequeue(): unknown;
  protected abstract clearQueue(): void;

  onRelease(): void {}

  /** Nothing is pulled until `returned`, the result of the origin's `start`, has settled. */
  start(returned?: unknown): this {
    const onStarted = () => {
      this.#isStarted = true;
      this.pullIfWanted();
    };
    whenAdopted(returned, onStarted, this.fail);
    return this;
  }

  get canEnqueue(): boolean {
    return !this.isCloseRequested && this.state === 'readable';
  }

  get desiredSize(): number | null {
    if (this.state === 'readable') return this.#highWaterMark - this.queuedSize;
    return this.state === 'closed' ? 0 : null;
  }

  get wantsMore(): boolean {
    const hasRoom = this.waiting.size > 0 || this.#highWaterMark > this.queuedSize;
    return hasRoom && this.#isStarted && this.canEnqueue;
  }

  /** Only while `hasChunk`. */
  take(): unknown {
    this.isDisturbed = true;
    const chunk = this.dequeue();
    this.afterTaking();
    return chunk;
  }

  read(consumer: Consumer): void {
    this.isDisturbed = true;
    if (this.state === 'closed') consumer.onClose();
    else if (this.state === 'errored') consumer.onError(this.storedError);
    else if (this.hasChunk) consumer.onChunk(this.take());
    else this.wait(consumer);
  }

  /** What is queued can still be read. */
  close(): void {
    if (!this.canEnqueue) return;
    this.isCloseRequested = this.hasChunk;
    if (!this.isCloseRequested) this.#finish();
  }

  readonly fail = (reason: unknown): void => {
    if (this.state !== 'readable') return;
    this.clearQueue();
    this.storedError = reason;
    this.#end('errored');
    this.failReads(reason);
  };

  cancel(reason: unknown): Promise<void> {
    this.isDisturbed = true;
    if (this.state === 'closed') return Promise.resolve();
    if (this.state === 'errored') return Promise.reject(this.storedError);
    const { self, cancel } = this.#origin;
    this.#end('closed');
    this.#closeReads();
    this.clearQueue();
    return whenAdopted(attempt(cancel, self, reason), ignore);
  }

  failReads(reason: unknown): void {
    for (let left = this.waiting.size; left > 0; left--) this.waiting.shift().onError(reason);
  }

  protected wait(consumer: Consumer): void {
    this.waiting.push(consumer);
    this.pullIfWanted();
  }

  protected afterTaking(): void {
    if (this.isCloseRequested && !this.hasChunk) this.#finish();
    else this.pullIfWanted();
  }

  protected pullIfWanted(): void {
    if (this.wantsMore) this.pull();
  }

  protected pull(): void {
    const { self, pull } = this.#origin;
    if (pull === undefined) return;
    this.#pullsAgain = this.#isPulling;
    if (this.#isPulling) return;
    this.#isPulling = true;
    whenSettled(attempt(pull, self, this.controller), this.#onPulled, this.fail);
  }

  readonly #onPulled = (): void => {
    this.#isPulling = false;
    if (!this.#pullsAgain) return;
    this.#pullsAgain = false;
    this.pullIfWanted();
  };

  #finish(): void {
    this.#end('closed');
    // Reads into views go on waiting, for the origin to hand their memory back.
    if (!this.lock?.isByob) this.#closeReads();
  }

  #end(state: 'closed' | 'errored'): void {
    this.state = state;
    this.#origin = NO_ORIGIN;
    this.announceEnd(this.lock);
  }

  #closeReads(): void {
    while (this.waiting.size > 0) this.waiting.shift().onClose();
  }
}
