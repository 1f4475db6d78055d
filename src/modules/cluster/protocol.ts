// What a primary and its workers say to each other.
import type { Endpoint } from '#child_process/channel';
import type { BindRequest } from '#dgram/state';
import type { ListenRequest } from '#net/listen';

/** A socket that a worker wants to share. One with a `type` is for datagrams. */
export type SocketRequest = Partial<ListenRequest & BindRequest>;

export interface ListeningInfo {
  addressType: number | string;
  address: string | null;
  port: number;
  fd: number | undefined;
}

export type Note =
  | { act: 'online' }
  | { act: 'listening'; info: ListeningInfo }
  /** `key` is the same for all workers that mean the same socket; `ticket` is this one's own. */
  | { act: 'acquire'; ticket: number; key: string; request: SocketRequest; ticketKeys?: string }
  | { act: 'release'; ticket: number }
  /** Comes with the table for taking turns, just before 'granted'. */
  | { act: 'turns'; ticket: number }
  | { act: 'granted'; ticket: number; ticketKeys?: string }
  | { act: 'refused'; ticket: number; code: string }
  /** From the primary: close your servers and disconnect. */
  | { act: 'disconnect' }
  /** From a worker: its disconnection will be deliberate. The primary echoes it. */
  | { act: 'leaving' };

const CMD = 'NODE_CLUSTER';

/** Sends a copy of the descriptor `fd` too. A peer that has gone is no error. */
export function tell(peer: Endpoint, note: Note, fd?: number): void {
  if (!peer.connected) return;
  const handle =
    fd === undefined ? undefined : new (require('#child_process/handles').BareDescriptor)(fd);
  peer.send({ cmd: CMD, ...note }, handle, { swallowErrors: true });
}

export function hear(peer: Endpoint, listener: (note: Note, fd: number | undefined) => void): void {
  peer.on(
    'internalMessage',
    (message, handle) => message.cmd === CMD && listener(message, handle?.fd),
  );
}
