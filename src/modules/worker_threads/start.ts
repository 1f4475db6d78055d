// Starts a worker's program.
import * as binding from '#binding/worker';
import { typeError } from '#internal/errors';
import { Module } from '#module/commonjs';
import { preload } from '#module/entry';
import { adoptLaunch } from '#process/launch';
import { stdio } from '#process/object';
import { markStreamInUse } from '#process/output';
import { setFatalReporter } from '#process/uncaught';
import './atomics';
import { environmentData, identity } from './identity';
import type { MessagePort } from './port';
import type { Entry, Greeting } from './protocol';

function connectControl(control: MessagePort, hasStdin: boolean): void {
  let streams: ReturnType<typeof stdio.source> | undefined;
  stdio.source = () =>
    (streams ??= require('#worker_threads/own_stdio').createStdio(control, hasStdin));
  if (hasStdin) stdio.source(); // Input that arrives before it is read must not be lost.
  if (binding.isCaptured(false)) markStreamInUse(1);
  if (binding.isCaptured(true)) markStreamInUse(2);
}

/** The parent's IPC channel is not a worker's to use. */
function refuseChannel(): void {
  const refusing = (what: string) => {
    const refuse = () => {
      throw typeError(
        'ERR_WORKER_UNSUPPORTED_OPERATION',
        `process.${what} is not supported in workers`,
      );
    };
    return Object.assign(refuse, { disabled: true });
  };
  Object.assign(process, { send: refusing('send()'), disconnect: refusing('disconnect()') });
  for (const name of ['channel', 'connected'])
    Object.defineProperty(process, name, { get: refusing(name) });
}

function run(entry: Entry, argv: string[]): void {
  const name = entry.kind === 'file' ? entry.path : '[worker eval]';
  process.argv.push(...(entry.kind === 'url' ? [] : [name]), ...argv);
  if (entry.kind === 'unit') {
    Reflect.get(require(entry.id), 'runInWorker')(identity.workerData);
  } else if (entry.kind === 'file') {
    Module.runMain(entry.path);
  } else if (entry.kind === 'code') {
    require('#module/inline_entry').runInline(entry.source, name);
  } else {
    require('#module/esm').runEntry(entry.href);
  }
}

function leaveError(error: unknown): void {
  try {
    binding.leaveError(require('#worker_threads/errors').describeThrown(error));
  } catch {
    binding.leaveError(null); // The script has broken something that describing it needs.
  }
}

export function start(): void {
  adoptLaunch();
  setFatalReporter(leaveError);
  const greeting = binding.takeGreeting() as Greeting;
  const { entry, threadId, threadName, parentPort, workerData, resourceLimits } = greeting;
  const isInternalThread = entry.kind === 'unit';
  Object.assign(identity, {
    isInternalThread,
    threadId,
    threadName,
    parentPort,
    workerData,
    resourceLimits,
  });
  for (const [key, value] of greeting.environmentData) environmentData.set(key, value);
  if (greeting.parentHasChannel || process.env.NODE_CHANNEL_FD) refuseChannel();
  // The title is the process's, so a worker changes only its own copy.
  Object.defineProperty(process, 'title', { value: process.title, writable: true });
  if (!greeting.closesDescriptors) require('#fs/leaks').leaveDescriptorsOpen();
  connectControl(greeting.control, greeting.hasStdin);
  preload();
  run(entry, greeting.argv);
}
