import { checkInteger, checkNumber, checkObject, checkString } from '#internal/arguments';
import { rangeError } from '#internal/errors';
import { LONGEST_DELAY } from '#timers/index';
import { checkedOptions, type WorkerOptions } from '#worker_threads/options';

export interface PoolOptions
  extends Pick<WorkerOptions, 'argv' | 'env' | 'execArgv' | 'resourceLimits' | 'workerData'> {
  filename?: unknown;
  name?: string;
  minThreads?: number;
  maxThreads?: number;
  idleTimeout?: number;
  maxQueue?: number | 'auto';
  timeout?: number;
  closeTimeout?: number;
}

/** So that a queue which never drains is refused before it fills the heap. */
const USUAL_MAX_QUEUE = 1_000_000;

/** Infinity, or a delay that a timer can hold. */
export function checkDelay(delay: unknown, name: string): void {
  if (delay !== Number.POSITIVE_INFINITY) checkNumber(delay, name, 0, LONGEST_DELAY);
}

/** Names a function of a file, as runner.ts reads it. */
export function handlerKey(filename: unknown, name: unknown): string {
  const path =
    typeof filename === 'object' && filename !== null && 'href' in filename
      ? filename.href
      : filename;
  checkString(path, 'options.filename');
  checkString(name, 'options.name');
  return `${name}\n${path}`;
}

export function settingsFrom(options: PoolOptions) {
  checkObject(options, 'options');
  const { filename, name = 'default', argv, env, execArgv, resourceLimits } = options;
  const cores = require('#os/index').default.availableParallelism();
  const {
    maxThreads = Math.max(cores, options.minThreads ?? 0),
    minThreads = Math.min(1, maxThreads),
  } = options;
  const {
    idleTimeout = 10_000,
    timeout = Number.POSITIVE_INFINITY,
    closeTimeout = 30_000,
  } = options;
  checkInteger(minThreads, 'options.minThreads', 0);
  checkInteger(maxThreads, 'options.maxThreads', 1);
  if (minThreads > maxThreads) {
    throw rangeError(
      'ERR_OUT_OF_RANGE',
      'options.minThreads and options.maxThreads must not conflict',
    );
  }
  const maxQueue =
    options.maxQueue === 'auto' ? maxThreads ** 2 : (options.maxQueue ?? USUAL_MAX_QUEUE);
  checkNumber(maxQueue, 'options.maxQueue', 0);
  for (const [key, delay] of Object.entries({ idleTimeout, timeout, closeTimeout }))
    checkDelay(delay, `options.${key}`);
  const worker = { argv, env, execArgv, resourceLimits };
  checkedOptions(worker);
  const handler = filename == null ? undefined : handlerKey(filename, name);
  const { workerData } = options;
  return {
    filename,
    name,
    handler,
    minThreads,
    maxThreads,
    maxQueue,
    idleTimeout,
    timeout,
    closeTimeout,
    worker,
    workerData,
  };
}

export type Settings = ReturnType<typeof settingsFrom>;
