// `postMessageToThread`. A thread can be reached for as long as it listens for 'workerMessage'.
import * as binding from '#binding/port';
import { isStarting } from '#binding/worker';
import { checkNumber } from '#internal/arguments';
import { plainError } from '#internal/errors';
import { setTimeout } from '#timers/index';
import { setTimeout as sleep } from '#timers/promises';
import { identity } from './identity';
import { MessageChannel, type MessagePort, wrapPorts } from './port';
import { sortTransfers } from './transfer';

// In Node's words, slip included.
const PROBLEMS = {
  SAME_THREAD: 'Cannot sent a message to the same thread',
  FAILED: 'Cannot find the destination thread or listener',
  ERRORED: 'The destination thread threw an error while processing the message',
  TIMEOUT: 'Sending a message to another thread timed out',
};
const problem = (name: keyof typeof PROBLEMS) =>
  plainError(`ERR_WORKER_MESSAGING_${name}`, PROBLEMS[name]);
const groupOf = (thread: unknown): string => `thread ${typeof thread === 'number' ? thread : ''}`;

let inbox: MessagePort | undefined;

export function setListening(listens: boolean): void {
  if (listens === (inbox !== undefined)) return;
  inbox?.close();
  inbox = listens ? wrapPorts([binding.joinGroup(groupOf(identity.threadId))])[0] : undefined;
  inbox?.on(
    'message',
    ({ value, source, reply }: { value: unknown; source: number; reply: MessagePort }) => {
      try {
        reply.postMessage(process.emit('workerMessage', value, source) ? undefined : 'FAILED');
      } catch {
        reply.postMessage('ERRORED');
      }
    },
  );
  inbox?.unref();
}

export async function postMessageToThread(
  thread: unknown,
  value?: unknown,
  ...rest: unknown[]
): Promise<void> {
  const [transferList = [], timeout] = typeof rest[0] === 'number' ? [[], rest[0]] : rest;
  if (timeout !== undefined) checkNumber(timeout, 'timeout', 0);
  if (thread === identity.threadId) throw problem('SAME_THREAD');
  const { port1, port2: reply } = new MessageChannel();
  const { promise, resolve } = Promise.withResolvers<keyof typeof PROBLEMS | undefined>();
  using _timer = timeout === undefined ? undefined : setTimeout(resolve, timeout, 'TIMEOUT');
  // If nobody takes the message, its port is dropped with it.
  port1.once('message', resolve).once('close', () => resolve('FAILED'));
  try {
    // Its script has yet to add the listener.
    while (typeof thread === 'number' && thread > 0 && thread < 2 ** 53 && isStarting(thread))
      await sleep(1);
    const message = { value, source: identity.threadId, reply };
    binding.postToGroup(
      groupOf(thread),
      message,
      sortTransfers(message, [reply, ...(transferList as unknown[])]),
    );
    const outcome = await promise;
    if (outcome !== undefined) throw problem(outcome);
  } finally {
    port1.close();
  }
}
