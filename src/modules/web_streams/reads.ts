// A read as a script sees it: a promise of `{ done, value }`.
import type { Consumer, Source } from './source';

export type ReadResult<Chunk = unknown> = { done: boolean; value: Chunk };

export class PromisedRead implements Consumer {
  readonly deferred = Promise.withResolvers<ReadResult>();

  onChunk(value: unknown): void {
    this.deferred.resolve({ done: false, value });
  }

  onClose(value?: ArrayBufferView): void {
    this.deferred.resolve({ done: true, value });
  }

  onError(reason: unknown): void {
    this.deferred.reject(reason);
  }
}

/** Only while the source has a chunk. */
export const readQueued = (source: Source): Promise<ReadResult> =>
  Promise.resolve({ done: false, value: source.take() });
