// `node:cluster` as the primary sees it.
import { EventEmitter } from '#events/emitter';
import { checkOneOf } from '#internal/arguments';
import { nextTick } from '#internal/ticks';
import { hear, tell } from './protocol';
import { serveSockets } from './shares';
import { Worker, type WorkerProcess } from './worker';

const SCHED_NONE = 1;
const SCHED_RR = 2;

interface Settings {
  exec?: string;
  args?: string[];
  [forkOption: string]: unknown;
}

let lastId = 0;
/** Fixed by the first `setupPrimary`. */
let takesTurns: boolean | undefined;
/** Workers that have not both exited and disconnected. */
const living = new Set<Worker>();
const whenEmpty: AnyFunction[] = [];

function setupPrimary(options?: Settings): void {
  const defaults = {
    args: process.argv.slice(2),
    exec: process.argv[1],
    execArgv: process.execArgv,
    silent: false,
  };
  const settings = { ...defaults, ...cluster.settings, ...options };
  cluster.settings = settings;
  if (takesTurns === undefined)
    checkOneOf(cluster.schedulingPolicy, 'cluster.schedulingPolicy', [SCHED_NONE, SCHED_RR]);
  takesTurns ??= cluster.schedulingPolicy !== SCHED_NONE;
  nextTick(() => cluster.emit('setup', settings));
}

function forget(worker: Worker): void {
  delete cluster.workers[worker.id];
  living.delete(worker);
  if (living.size > 0) return;
  for (const callback of whenEmpty.splice(0)) callback();
}

function announce(worker: Worker, state: string, event: string, ...args: unknown[]): void {
  worker.state = state;
  worker.emit(event, ...args);
  cluster.emit(event, worker, ...args);
}

function follow(worker: Worker): void {
  let endsToCome = 2;
  const onEnd = (state: string, event: string) => {
    worker.process.once(event, (...args) => {
      if (--endsToCome === 0) forget(worker);
      worker.exitedAfterDisconnect = Boolean(worker.exitedAfterDisconnect);
      announce(worker, state, event, ...args);
    });
  };
  onEnd('dead', 'exit');
  onEnd('disconnected', 'disconnect');
  worker.on('message', (message, handle) => cluster.emit('message', worker, message, handle));
  hear(worker.process, (note) => {
    if (note.act === 'online') announce(worker, 'online', 'online');
    else if (note.act === 'listening')
      announce(worker, 'listening', 'listening', { ...note.info, fd: note.info.fd });
    else if (note.act === 'leaving') {
      worker.exitedAfterDisconnect = true;
      tell(worker.process, note);
    }
  });
}

function fork(variables?: object): Worker {
  cluster.setupPrimary();
  const id = ++lastId;
  const { exec, args, cwd, serialization, silent, windowsHide, execArgv, stdio, gid, uid } =
    cluster.settings;
  const env = { ...process.env, ...variables, NODE_UNIQUE_ID: `${id}` };
  const options = { cwd, env, serialization, silent, windowsHide, execArgv, stdio, gid, uid };
  const child = require('#child_process/index').default.fork(exec, args, options);
  const worker = new Worker({ id, process: child as WorkerProcess });
  serveSockets(worker, takesTurns === true);
  follow(worker);
  nextTick(() => cluster.emit('fork', worker));
  cluster.workers[id] = worker;
  living.add(worker);
  return worker;
}

function disconnect(callback?: unknown): void {
  const workers = Object.values(cluster.workers);
  for (const worker of workers) if (worker.isConnected()) worker.disconnect();
  if (typeof callback !== 'function') return;
  if (workers.length === 0) nextTick(callback as AnyFunction);
  else whenEmpty.push(callback as AnyFunction);
}

Worker.prototype.disconnect = function disconnect() {
  this.exitedAfterDisconnect = true;
  tell(this.process, { act: 'disconnect' });
  delete cluster.workers[this.id];
  return this;
};

Worker.prototype.destroy = function destroy(signal) {
  this.process.kill(signal || 'SIGTERM');
};

export const cluster = Object.assign(new EventEmitter(), {
  isWorker: false,
  isMaster: true,
  isPrimary: true,
  Worker,
  workers: {} as Record<number, Worker>,
  settings: {} as Settings,
  SCHED_NONE,
  SCHED_RR,
  schedulingPolicy: process.env.NODE_CLUSTER_SCHED_POLICY === 'none' ? SCHED_NONE : SCHED_RR,
  setupPrimary,
  setupMaster: setupPrimary,
  fork,
  disconnect,
});
