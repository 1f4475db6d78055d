import { nextTick } from '#internal/ticks';
import { Duplex } from './duplex';
import type { Done, StreamOptions } from './state';

class DuplexSide extends Duplex {
  #other: DuplexSide = this;
  /** The callback of the other side's write, which waits until this side is read. */
  #heldWrite: Done | undefined;

  static pair(options?: StreamOptions): [Duplex, Duplex] {
    const left = new DuplexSide(options);
    const right = new DuplexSide(options);
    left.#other = right;
    right.#other = left;
    return [left, right];
  }

  override _read(): void {
    const callback = this.#heldWrite;
    this.#heldWrite = undefined;
    callback?.();
  }

  override _write(chunk: unknown, _encoding: string, callback: Done): void {
    if ((chunk as Uint8Array).length === 0) {
      nextTick(callback);
      return;
    }
    this.#other.push(chunk);
    this.#other.#heldWrite = callback;
  }

  override _final(callback: Done): void {
    this.#other.on('end', callback);
    this.#other.push(null);
  }

  override _destroy(error: Error | null, callback: Done): void {
    const other = this.#other;
    if (!other.destroyed) {
      nextTick(() => (error ? other.destroy() : other.destroyed || other.push(null)));
    }
    callback(error);
  }
}

export const duplexPair = (options?: StreamOptions): [Duplex, Duplex] => DuplexSide.pair(options);
