// A source of bytes, whose readers may bring the memory to be filled. Memory that changes hands is
// detached from its last owner.
import { invalidArgValue } from '#internal/errors';
import { Queue } from '#internal/queue';
import { type Consumer, type Origin, Source } from './source';
import { stateError } from './steps';

type ViewClass = new (buffer: ArrayBuffer, offset: number, length: number) => ArrayBufferView;

/** Memory that waits to be filled. Lengths are in bytes. */
interface Target {
  buffer: ArrayBuffer;
  /** Kept apart, since a script may detach `buffer`. */
  readonly capacity: number;
  readonly offset: number;
  readonly length: number;
  readonly minimum: number;
  readonly elementSize: number;
  readonly View: ViewClass;
  filled: number;
  /** Its reader has released the stream, so what arrives in it goes to the queue. */
  isOrphan: boolean;
}

interface Piece {
  readonly buffer: ArrayBuffer;
  offset: number;
  length: number;
}

/** The first target, as it is on offer to the origin. `source` is undefined once it is withdrawn. */
export interface Offer {
  source: ByteSource | undefined;
  view: Uint8Array | null;
  /** The ReadableStreamBYOBRequest, once a script has asked for it. */
  face?: object;
}

const moved = (buffer: ArrayBufferLike): ArrayBuffer =>
  (buffer as ArrayBuffer).transferToFixedLength();

export const elementSizeOf = (view: ArrayBufferView): number =>
  (view as Uint8Array).BYTES_PER_ELEMENT ?? 1;

function targetOf(view: ArrayBufferView, minimum: number): Target {
  const { byteOffset: offset, byteLength: length } = view;
  const elementSize = elementSizeOf(view);
  // `new Buffer` is deprecated, but the class that it derives others from is not.
  const View = (Reflect.get(view.constructor, Symbol.species) ?? DataView) as ViewClass;
  const buffer = moved(view.buffer);
  return {
    buffer,
    capacity: buffer.byteLength,
    offset,
    length,
    minimum: minimum * elementSize,
    elementSize,
    View,
    filled: 0,
    isOrphan: false,
  };
}

const filledView = ({ View, buffer, offset, filled, elementSize }: Target): ArrayBufferView =>
  new View(buffer, offset, filled / elementSize);

export class ByteSource extends Source {
  readonly #pieces = new Queue<Piece>();
  readonly #targets = new Queue<Target>();
  /** The size of the targets made for reads that bring none. */
  readonly #ownTargetSize: number | undefined;
  #offer: Offer | undefined = undefined;

  constructor(origin: Origin, highWaterMark: number, ownTargetSize?: number) {
    super(origin, highWaterMark);
    this.#ownTargetSize = ownTargetSize;
  }

  get hasChunk(): boolean {
    return this.queuedSize > 0;
  }

  get hasTarget(): boolean {
    return this.#targets.size > 0;
  }

  get offer(): Offer | undefined {
    if (this.#offer === undefined && this.hasTarget) {
      const { buffer, offset, length, filled } = this.#targets.first;
      this.#offer = {
        source: this,
        view: new Uint8Array(buffer, offset + filled, length - filled),
      };
    }
    return this.#offer;
  }

  enqueue({ buffer: given, byteOffset: offset, byteLength: length }: ArrayBufferView): void {
    const buffer = moved(given);
    const targets = this.#targets;
    if (targets.size > 0) {
      if (targets.first.buffer.detached) throw stateError('Destination ArrayBuffer is detached');
      this.#reclaimFirstTarget();
      if (targets.first.isOrphan) this.#queueOrphan();
    }
    if (this.lock?.isByob || this.hasChunk || this.waiting.size === 0) {
      this.#push(buffer, offset, length);
      this.#serveWaiting([]);
    } else {
      if (targets.size > 0) targets.shift();
      this.waiting.shift().onChunk(new Uint8Array(buffer, offset, length));
    }
    this.pullIfWanted();
  }

  /** `minimum` counts elements. */
  readInto(view: ArrayBufferView, minimum: number, consumer: Consumer): void {
    this.isDisturbed = true;
    if (this.state === 'errored') {
      consumer.onError(this.storedError);
      return;
    }
    let target: Target;
    try {
      target = targetOf(view, minimum);
    } catch (error) {
      consumer.onError(error);
      return;
    }
    if (this.hasTarget) {
      this.#targets.push(target);
      this.waiting.push(consumer);
    } else if (this.state === 'closed') {
      consumer.onClose(filledView(target));
    } else if (this.#fill(target)) {
      this.afterTaking();
      consumer.onChunk(filledView(target));
    } else if (this.isCloseRequested) {
      this.fail(stateError('ReadableStream closed'));
      consumer.onError(this.storedError);
    } else {
      this.#targets.push(target);
      super.wait(consumer);
    }
  }

  /** The origin has written `count` bytes to the view on offer. */
  respond(count: number): void {
    const { filled, length } = this.#targets.first;
    if (!Number.isInteger(count) || count < 0 || (count === 0) !== (this.state === 'closed'))
      throw invalidArgValue('bytesWritten', count);
    if (filled + count > length)
      throw invalidArgValue('bytesWritten', count, undefined, RangeError);
    this.#accept(count);
  }

  /** `view` takes the place of the one on offer, and is all written. */
  respondWith(view: ArrayBufferView): void {
    const target = this.#targets.first;
    const { buffer, byteOffset, byteLength } = view;
    if ((byteLength === 0) !== (this.state === 'closed'))
      throw stateError(byteLength === 0 ? 'View is zero-length' : 'View is not zero-length');
    if (
      byteOffset !== target.offset + target.filled ||
      buffer.byteLength !== target.capacity ||
      target.filled + byteLength > target.length
    )
      throw invalidArgValue('view', view, undefined, RangeError);
    this.#accept(byteLength, buffer);
  }

  override close(): void {
    const target = this.hasTarget ? this.#targets.first : undefined;
    if (this.canEnqueue && !this.hasChunk && target && target.filled % target.elementSize !== 0) {
      this.fail(stateError('Partial read'));
      throw this.storedError;
    }
    super.close();
  }

  override onRelease(): void {
    if (!this.hasTarget) return;
    const { first } = this.#targets;
    first.isOrphan = true;
    this.#targets.clear();
    this.#targets.push(first);
  }

  protected override wait(consumer: Consumer): void {
    if (this.#ownTargetSize !== undefined) {
      try {
        this.#targets.push(targetOf(new Uint8Array(this.#ownTargetSize), 1));
      } catch (error) {
        consumer.onError(error);
        return;
      }
    }
    super.wait(consumer);
  }

  protected dequeue(): Uint8Array {
    const { buffer, offset, length } = this.#pieces.shift();
    this.queuedSize -= length;
    return new Uint8Array(buffer, offset, length);
  }

  protected clearQueue(): void {
    this.#withdrawOffer();
    this.#targets.clear();
    this.#pieces.clear();
    this.queuedSize = 0;
  }

  #push(buffer: ArrayBuffer, offset: number, length: number): void {
    this.#pieces.push({ buffer, offset, length });
    this.queuedSize += length;
  }

  #pushCopy({ buffer, offset }: Target, from: number, to: number): void {
    if (to > from) this.#push(buffer.slice(offset + from, offset + to), 0, to - from);
  }

  #withdrawOffer(): void {
    if (this.#offer === undefined) return;
    this.#offer.source = undefined;
    this.#offer.view = null;
    this.#offer = undefined;
  }

  /** Takes its memory, or what stands in for it, back from the origin. */
  #reclaimFirstTarget(buffer: ArrayBufferLike = this.#targets.first.buffer): void {
    this.#targets.first.buffer = moved(buffer);
    this.#withdrawOffer();
  }

  #queueOrphan(): void {
    const orphan = this.#targets.shift();
    this.#pushCopy(orphan, 0, orphan.filled);
  }

  #accept(count: number, buffer?: ArrayBufferLike): void {
    this.#reclaimFirstTarget(buffer);
    const targets = this.#targets;
    const target = targets.first;
    target.filled += count;
    if (this.state === 'closed') {
      if (target.isOrphan) targets.shift();
      while (this.waiting.size > 0) this.waiting.shift().onClose(filledView(targets.shift()));
    } else if (target.isOrphan) {
      this.#queueOrphan();
      this.#serveWaiting([]);
    } else if (target.filled >= target.minimum) {
      const whole = target.filled - (target.filled % target.elementSize);
      this.#pushCopy(targets.shift(), whole, target.filled);
      target.filled = whole;
      this.#serveWaiting([target]);
    }
    this.pullIfWanted();
  }

  /** Hands over `ready`, and then what is queued, to the reads that wait. */
  #serveWaiting(ready: Target[]): void {
    const targets = this.#targets;
    // A consumer may run a script, so all the filling comes first.
    while (targets.size > 0 && this.#fill(targets.first)) ready.push(targets.shift());
    for (const target of ready) {
      if (this.waiting.size > 0) this.waiting.shift().onChunk(filledView(target));
    }
    while (this.waiting.size > 0 && this.hasChunk && targets.size === 0) {
      this.waiting.shift().onChunk(this.take());
    }
  }

  /** Moves queued bytes into `target`. Returns whether it now has its minimum, in whole elements. */
  #fill(target: Target): boolean {
    const most = Math.min(target.length, target.filled + this.queuedSize);
    const whole = most - (most % target.elementSize);
    const isEnough = whole >= target.minimum;
    const end = isEnough ? whole : most;
    while (target.filled < end) {
      const piece = this.#pieces.first;
      const count = Math.min(end - target.filled, piece.length);
      new Uint8Array(target.buffer).set(
        new Uint8Array(piece.buffer, piece.offset, count),
        target.offset + target.filled,
      );
      piece.offset += count;
      piece.length -= count;
      if (piece.length === 0) this.#pieces.shift();
      this.queuedSize -= count;
      target.filled += count;
    }
    return isEnough;
  }
}
