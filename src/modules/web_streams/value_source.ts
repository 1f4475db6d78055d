import { Queue } from '#internal/queue';
import { checkedSize, type Sizer, type Strategy } from './arguments';
import { type Origin, Source } from './source';

/** A source of any values, each of the size that its strategy gives. */
export class ValueSource extends Source {
  /** With a sizer, each chunk is followed by its size. Otherwise all sizes are 1. */
  readonly #queue = new Queue<unknown>();
  readonly #sizer: Sizer | undefined;

  constructor(origin: Origin, { highWaterMark, size }: Strategy) {
    super(origin, highWaterMark);
    this.#sizer = size;
  }

  get hasChunk(): boolean {
    return this.#queue.size > 0;
  }

  enqueue(chunk: unknown): void {
    if (this.waiting.size > 0) {
      this.waiting.shift().onChunk(chunk);
    } else if (this.#sizer === undefined) {
      this.#queue.push(chunk);
      this.queuedSize++;
    } else {
      this.#enqueueSized(chunk, this.#sizer);
    }
    this.pullIfWanted();
  }

  #enqueueSized(chunk: unknown, sizer: Sizer): void {
    let size: number;
    try {
      size = checkedSize(sizer(chunk));
    } catch (error) {
      this.fail(error);
      throw error;
    }
    // The sizer may have ended the stream.
    if (this.state !== 'readable') return;
    this.#queue.push(chunk);
    this.#queue.push(size);
    this.queuedSize += size;
  }

  protected dequeue(): unknown {
    const chunk = this.#queue.shift();
    if (this.#sizer === undefined) this.queuedSize--;
    // Rounding can take the sum below zero.
    else this.queuedSize = Math.max(0, this.queuedSize - (this.#queue.shift() as number));
    return chunk;
  }

  protected clearQueue(): void {
    this.#queue.clear();
    this.queuedSize = 0;
  }
}
