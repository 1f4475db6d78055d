import * as binding from '#binding/hash';
import { encodingId } from '#buffer/encodings';
import type { Buffer } from '#buffer/index';
import { checkData } from './inputs';

/** The one that is using the realm's native hasher: see hash_binding.cc. */
let borrower: RunningHash | undefined;

/** A hash or HMAC in progress. */
export class RunningHash {
  own: binding.Hasher | undefined = undefined;
  isFinished = false;

  static start(
    digest: number,
    key: string | ArrayBufferView | undefined,
    length?: number,
  ): RunningHash {
    if (borrower !== undefined) borrower.own = binding.moveOut();
    borrower = undefined;
    if (key === undefined) binding.startHash(digest, length);
    else binding.startHmac(digest, key);
    borrower = new RunningHash();
    return borrower;
  }

  copy(length: number | undefined): RunningHash {
    const copy = new RunningHash();
    copy.own = binding.copy(this.own, length);
    return copy;
  }

  /** Returns false, and does nothing, if it has finished. */
  update(data: unknown, encoding: unknown): boolean {
    const id = checkData(data, encoding);
    if (!this.isFinished) binding.update(this.own, data as string, id);
    return !this.isFinished;
  }

  /** Undefined if it had finished already. An encoding that is unknown gives a Buffer. */
  finish(encoding?: unknown): Buffer | string | undefined {
    const id = encoding ? encodingId(`${encoding}`) : undefined;
    if (this.isFinished) return undefined;
    this.isFinished = true;
    if (borrower === this) borrower = undefined;
    return binding.finish(this.own, id);
  }
}
