// ChildProcess, and `spawn`.
import * as binding from '#binding/child_process';
import { closeDescriptor } from '#binding/net';
import { channel, tracingChannel } from '#diagnostics_channel/index';
import { addAbortListener } from '#events/abort_listener';
import { EventEmitter } from '#events/emitter';
import { checkAbortSignal, checkObject, checkOneOf } from '#internal/arguments';
import { callableClass } from '#internal/callable_class';
import { abortedBy } from '#internal/errors';
import { openHandles } from '#internal/open_handles';
import { signalName } from '#internal/signals';
import type { NativeError } from '#internal/system_errors';
import { nextTick } from '#internal/ticks';
import type { Socket } from '#net/socket';
import { clearTimeout, setTimeout } from '#timers/index';
import type { Endpoint } from './channel';
import {
  type Command,
  checkLimits,
  commandFrom,
  killSignalOf,
  launchOf,
  nameProgram,
  signalNumber,
} from './options';
import { planStdio, type StdioPlan } from './stdio';

const created = channel('child_process');
const spawnTrace = tracingChannel('child_process.spawn');

/** These are emitted as 'error'. Any other failure to start is thrown. */
const RUN_TIME_FAILURES = ['EACCES', 'EAGAIN', 'EMFILE', 'ENFILE', 'ENOENT'];

/** Sockets that a child reads from, so that we must not. */
const lentSockets = new WeakSet<Socket>();

function noteClosed(child: ChildProcess): void {
  if (++child._closesGot === child._closesNeeded)
    child.emit('close', child.exitCode, child.signalCode);
}

/** Output that nobody reads would keep its pipe, and so 'close', waiting. */
function discardUnread(child: ChildProcess): void {
  for (const pipe of child.stdio ?? []) {
    if (pipe?.readable && !lentSockets.has(pipe) && !pipe._readableState.readableListening)
      pipe.resume();
  }
}

function finish(child: ChildProcess, code: number, signal: number, failure?: NativeError): void {
  if (signal === 0) child.exitCode = code;
  else child.signalCode = signalName(signal) ?? '';
  child.stdin?.destroy();
  child._handle?.close();
  child._handle = null;
  openHandles.delete(child);
  if (failure) child.emit('error', failure);
  else child.emit('exit', child.exitCode, child.signalCode);
  nextTick(discardUnread, child);
  noteClosed(child);
}

function openPipes(
  child: ChildProcess,
  plan: StdioPlan,
  pipes: number[],
  serialization: string,
): void {
  child.stdio = plan.sources.map((_, index) => {
    if (pipes[index] < 0) return null;
    const onClose = () => noteClosed(child);
    if (index > 0) child._closesNeeded++;
    if (index === plan.ipcIndex) {
      require('#child_process/channel').openChannel(child as Endpoint, pipes[index], serialization);
      if (index > 0) child.once('disconnect', () => nextTick(onClose));
      return null;
    }
    const socket = require('#net/descriptors').adoptSocket(pipes[index], { readable: index > 0 });
    return index > 0 ? socket.on('close', onClose) : socket;
  });
  [child.stdin, child.stdout, child.stderr] = child.stdio;
  for (const [index, socket] of plan.lent) {
    if (index === 1 || index === 2) continue;
    lentSockets.add(socket);
    require('#net/descriptors').stopReading(socket);
  }
}

class ChildProcessMembers extends EventEmitter {
  declare _handle: binding.ChildHandle | null;
  declare _closesNeeded: number;
  declare _closesGot: number;
  declare pid: number | undefined;
  declare connected: boolean;
  declare killed: boolean;
  declare exitCode: number | null;
  declare signalCode: string | null;
  declare spawnfile: string | null;
  declare spawnargs: string[];
  declare stdin: Socket | null;
  declare stdout: Socket | null;
  declare stderr: Socket | null;
  declare stdio: Array<Socket | null>;
  declare send: Endpoint['send'];
  declare disconnect: Endpoint['disconnect'];

  spawn(command: Command): number {
    checkObject(command, 'options');
    const plan = planStdio(command.stdio, false);
    checkOneOf(command.serialization, 'options.serialization', [undefined, 'json', 'advanced']);
    const { serialization = 'json' } = command;
    const channelPairs = [
      `NODE_CHANNEL_FD=${plan.ipcIndex}`,
      `NODE_CHANNEL_SERIALIZATION_MODE=${serialization}`,
    ];
    const launch = launchOf(command, plan.sources, plan.ipcIndex === undefined ? [] : channelPairs);
    if (plan.ipcIndex !== undefined) {
      const isStale = (pair: string, index: number) =>
        index < launch.env.length - 2 && pair.startsWith('NODE_CHANNEL_');
      launch.env = launch.env.filter((pair, index) => !isStale(pair, index));
    }
    this.spawnfile = launch.file;
    this.spawnargs = launch.args;
    if (spawnTrace.hasSubscribers) spawnTrace.start.publish({ process: this, options: command });
    const { error, handle, pid, pipes } = binding.spawn(launch, (code, signal) =>
      finish(this, code, signal),
    );
    if (error) {
      const isEmitted = RUN_TIME_FAILURES.includes(error.code as string);
      if (isEmitted) nameProgram(error, 'spawn', command);
      if (spawnTrace.hasSubscribers) spawnTrace.error.publish({ process: this, error });
      if (!isEmitted) {
        for (const fd of pipes) if (fd >= 0) closeDescriptor(fd);
        throw error;
      }
      nextTick(finish, this, error.errno as number, 0, error);
    } else {
      openHandles.add(this);
      nextTick(() => this.emit('spawn'));
      if (spawnTrace.hasSubscribers) spawnTrace.end.publish({ process: this });
    }
    this._handle = handle ?? null;
    this.pid = pid;
    if (pipes.length > 0) openPipes(this, plan, pipes, serialization);
    return error?.errno ?? 0;
  }

  kill(signal: unknown = 'SIGTERM'): boolean {
    const number = signal === 0 ? 0 : signalNumber(signal);
    if (!this._handle) return false;
    try {
      this._handle.kill(number);
    } catch (error) {
      if ((error as NativeError).code !== 'ESRCH') this.emit('error', error);
      return false;
    }
    this.killed = true;
    return true;
  }

  ref(): void {
    this._handle?.ref();
  }

  unref(): void {
    this._handle?.unref();
  }

  [Symbol.dispose](): void {
    if (!this.killed) this.kill();
  }
}

export type ChildProcess = ChildProcessMembers;

export const ChildProcess = callableClass(function ChildProcess(this: ChildProcessMembers) {
  EventEmitter.call(this);
  this._closesNeeded = 1;
  this._closesGot = 0;
  this.connected = this.killed = false;
  this.signalCode = this.exitCode = this.spawnfile = this._handle = null;
  if (created.hasSubscribers) created.publish({ process: this });
}, ChildProcessMembers);

export function spawn(file: unknown, args?: unknown, options?: unknown): ChildProcess {
  const command = commandFrom(file, args, options);
  const { timeout, signal } = command;
  checkLimits({ timeout, maxBuffer: undefined });
  checkAbortSignal(signal, 'options.signal');
  const killSignal = killSignalOf(command);
  const child = new ChildProcess();
  child.spawn(command);
  const untilEnd = (cancel: () => void) =>
    child.once(child.pid === undefined ? 'close' : 'exit', cancel);
  if (timeout) {
    const timer = setTimeout(() => child.kill(killSignal), timeout);
    untilEnd(() => clearTimeout(timer));
  }
  if (signal) {
    const onAbort = () => child.kill(killSignal) && child.emit('error', abortedBy(signal));
    if (signal.aborted) nextTick(onAbort);
    else untilEnd(addAbortListener(signal, onAbort)[Symbol.dispose]);
  }
  return child;
}
