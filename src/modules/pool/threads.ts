// Starts, replaces and ends a pool's threads.
import type { PoolHandle } from '#binding/pool';
import { runInFrame } from '#internal/async_frame';
import { plainError } from '#internal/errors';
import { setUnrefTimeout, type Timeout } from '#timers/index';
import { startInternalWorker, type Worker } from '#worker_threads/worker';
import type { Settings } from './options';
import type { RunnerData } from './runner';

/** `task` is 0 for the error of a thread that had none. */
type OnFailure = (task: number, error: unknown) => void;

export class Threads {
  /** Those that can still take a task, by thread id. */
  readonly working = new Map<number, Worker>();
  readonly #stopping = new Set<Promise<unknown>>();
  readonly #handle: PoolHandle;
  readonly #settings: Settings;
  readonly #data: RunnerData;
  readonly #onFailure: OnFailure;
  #idleTimer: Timeout | undefined;

  constructor(handle: PoolHandle, pool: number, settings: Settings, onFailure: OnFailure) {
    this.#handle = handle;
    this.#settings = settings;
    this.#data = { pool, handler: settings.handler, workerData: settings.workerData };
    this.#onFailure = onFailure;
  }

  /** Starts threads up to the minimum, and up to the maximum until there is one for each task. */
  grow(tasks: number): void {
    const { minThreads, maxThreads } = this.#settings;
    while (this.working.size < Math.max(minThreads, Math.min(tasks, maxThreads))) {
      // A thread outlives the request that caused it, and must not keep that request's context.
      runInFrame(undefined, this.#start, this, []);
    }
  }

  #start(): void {
    const worker = startInternalWorker('#pool/runner', {
      ...this.#settings.worker,
      workerData: this.#data,
    });
    const id = worker.threadId;
    let failure: { error: unknown } | undefined;
    worker.on('error', (error) => (failure = { error }));
    worker.on('exit', (code: number) => {
      if (!this.working.delete(id)) return;
      // One that dies before it can serve costs a task too, or it would be replaced for ever.
      const task = this.#handle.retire(id) ?? this.#handle.dropWaiting(1)[0] ?? 0;
      this.#onFailure(
        task,
        failure
          ? failure.error
          : plainError('ERR_POOL_THREAD_EXITED', `worker exited with code: ${code}`),
      );
    });
    worker.unref();
    this.working.set(id, worker);
    this.#watchIdle();
  }

  #watchIdle(): void {
    const { minThreads, idleTimeout } = this.#settings;
    if (this.#idleTimer || this.working.size <= minThreads || !Number.isFinite(idleTimeout)) return;
    this.#idleTimer = setUnrefTimeout(
      () => {
        this.#idleTimer = undefined;
        const surplus = Math.max(0, this.working.size - minThreads);
        for (const id of this.#handle.retireIdle(idleTimeout, surplus)) this.stop(id);
        this.#watchIdle();
      },
      Math.max(idleTimeout / 2, 10),
    );
  }

  stop(id: number): void {
    const stopped = this.working.get(id)?.terminate();
    if (stopped === undefined) return;
    this.working.delete(id);
    this.#stopping.add(stopped);
    stopped.then(() => this.#stopping.delete(stopped));
  }

  async stopAll(): Promise<void> {
    this.#idleTimer?.close();
    for (const id of this.working.keys()) this.stop(id);
    await Promise.all(this.#stopping);
  }
}
