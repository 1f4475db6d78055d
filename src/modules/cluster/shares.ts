// The sockets that the primary binds and keeps for its workers. It never accepts or reads.
import { createTurnTable } from '#binding/cluster';
import { closeDescriptor, duplicate } from '#binding/net';
import { hear, type Note, type SocketRequest, tell } from './protocol';
import type { Worker } from './worker';

interface Share {
  key: string;
  fd: number;
  /** The file of a Unix socket, which goes when the last worker has let go. */
  path: string | undefined;
  turnTable: number | undefined;
  /** The first TLS server's, so that a session resumes on any worker. */
  ticketKeys: string | undefined;
  users: Set<Worker>;
}

const shares = new Map<string, Share>();

/** A socket's path is limited in length, and the relative one may fit where the other does not. */
function shortestPath(path: string): string {
  const relative = path[0] === '\0' ? path : require('#path/index').default.relative('', path);
  return relative.length < path.length ? relative : path;
}

function bind(request: SocketRequest): number {
  const { type, path, backlog = 0 } = request;
  const fd = type
    ? require('#dgram/state').bindDescriptor({ ...request, type })
    : require('#net/listen').bindDescriptor({
        ...request,
        backlog,
        path: path && shortestPath(path),
      });
  return request.fd === undefined ? fd : duplicate(fd);
}

function open({ key, request, ticketKeys }: Note & { act: 'acquire' }, takesTurns: boolean): Share {
  const fd = bind(request);
  const path = request.path?.[0] === '\0' ? undefined : request.path;
  if (path && takesTurns && request.readableAll && request.writableAll)
    require('#fs/index').default.chmodSync(path, 0o666);
  const turnTable = takesTurns && !request.type ? createTurnTable() : undefined;
  const share = { key, fd, path, turnTable, ticketKeys, users: new Set<Worker>() };
  if (!shares.has(key)) shares.set(key, share);
  return share;
}

function leave(share: Share, worker: Worker): void {
  share.users.delete(worker);
  if (share.users.size > 0) return;
  closeDescriptor(share.fd, share.path);
  if (share.turnTable !== undefined) closeDescriptor(share.turnTable);
  if (shares.get(share.key) === share) shares.delete(share.key);
}

/** Answers a worker's requests for sockets, and takes them all back when it disconnects. */
export function serveSockets(worker: Worker, takesTurns: boolean): void {
  const held = new Map<number, Share>();
  function grant(note: Note & { act: 'acquire' }): void {
    const { ticket } = note;
    let share = shares.get(note.key);
    try {
      // A worker that asks twice gets what a second `bind` would give it.
      if (!share || share.users.has(worker)) share = open(note, takesTurns);
    } catch (failure) {
      const { code = 'EINVAL' } = failure as { code?: string };
      tell(worker.process, { act: 'refused', ticket, code });
      return;
    }
    share.users.add(worker);
    held.set(ticket, share);
    if (share.turnTable !== undefined)
      tell(worker.process, { act: 'turns', ticket }, share.turnTable);
    tell(worker.process, { act: 'granted', ticket, ticketKeys: share.ticketKeys }, share.fd);
  }
  function release(ticket: number): void {
    const share = held.get(ticket);
    held.delete(ticket);
    if (share) leave(share, worker);
  }
  hear(worker.process, (note) => {
    // One that has been told to disconnect starts no more servers.
    if (note.act === 'acquire' && !worker.exitedAfterDisconnect) grant(note);
    else if (note.act === 'release') release(note.ticket);
  });
  worker.process.once('disconnect', () => [...held.keys()].forEach(release));
}
