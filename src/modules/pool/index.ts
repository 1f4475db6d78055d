// `spindle:pool`. types/pool.d.ts declares it for users.
import * as binding from '#binding/pool';
import { addAbortListener } from '#events/abort_listener';
import { EventEmitter } from '#events/emitter';
import {
  type AbortSignalLike,
  checkAbortSignal,
  checkArray,
  checkObject,
} from '#internal/arguments';
import { abortedBy, plainError } from '#internal/errors';
import { createHistogram, type RecordableHistogram } from '#perf_hooks/histogram';
import { setTimeout, type Timeout } from '#timers/index';
import { reviveThrown, type Thrown } from '#worker_threads/errors';
import { identity } from '#worker_threads/identity';
import { sortTransfers } from '#worker_threads/transfer';
import type { Worker } from '#worker_threads/worker';
import { checkDelay, handlerKey, type PoolOptions, type Settings, settingsFrom } from './options';
import { Movable, poolThread } from './shared';
import { Threads } from './threads';

interface RunOptions {
  filename?: unknown;
  name?: string;
  signal?: AbortSignalLike | null;
  transferList?: unknown[];
  timeout?: number;
}

interface Pending {
  resolve(value: unknown): void;
  reject(error: unknown): void;
  timeout: number;
  timer: Timeout | undefined;
  listening: Disposable | undefined;
}

const NO_OPTIONS: RunOptions = {};
const closed = () => plainError('ERR_POOL_CLOSED', 'The pool has been closed');
const move = (value: unknown): Movable => new Movable(value);

class Pool extends EventEmitter {
  static readonly Pool = Pool;
  static readonly move = move;
  static readonly isWorkerThread = poolThread.isPoolThread;
  static readonly workerData = poolThread.isPoolThread ? identity.workerData : undefined;

  /** In microseconds: from `run` to a task's start, and from there to its end. */
  readonly histogram: Record<'waitTime' | 'runTime', RecordableHistogram> = {
    waitTime: createHistogram({ figures: 2 }),
    runTime: createHistogram({ figures: 2 }),
  };
  readonly #settings: Settings;
  readonly #handle: binding.PoolHandle;
  readonly #threads: Threads;
  readonly #pending = new Map<number, Pending>();
  #lastTask = 0;
  #completed = 0;
  #isOpen = true;
  #destroyed: Promise<void> | undefined;

  constructor(options: PoolOptions = {}) {
    super();
    this.#settings = settingsFrom(options);
    const [handle, number] = binding.createPool(this.#onEnd.bind(this), this.#onStart.bind(this));
    this.#handle = handle;
    this.#threads = new Threads(handle, number, this.#settings, this.#onThreadFailure.bind(this));
    try {
      this.#threads.grow(0);
    } catch (error) {
      this.destroy();
      throw error;
    }
  }

  get minThreads(): number {
    return this.#settings.minThreads;
  }
  get maxThreads(): number {
    return this.#settings.maxThreads;
  }
  get threads(): Worker[] {
    return [...this.#threads.working.values()];
  }
  get queueSize(): number {
    return this.#handle.waiting();
  }
  get completed(): number {
    return this.#completed;
  }
  get needsDrain(): boolean {
    return this.#pending.size >= this.maxThreads;
  }

  run(value: unknown, options: RunOptions = NO_OPTIONS): Promise<unknown> {
    return new Promise((resolve, reject) => {
      checkObject(options, 'options');
      const settings = this.#settings;
      const { filename, name, transferList, timeout = settings.timeout } = options;
      const signal = options.signal ?? undefined;
      const handler =
        (filename ?? name) === undefined && settings.handler !== undefined
          ? settings.handler
          : handlerKey(filename ?? settings.filename, name ?? settings.name);
      checkAbortSignal(signal, 'options.signal');
      checkDelay(timeout, 'options.timeout');
      if (transferList !== undefined) checkArray(transferList, 'options.transferList');
      if (!this.#isOpen) throw closed();
      if (signal?.aborted) throw abortedBy(signal);
      if (this.#pending.size >= settings.maxThreads + settings.maxQueue) {
        throw plainError('ERR_POOL_QUEUE_FULL', 'Task queue is at limit');
      }

      this.#threads.grow(this.#pending.size + 1);
      const [sent, moved] =
        value instanceof Movable
          ? [value.value, [value.transferable, ...(transferList ?? [])]]
          : [value, transferList];
      const id = ++this.#lastTask;
      this.#handle.submit(
        id,
        sent,
        moved && sortTransfers(sent, moved),
        handler,
        Number.isFinite(timeout),
      );
      const listening =
        signal && addAbortListener(signal, () => this.#cancel(id, abortedBy(signal)));
      if (
        this.#pending.set(id, { resolve, reject, timeout, timer: undefined, listening }).size === 1
      ) {
        this.#handle.setHeld(true);
      }
    });
  }

  /** Waits for the tasks that it has, or with `force` only for those already running. */
  async close({ force = false }: { force?: boolean } = {}): Promise<void> {
    this.#isOpen = false;
    if (force)
      for (const id of this.#handle.dropWaiting(this.#pending.size))
        this.#settle(id)?.reject(closed());
    if (this.#pending.size > 0) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const { closeTimeout } = this.#settings;
      using _limit = Number.isFinite(closeTimeout) ? setTimeout(resolve, closeTimeout) : undefined;
      this.once('idle', resolve);
      await promise;
    }
    await this.destroy();
  }

  /** Rejects every task, and ends the threads at once. */
  destroy(): Promise<void> {
    if (this.#destroyed) return this.#destroyed;
    this.#isOpen = false;
    this.#handle.dropWaiting(this.#pending.size);
    this.#handle.close();
    this.#destroyed = this.#threads.stopAll().then(() => void this.emit('close'));
    for (const id of this.#pending.keys()) this.#settle(id)?.reject(closed());
    return this.#destroyed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #settle(id: number): Pending | undefined {
    const task = this.#pending.get(id);
    if (task === undefined) return undefined;
    this.#pending.delete(id);
    task.timer?.close();
    task.listening?.[Symbol.dispose]();
    if (this.#pending.size === 0) this.#handle.setHeld(false);
    if (this.#pending.size === this.maxThreads - 1) this.emit('drain');
    if (this.#pending.size === 0) this.emit('idle');
    return task;
  }

  #cancel(id: number, error: Error): void {
    this.#threads.stop(this.#handle.cancel(id));
    this.#settle(id)?.reject(error);
    this.#replaceThreads();
  }

  #replaceThreads(): void {
    try {
      if (!this.#destroyed) this.#threads.grow(this.#pending.size);
    } catch (error) {
      if (this.#threads.working.size > 0) return;
      for (const id of this.#handle.dropWaiting(this.#pending.size))
        this.#settle(id)?.reject(error);
    }
  }

  #onStart(id: number): void {
    const task = this.#pending.get(id);
    if (task === undefined) return;
    const expire = () =>
      this.#cancel(
        id,
        plainError('ERR_POOL_TASK_TIMEOUT', `The task ran for over ${task.timeout} ms`),
      );
    task.timer = setTimeout(expire, task.timeout);
  }

  #onEnd(id: number, outcome: number, value: unknown, waited: number, ran: number): void {
    this.#completed++;
    this.histogram.waitTime.record(Math.ceil(waited) || 1);
    this.histogram.runTime.record(Math.ceil(ran) || 1);
    const task = this.#settle(id);
    if (outcome === binding.RETURNED) task?.resolve(value);
    else task?.reject(outcome === binding.THREW ? reviveThrown(value as Thrown) : value);
  }

  #onThreadFailure(id: number, error: unknown): void {
    this.#settle(id)?.reject(error);
    // With no task to serve, a thread that keeps failing would be replaced for ever.
    if (id !== 0 || this.#pending.size > 0) this.#replaceThreads();
    if (id === 0) this.emit('error', error);
  }
}

export default Pool;
