import { isHeld } from '#binding/port';
import { markAsUncloneable } from '#internal/cloning';
import { invalidArgType, plainError } from '#internal/errors';
import { defineLazyExports } from '#internal/lazy';
import { isMarkedAsUntransferable, markAsUntransferable } from '#internal/untransferable';
import { environmentData, identity } from './identity';

function setEnvironmentData(key: unknown, value?: unknown): void {
  if (value === undefined) environmentData.delete(key);
  else environmentData.set(key, value);
}

/** The new port is an object of this context, which any other can use as it is. */
function moveMessagePortToContext(port: unknown, context: unknown): unknown {
  const { MessagePort } = require('#worker_threads/port');
  const { kHandle, structuredClone } = require('#worker_threads/transfer');
  if (!(port instanceof MessagePort)) throw invalidArgType('port', 'MessagePort', port);
  if (isHeld(Reflect.get(port, kHandle)) === undefined)
    throw plainError('ERR_CLOSED_MESSAGE_PORT', 'Cannot send data on closed MessagePort');
  require('#vm/options').checkContext(context, 'context', 'vm.Context');
  return structuredClone(port, { transfer: [port] });
}

const workerThreads = {
  ...identity,
  markAsUncloneable,
  markAsUntransferable,
  isMarkedAsUntransferable,
  moveMessagePortToContext,
  setEnvironmentData,
  getEnvironmentData: (key: unknown): unknown => environmentData.get(key),
};
defineLazyExports(workerThreads, {
  '#worker_threads/broadcast_channel': 'BroadcastChannel',
  '#worker_threads/options': 'SHARE_ENV',
  '#worker_threads/port': 'MessagePort MessageChannel receiveMessageOnPort',
  '#worker_threads/thread_messages': 'postMessageToThread',
  '#worker_threads/worker': 'Worker',
});
export default workerThreads;
