// `tee`: two sources that each give all the chunks of one. Whichever is read faster sets the pace.
import { ByteSource } from './byte_source';
import { type Consumer, type Origin, ReadLock, type Source } from './source';
import { ignore, later, whenSettled } from './steps';
import { ValueSource } from './value_source';

interface Branch<Kind> {
  readonly source: Kind;
  isCancelled: boolean;
  reason: unknown;
  /** It asked for more during a read. */
  wantsAnother: boolean;
}

abstract class Tee<Kind extends Source> implements Consumer {
  readonly branches: [Branch<Kind>, Branch<Kind>];
  protected readonly trunk: Kind;
  protected readonly lock: ReadLock;
  protected readonly cancelled = Promise.withResolvers<unknown>();
  #isReading = false;
  #held: unknown = undefined;

  constructor(trunk: Kind, makeSource: (origin: Origin) => Kind) {
    this.trunk = trunk;
    this.lock = new ReadLock(trunk);
    const branchAt = (index: 0 | 1): Branch<Kind> => {
      const pull = () => this.#pull(this.branches[index]);
      const cancel = (reason: unknown) => this.#cancel(this.branches[index], reason);
      const source = makeSource({ self: undefined, pull, cancel }).start();
      return { source, isCancelled: false, reason: undefined, wantsAnother: false };
    };
    this.branches = [branchAt(0), branchAt(1)];
    whenSettled(this.lock.closed.promise, ignore, (reason) => {
      for (const { source } of this.branches) source.fail(reason);
      this.#onTrunkEnd();
    });
  }

  /** Starts one read of the trunk, with this as its consumer. */
  protected abstract readFor(branch: Branch<Kind>): void;
  protected abstract share(chunk: unknown): void;

  onChunk(chunk: unknown): void {
    this.#held = chunk;
    // An error of the trunk takes a microtask to arrive, and must not be overtaken by later chunks.
    later(this.#shareHeld);
  }

  onClose(_view?: ArrayBufferView): void {
    this.#isReading = false;
    for (const { source } of this.branches) {
      try {
        source.close();
      } catch {
        // A branch that is left with part of an element fails by itself, and not the other.
      }
    }
    this.#onTrunkEnd();
  }

  onError(): void {
    this.#isReading = false;
  }

  readonly #shareHeld = (): void => {
    const chunk = this.#held;
    const [first, second] = this.branches;
    this.#held = undefined;
    first.wantsAnother = second.wantsAnother = false;
    this.share(chunk);
    this.#isReading = false;
    if (first.wantsAnother) this.#pull(first);
    else if (second.wantsAnother) this.#pull(second);
  };

  #pull(branch: Branch<Kind>): void {
    branch.wantsAnother = this.#isReading;
    if (this.#isReading) return;
    this.#isReading = true;
    this.readFor(branch);
  }

  #cancel(branch: Branch<Kind>, reason: unknown): Promise<unknown> {
    branch.isCancelled = true;
    branch.reason = reason;
    if (this.branches.every((each) => each.isCancelled))
      this.cancelled.resolve(this.trunk.cancel(this.branches.map((each) => each.reason)));
    return this.cancelled.promise;
  }

  #onTrunkEnd(): void {
    if (!this.branches.every((each) => each.isCancelled)) this.cancelled.resolve(undefined);
  }
}

class ValueTee extends Tee<Source> {
  protected readFor(): void {
    this.trunk.read(this);
  }

  protected share(chunk: unknown): void {
    for (const { source } of this.branches) if (source.canEnqueue) source.enqueue(chunk);
  }
}

/** Each branch owns its bytes, so one of them gets a copy. */
class ByteTee extends Tee<ByteSource> {
  /** The branch whose reader's memory is being filled. */
  #lender: ByteSource | undefined = undefined;

  protected readFor({ source }: Branch<ByteSource>): void {
    const view = source.offer?.view;
    this.lock.isByob = Boolean(view);
    this.#lender = view ? source : undefined;
    if (view) this.trunk.readInto(view, 1, this);
    else this.trunk.read(this);
  }

  protected share(chunk: Uint8Array): void {
    const open = this.branches.map(({ source }) => source).filter((source) => source.canEnqueue);
    if (open[1] === this.#lender) open.reverse();
    const shares = open.map((_, index) => (index === 0 ? chunk : chunk.slice()));
    for (const [index, source] of open.entries()) {
      if (source === this.#lender) source.respondWith(shares[index]);
      else if (source.canEnqueue) source.enqueue(shares[index]);
    }
  }

  override onClose(view?: ArrayBufferView): void {
    super.onClose();
    for (const { source } of this.branches) {
      if (source.state !== 'closed' || !source.hasTarget) continue;
      if (source !== this.#lender) source.respond(0);
      else if (view) source.respondWith(view);
    }
  }
}

export function tee(trunk: Source): Source[] {
  const { branches } =
    trunk instanceof ByteSource
      ? new ByteTee(trunk, (origin) => new ByteSource(origin, 0))
      : new ValueTee(
          trunk,
          (origin) => new ValueSource(origin, { highWaterMark: 1, size: undefined }),
        );
  return branches.map(({ source }) => source);
}
