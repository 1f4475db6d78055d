import type { IpcHandle } from '#binding/ipc';
import { EventEmitter } from '#events/emitter';

/** What a script sees as `channel`. */
export class Control extends EventEmitter {
  readonly #handle: IpcHandle;
  readonly #fd: number;
  #isExplicit = false;
  #users = 1; // Whoever opened it.

  constructor(handle: IpcHandle, fd: number) {
    super();
    this.#handle = handle;
    this.#fd = fd;
  }

  /** These two count who needs the channel, until the script calls `ref` or `unref`. */
  refCounted(): void {
    if (++this.#users === 1 && !this.#isExplicit) this.#handle.setReferenced(true);
  }

  unrefCounted(): void {
    if (--this.#users === 0 && !this.#isExplicit) this.#handle.setReferenced(false);
  }

  ref(): void {
    this.#isExplicit = true;
    this.#handle.setReferenced(true);
  }

  unref(): void {
    this.#isExplicit = true;
    this.#handle.setReferenced(false);
  }

  get fd(): number {
    return this.#fd;
  }
}
