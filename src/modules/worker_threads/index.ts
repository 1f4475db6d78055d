import { markAsUncloneable } from '#internal/cloning';
import { notProvided } from '#internal/errors';
import { defineLazyExports } from '#internal/lazy';
import { isMarkedAsUntransferable, markAsUntransferable } from '#internal/untransferable';
import { environmentData, identity } from './identity';

function setEnvironmentData(key: unknown, value?: unknown): void {
  if (value === undefined) environmentData.delete(key);
  else environmentData.set(key, value);
}

function moveMessagePortToContext(): never {
  throw notProvided('worker_threads.moveMessagePortToContext');
}

const workerThreads = {
  ...identity,
  markAsUncloneable,
  markAsUntransferable,
  isMarkedAsUntransferable,
  moveMessagePortToContext,
  postMessageToThread: (): Promise<never> =>
    Promise.reject(notProvided('worker_threads.postMessageToThread')),
  setEnvironmentData,
  getEnvironmentData: (key: unknown): unknown => environmentData.get(key),
};
defineLazyExports(workerThreads, {
  '#worker_threads/broadcast_channel': 'BroadcastChannel',
  '#worker_threads/options': 'SHARE_ENV',
  '#worker_threads/port': 'MessagePort MessageChannel receiveMessageOnPort',
  '#worker_threads/worker': 'Worker',
});
export default workerThreads;
