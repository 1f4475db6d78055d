import { markAsUncloneable } from '#internal/cloning';
import { defineLazyExports } from '#internal/lazy';
import { isMarkedAsUntransferable, markAsUntransferable } from '#internal/untransferable';
import { environmentData, identity } from './identity';

function setEnvironmentData(key: unknown, value?: unknown): void {
  if (value === undefined) environmentData.delete(key);
  else environmentData.set(key, value);
}

const workerThreads = {
  ...identity,
  markAsUncloneable,
  markAsUntransferable,
  isMarkedAsUntransferable,
  setEnvironmentData,
  getEnvironmentData: (key: unknown): unknown => environmentData.get(key),
};
defineLazyExports(workerThreads, {
  '#worker_threads/broadcast_channel': 'BroadcastChannel',
  '#worker_threads/locks': 'locks',
  '#worker_threads/move': 'moveMessagePortToContext',
  '#worker_threads/options': 'SHARE_ENV',
  '#worker_threads/port': 'MessagePort MessageChannel receiveMessageOnPort',
  '#worker_threads/thread_messages': 'postMessageToThread',
  '#worker_threads/worker': 'Worker',
});
export default workerThreads;
