// How a worker's servers and UDP sockets get their descriptors from the primary.
import { closeDescriptor } from '#binding/net';
import type { Endpoint } from '#child_process/channel';
import { bindHook } from '#dgram/state';
import type { EventEmitter } from '#events/emitter';
import { isIP } from '#net/addresses';
import { listenHook } from '#net/listen';
import { restWhileFull } from './capacity';
import { hear, type SocketRequest, tell } from './protocol';
import type { Worker } from './worker';

interface Borrower extends EventEmitter {
  address(): unknown;
  close(callback?: AnyFunction): unknown;
  getTicketKeys?(): { toString(encoding: string): string };
  setTicketKeys?(keys: Uint8Array): void;
}

interface Loan {
  key: string;
  request: SocketRequest;
  borrower: Borrower;
  isGranted: boolean;
  turnTable?: number;
  settle(error: Error | null, fd: number): void;
}

const primary = process as Endpoint;
const loans = new Map<number, Loan>();
let lastTicket = 0;

/** Port 0 means one port for each worker's first such socket, another for its second, and so on. */
function keyFor({ type, address, port, path, fd }: SocketRequest): string {
  const base = JSON.stringify([type, address, port, path, fd]);
  if (port !== 0) return base;
  const taken = new Set(Array.from(loans.values(), (loan) => loan.key));
  let ordinal = 0;
  while (taken.has(`${base}${ordinal}`)) ordinal++;
  return `${base}${ordinal}`;
}

function bindError(code: string, { address, path, port }: SocketRequest): Error {
  const place = path ?? address;
  const error = require('#internal/system_errors').networkError(
    code,
    'bind',
    place ?? (port ? 'null' : ''),
    port,
  );
  return Object.assign(error, { address: place ?? null }, path === undefined ? {} : { port: -1 });
}

function reportListening(
  worker: Worker,
  borrower: Borrower,
  { type, address, port, path, fd }: SocketRequest,
): void {
  const addressType = type ?? (path === undefined ? isIP(address) || 4 : -1);
  const bound = (borrower.address() as { port?: number } | null)?.port;
  worker.state = 'listening';
  tell(primary, {
    act: 'listening',
    info: { addressType, address: path ?? address ?? null, port: bound ?? port ?? -1, fd },
  });
}

type OnAnswer = (error: Error | null, fd: number, release: () => void, turnTable?: number) => void;

function borrow(
  worker: Worker,
  request: SocketRequest,
  borrower: Borrower,
  onAnswer: OnAnswer,
): void {
  const ticket = ++lastTicket;
  const onListening = () => reportListening(worker, borrower, request);
  const release = () => {
    borrower.removeListener('listening', onListening);
    if (loans.delete(ticket)) tell(primary, { act: 'release', ticket });
  };
  const loan: Loan = {
    key: keyFor(request),
    request,
    borrower,
    isGranted: false,
    settle(error, fd) {
      loan.isGranted = !error;
      if (error) loans.delete(ticket);
      // First, since a listener of the script's may close the socket again.
      else borrower.prependOnceListener('listening', onListening);
      onAnswer(error, fd, release, loan.turnTable);
      if (loan.turnTable !== undefined) closeDescriptor(loan.turnTable);
    },
  };
  loans.set(ticket, loan);
  const ticketKeys = borrower.getTicketKeys?.().toString('hex');
  tell(primary, { act: 'acquire', ticket, key: loan.key, request, ticketKeys });
}

export function borrowSocketsFor(worker: Worker): void {
  hear(primary, (note, fd) => {
    const loan = 'ticket' in note ? loans.get(note.ticket) : undefined;
    if (!loan) return;
    if (note.act === 'turns') loan.turnTable = fd;
    else if (note.act === 'refused') {
      loan.settle(bindError(note.code, loan.request), -1);
    } else if (note.act === 'granted') {
      if (note.ticketKeys) loan.borrower.setTicketKeys?.(Uint8Array.fromHex(note.ticketKeys));
      loan.settle(fd === undefined ? bindError('EMFILE', loan.request) : null, fd ?? -1);
    }
  });

  bindHook.supply = (request, socket, done) => borrow(worker, request, socket, done);
  listenHook.supply = (request, server, done) => {
    const { path } = request;
    const absolute = path && path[0] !== '\0' ? require('#path/index').default.resolve(path) : path;
    borrow(worker, { ...request, path: absolute }, server, (error, fd, release, turnTable) => {
      const earlier = server._handle;
      done(error, fd);
      const handle = server._handle;
      if (!handle || handle === earlier) return release();
      if (turnTable !== undefined) {
        handle.takeTurns(turnTable);
        restWhileFull(server, handle);
      }
      const { close } = handle;
      handle.close = (onClosed) => {
        close.call(handle, onClosed);
        release();
      };
    });
  };
}

/** Closes every shared server and socket, and calls back once their connections have ended. */
export function closeBorrowers(callback: () => void): void {
  const open = [...loans.values()].filter((loan) => loan.isGranted);
  let left = open.length;
  if (left === 0) callback();
  for (const { borrower } of open) borrower.close(() => --left === 0 && callback());
}
