// `cluster.Worker`. Each side of the cluster adds its own `disconnect` and `destroy`.
import type { Endpoint } from '#child_process/channel';
import { EventEmitter } from '#events/emitter';
import { callableClass } from '#internal/callable_class';

export interface WorkerProcess extends Endpoint {
  exitCode?: number | null;
  signalCode?: string | null;
  kill(signal?: string): unknown;
}

class WorkerMembers extends EventEmitter {
  declare id: number;
  declare state: string;
  declare process: WorkerProcess;
  declare exitedAfterDisconnect: boolean | undefined;
  declare disconnect: (this: Worker) => Worker;
  declare destroy: (this: Worker, signal?: string) => void;

  kill(signal?: string): void {
    this.destroy(signal);
  }

  send(...args: Parameters<Endpoint['send']>): boolean {
    return this.process.send(...args);
  }

  isDead(): boolean {
    return this.process.exitCode != null || this.process.signalCode != null;
  }

  isConnected(): boolean {
    return this.process.connected === true;
  }
}

export type Worker = WorkerMembers;

export const Worker = callableClass(function Worker(
  this: WorkerMembers,
  options?: { id?: number; state?: string; process?: WorkerProcess },
): unknown {
  if (!(this instanceof Worker)) return Reflect.construct(Worker, [options]);
  EventEmitter.call(this);
  this.exitedAfterDisconnect = undefined;
  this.state = options?.state || 'none';
  this.id = (options?.id ?? 0) | 0;
  if (!options?.process) return undefined;
  this.process = options.process;
  for (const name of ['error', 'message'])
    this.process.on(name, (...args) => this.emit(name, ...args));
  return undefined;
}, WorkerMembers);
