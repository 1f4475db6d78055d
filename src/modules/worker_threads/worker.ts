// A worker, as its parent sees it.
import * as binding from '#binding/worker';
import { EventEmitter, type EventName } from '#events/emitter';
import { checkNumber, checkObject } from '#internal/arguments';
import { announce } from '#internal/async_frame';
import { plainError } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import type { Utilization } from '#perf_hooks/utilization';
import { isStreamInUse } from '#process/output';
import type { Readable } from '#stream/readable';
import type { Writable } from '#stream/writable';
import './atomics';
import type { Thrown } from './errors';
import { environmentData } from './identity';
import { checkedOptions, entryFrom, type WorkerOptions } from './options';
import { flushPort, MessageChannel, type MessagePort } from './port';
import type { Entry, Greeting, Output } from './protocol';
import { sortTransfers } from './transfer';

const OUTPUTS = ['stdout', 'stderr'] as const;
const kEntry = Symbol('entry');
const notRunning = () => plainError('ERR_WORKER_NOT_RUNNING', 'Worker instance not running');

const portStreams = () => require('#worker_threads/port_streams');

function profileHandle(finish: () => Promise<string>): object {
  let profile: Promise<string> | undefined;
  const stop = () => (profile ??= finish());
  return { stop, [Symbol.asyncDispose]: stop };
}

/** A script that has replaced `write` expects to see its workers' output too. */
const isPatched = (name: Output): boolean =>
  isStreamInUse(name === 'stdout' ? 1 : 2) && Object.hasOwn(process[name], 'write');

export class Worker extends EventEmitter {
  #handle: binding.WorkerHandle | undefined;
  readonly #port: MessagePort;
  readonly #control: MessagePort;
  readonly #greeting: Pick<Greeting, 'threadId' | 'threadName' | 'resourceLimits'>;
  readonly #outputs: Partial<Record<Output, Readable>> = {};
  #isOnline = false;
  #isHeld = true;
  #hasExited = false;
  readonly #stdin: Writable | null = null;

  readonly performance = {
    eventLoopUtilization: (later?: Utilization, earlier?: Utilization): Utilization => {
      const times = this.#isOnline ? this.#handle?.loopTimes() : undefined;
      return require('#perf_hooks/utilization').utilization(times ?? [0, 0], later, earlier);
    },
  };

  constructor(filename: unknown, options: WorkerOptions & { [kEntry]?: Entry } = {}) {
    super();
    const { native, argv, name, limits } = checkedOptions(options);
    const entry = options[kEntry] ?? entryFrom(filename, options.eval);
    const isCaptured = (name: Output) => Boolean(options[name]) || isPatched(name);
    const captured = [isCaptured('stdout'), isCaptured('stderr')] as const;
    const [own, control] = [new MessageChannel(), new MessageChannel()];
    this.#port = own.port1;
    this.#control = control.port1;
    this.#greeting = { threadId: binding.nextThreadId(), threadName: name, resourceLimits: limits };
    const greeting: Greeting = {
      ...this.#greeting,
      entry,
      argv,
      environmentData,
      workerData: options.workerData,
      hasStdin: Boolean(options.stdin),
      closesDescriptors: options.trackUnmanagedFds ?? true,
      parentHasChannel: process.send !== undefined,
      parentPort: own.port2,
      control: control.port2,
    };
    try {
      const transfers = sortTransfers(greeting, [
        own.port2,
        control.port2,
        ...Array.from(options.transferList ?? []),
      ]);
      this.#handle = binding.startWorker(
        greeting.threadId,
        { ...native, captured },
        greeting,
        transfers,
        () => this.#onOnline(),
        (...ending) => this.#onExit(...ending),
      );
    } catch (error) {
      for (const port of [own.port1, own.port2, control.port1, control.port2]) port.close();
      throw error;
    }

    announce('WORKER', { hasRef: () => (this.#hasExited ? undefined : this.#isHeld) });
    this.#connectPorts();
    for (const [index, name] of OUTPUTS.entries())
      if (captured[index]) this.#output(name, Boolean(options[name]));
    if (options.stdin) this.#stdin = portStreams().writeToPort(this.#control, 'stdin', false);
    if (entry.kind === 'unit') return;
    nextTick(() => process.emit('worker', this));
    require('#diagnostics_channel/index').channel('worker_threads').publish({ worker: this });
  }

  /** Messages wait in the port until somebody listens for them. */
  #connectPorts(): void {
    const forward = (message: unknown) => this.emit('message', message);
    this.#port.on('messageerror', (error) => this.emit('messageerror', error));
    this.on('newListener', (name: EventName) => {
      if (name === 'message' && this.listenerCount(name) === 0) this.#port.on(name, forward);
    });
    this.on('removeListener', (name: EventName) => {
      if (name === 'message' && this.listenerCount(name) === 0) this.#port.off(name, forward);
    });
  }

  #output(name: Output, isExclusive = false): Readable {
    if (this.#outputs[name] === undefined) {
      const stream = portStreams().readFromPort(this.#control, name, isExclusive);
      this.#outputs[name] = stream;
      this.#handle?.capture(name === 'stderr');
      if (this.#handle === undefined) stream.push(null);
      else if (!isExclusive) stream.on('data', (chunk) => process[name].write(chunk));
    }
    return this.#outputs[name];
  }

  #onOnline(): void {
    this.#isOnline = true;
    this.emit('online');
  }

  #onExit(code: number, uncaught: unknown, failure: Error | undefined): void {
    flushPort(this.#port);
    flushPort(this.#control);
    this.#port.close();
    this.#control.close();
    for (const stream of Object.values(this.#outputs)) if (!stream.readableEnded) stream.push(null);
    try {
      if (uncaught !== undefined)
        this.emit('error', require('#worker_threads/errors').reviveThrown(uncaught as Thrown));
      this.#handle = undefined;
      if (failure !== undefined) this.emit('error', failure);
    } finally {
      this.#handle = undefined;
      // After a tick, so that the output streams have delivered what they hold.
      nextTick(() => {
        this.emit('exit', code);
        this.#hasExited = true;
        this.removeAllListeners();
      });
    }
  }

  #ask<Answer, Args extends unknown[]>(
    question: (
      handle: binding.WorkerHandle,
      done: (error: Error | null, answer: Answer) => void,
      ...args: Args
    ) => void,
    ...args: Args
  ): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (this.#handle === undefined) throw notRunning();
      question(this.#handle, (error, answer) => (error ? reject(error) : resolve(answer)), ...args);
    });
  }

  get threadId(): number {
    return this.#handle ? this.#greeting.threadId : -1;
  }
  get threadName(): string | null {
    return this.#handle ? this.#greeting.threadName : null;
  }
  get resourceLimits(): object {
    return this.#handle ? { ...this.#greeting.resourceLimits } : {};
  }
  get stdin(): Writable | null {
    return this.#stdin;
  }
  get stdout(): Readable {
    return this.#output('stdout');
  }
  get stderr(): Readable {
    return this.#output('stderr');
  }

  postMessage(...args: [value: unknown, transfer?: unknown]): void {
    if (this.#handle) this.#port.postMessage(...args);
  }

  terminate(): Promise<number | undefined> {
    if (this.#handle === undefined) return Promise.resolve(undefined);
    this.ref();
    this.#handle.terminate();
    return new Promise((resolve) => this.once('exit', resolve));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.terminate();
  }

  ref(): void {
    this.#isHeld = true;
    this.#handle?.setHeld(true);
    this.#port.ref();
  }

  unref(): void {
    this.#isHeld = false;
    this.#handle?.setHeld(false);
    this.#port.unref();
  }

  cpuUsage(previous?: unknown): Promise<unknown> {
    if (previous) {
      checkObject(previous, 'prev');
      for (const key of ['user', 'system'])
        checkNumber(Reflect.get(previous, key), `prev.${key}`, 0, Number.MAX_SAFE_INTEGER);
    }
    const { cpuSince } = require('#process/usage');
    return this.#ask(binding.resourceUsage).then((figures) => cpuSince(figures, previous));
  }

  async getHeapStatistics(): Promise<object> {
    const figures = Object.fromEntries(await this.#ask(binding.heapStatistics));
    return { ...figures, does_zap_garbage: Boolean(figures.does_zap_garbage) };
  }

  getHeapSnapshot(options?: unknown): Promise<Readable> {
    const { Readable } = require('#stream/index').default;
    return this.#ask(binding.takeSnapshot, require('#v8/options').snapshotOptions(options)).then(
      (pieces) => Readable.from(pieces, { objectMode: false }),
    );
  }

  startCpuProfile(options?: unknown): Promise<object> {
    return this.#ask(
      binding.startCpuProfile,
      require('#v8/options').cpuProfileOptions(options),
    ).then((id) => profileHandle(() => this.#ask(binding.stopCpuProfile, id)));
  }

  startHeapProfile(options?: unknown): Promise<object> {
    return this.#ask(
      binding.startHeapProfile,
      require('#v8/options').heapProfileOptions(options),
    ).then(() => profileHandle(() => this.#ask(binding.stopHeapProfile)));
  }
}

/** A worker that calls the unit's `runInWorker(workerData)`. */
export function startInternalWorker(id: keyof Units, options: WorkerOptions): Worker {
  return new Worker('', { ...options, [kEntry]: { kind: 'unit', id } });
}
