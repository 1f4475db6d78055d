// Runs tasks in one of a pool's threads.
import * as binding from '#binding/pool';
import { absolutePath, urlOfPath } from '#binding/resolver';
import { plainError } from '#internal/errors';
import { importModule } from '#module/esm';
import { identity } from '#worker_threads/identity';
import { sortTransfers } from '#worker_threads/transfer';
import { Movable, poolThread } from './shared';

export interface RunnerData {
  pool: number;
  /** The pool's own handler, to load ahead of the first task. */
  handler: string | undefined;
  workerData: unknown;
}

// By "NAME\nFILENAME".
const handlers = new Map<string, AnyFunction>();

async function loadHandler(key: string): Promise<AnyFunction> {
  const [name, filename] = [key.slice(0, key.indexOf('\n')), key.slice(key.indexOf('\n') + 1)];
  const url = filename.startsWith('file:') ? filename : urlOfPath(absolutePath(filename));
  const namespace = (await importModule(url, url)) as Record<string, unknown>;
  // CommonJS may export the function itself, an object with it, or a promise of either.
  const exported = Object(await namespace.default);
  const candidates = [name === 'default' ? exported : await namespace[name], await exported[name]];
  const handler = candidates.find((candidate) => typeof candidate === 'function');
  if (handler === undefined) {
    throw plainError(
      'ERR_POOL_NO_HANDLER',
      `No handler function "${name}" exported from ${filename}`,
    );
  }
  handlers.set(key, handler);
  return handler;
}

function fail(error: unknown): void {
  binding.finish(binding.THREW, require('#worker_threads/errors').describeThrown(error));
}

function succeed(result: unknown): void {
  try {
    if (!(result instanceof Movable)) binding.finish(binding.RETURNED, result);
    else
      binding.finish(
        binding.RETURNED,
        result.value,
        sortTransfers(result.value, [result.transferable]),
      );
  } catch (error) {
    fail(error);
  }
}

function runTask(value: unknown, key: string, isUnreadable: boolean): void {
  try {
    if (isUnreadable) throw value;
    const handler = handlers.get(key);
    const result = handler ? handler(value) : loadHandler(key).then((loaded) => loaded(value));
    if (typeof result?.then === 'function') Promise.resolve(result).then(succeed, fail);
    else succeed(result);
  } catch (error) {
    fail(error);
  }
}

export async function runInWorker({ pool, handler, workerData }: RunnerData): Promise<void> {
  Object.assign(identity, { workerData, isInternalThread: false });
  poolThread.isPoolThread = true;
  // If it cannot be loaded, each task that needs it fails with the reason.
  if (handler !== undefined) await loadHandler(handler).catch(() => {});
  binding.serve(pool, identity.threadId, runTask);
}
