// `node:cluster` as a worker sees it.
import { endWithParent } from '#binding/child_process';
import { EventEmitter } from '#events/emitter';
import { borrowSocketsFor, closeBorrowers } from './borrow';
import { hear, tell } from './protocol';
import { role } from './role';
import { Worker, type WorkerProcess } from './worker';

/** How long a worker has to exit by itself once its primary is gone. */
const ORPHAN_GRACE_MS = 500;

const primary = process as unknown as WorkerProcess;

export const cluster = Object.assign(new EventEmitter(), {
  isWorker: true,
  isMaster: false,
  isPrimary: false,
  worker: null as Worker | null,
  Worker,
});

function leave(): void {
  tell(primary, { act: 'leaving' });
}

function hangUp(): void {
  if (primary.connected) primary.disconnect();
}

function disconnect(this: Worker): Worker {
  if (this.state === 'disconnecting' || this.state === 'destroying') return this;
  this.state = 'disconnecting';
  if (this.exitedAfterDisconnect) return this; // The primary has asked already.
  this.exitedAfterDisconnect = true;
  closeBorrowers(leave);
  return this;
}

function destroy(this: Worker): void {
  if (this.state === 'destroying') return;
  this.exitedAfterDisconnect = true;
  if (!this.isConnected()) process.exit(0);
  this.state = 'destroying';
  process.once('disconnect', () => process.exit(0));
  leave();
}

export function startWorker(): void {
  Object.assign(Worker.prototype, { disconnect, destroy });
  const worker = new Worker({
    id: Number(process.env.NODE_UNIQUE_ID),
    process: primary,
    state: 'online',
  });
  cluster.worker = worker;
  role.ofWorker = cluster;
  endWithParent((primary.channel as { fd: number }).fd, ORPHAN_GRACE_MS);
  process.once('disconnect', () => {
    worker.emit('disconnect');
    if (!worker.exitedAfterDisconnect) process.exit(0);
  });
  borrowSocketsFor(worker);
  hear(primary, (note) => {
    if (note.act === 'leaving') hangUp();
    // One that is leaving by itself is closing its servers already.
    else if (note.act === 'disconnect' && !worker.exitedAfterDisconnect) {
      worker.exitedAfterDisconnect = true;
      closeBorrowers(hangUp);
    }
  });
  tell(primary, { act: 'online' });
}
