// Declares `spindle:pool`. It needs the declarations of Node (@types/node) beside it.
declare module 'spindle:pool' {
  import { EventEmitter } from 'node:events';
  import type { RecordableHistogram } from 'node:perf_hooks';
  import type { Transferable, Worker, WorkerOptions } from 'node:worker_threads';

  /** Times are in milliseconds, and may be `Infinity`. */
  export interface PoolOptions
    extends Pick<WorkerOptions, 'argv' | 'env' | 'execArgv' | 'resourceLimits' | 'workerData'> {
    /** The module, CommonJS or ES, that exports the tasks' function. */
    filename?: string | URL | null;
    /** The name of that export. Default: `'default'`. */
    name?: string;
    /** Default: 1. */
    minThreads?: number;
    /** Default: the cores that the process may use. */
    maxThreads?: number;
    /** How long a thread above the minimum waits for a task before it ends. Default: 10,000. */
    idleTimeout?: number;
    /** How many tasks may wait; `'auto'` is the square of `maxThreads`. Default: no limit. */
    maxQueue?: number | 'auto';
    /** How long a task may run, counted from its start. Default: no limit. */
    timeout?: number;
    /** How long `close` waits for tasks before it rejects them. Default: 30,000. */
    closeTimeout?: number;
  }

  export interface RunOptions extends Pick<PoolOptions, 'filename' | 'name' | 'timeout'> {
    /** Rejects the task. If it is running, its thread is replaced. */
    signal?: AbortSignal | null;
    transferList?: Transferable[];
  }

  /** The `code` of an error that the pool itself rejects a task with. */
  export type PoolErrorCode =
    | 'ERR_POOL_CLOSED'
    | 'ERR_POOL_NO_HANDLER'
    | 'ERR_POOL_QUEUE_FULL'
    | 'ERR_POOL_TASK_TIMEOUT'
    | 'ERR_POOL_THREAD_EXITED';

  /** A task's value or result that is transferred, not copied. */
  export interface Movable<Value> {
    readonly value: Value;
  }

  interface PoolEvents {
    /** A thread has become free, with no task waiting. */
    drain: [];
    /** No task is left. */
    idle: [];
    /** A thread failed while it had no task. */
    error: [error: unknown];
    close: [];
  }

  export class Pool<Task = unknown, Result = unknown> extends EventEmitter<PoolEvents> {
    static readonly Pool: typeof Pool;
    static readonly move: typeof move;
    static readonly isWorkerThread: boolean;
    static readonly workerData: unknown;

    constructor(options?: PoolOptions);

    readonly minThreads: number;
    readonly maxThreads: number;
    readonly threads: Worker[];
    /** The tasks that no thread has taken yet. */
    readonly queueSize: number;
    readonly completed: number;
    /** Whether another task would have to wait. */
    readonly needsDrain: boolean;
    /** In microseconds: from `run` to a task's start, and from there to its end. */
    readonly histogram: { waitTime: RecordableHistogram; runTime: RecordableHistogram };

    /** It settles in the caller's async context. */
    run(value: Task | Movable<Task>, options?: RunOptions): Promise<Result>;
    /** Waits for the tasks that it has, or with `force` only for those already running. */
    close(options?: { force?: boolean }): Promise<void>;
    /** Rejects every task, and ends the threads at once. */
    destroy(): Promise<void>;
    [Symbol.asyncDispose](): Promise<void>;
  }

  export function move<Value extends Transferable | ArrayBufferView>(value: Value): Movable<Value>;
  /** Whether this is one of a pool's threads. */
  export const isWorkerThread: boolean;
  /** In a pool's thread, the pool's `workerData`. */
  export const workerData: unknown;
  export default Pool;
}
