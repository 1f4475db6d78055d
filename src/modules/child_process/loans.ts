// Connections that a server has sent to another process. The server still reports them in
// `getConnections` and waits for them when it closes, by asking that process as Node does.
import type { Borrower, Server } from '#net/server';
import type { Socket } from '#net/socket';
import type { Endpoint } from './channel';

const COUNT = ['NODE_SOCKET_GET_COUNT', 'NODE_SOCKET_COUNT'] as const;
const CLOSE = ['NODE_SOCKET_NOTIFY_CLOSE', 'NODE_SOCKET_ALL_CLOSED'] as const;
const QUIETLY = { swallowErrors: true };

/** A peer that has gone has no connections left. */
function ask(
  peer: Endpoint,
  key: string,
  [question, answer]: readonly string[],
  done: (count: number) => void,
): void {
  const onMessage = (message: { cmd: string; key: string; count?: number }) => {
    if (message.cmd === answer && message.key === key) settle(message.count);
  };
  const settle = (count = 0) => {
    peer.off('internalMessage', onMessage).off('disconnect', settle);
    done(count);
  };
  peer.on('internalMessage', onMessage).on('disconnect', settle);
  peer.send({ cmd: question, key }, undefined, QUIETLY);
}

/** Returns the key by which both processes know the server. */
export function lend(peer: Endpoint, server: Server): string {
  const key = `${server._connectionKey}`;
  server._borrowers ??= new Map<object, Borrower>();
  if (server._borrowers.has(peer)) return key;
  server._borrowers.set(peer, {
    count: (done) => ask(peer, key, COUNT, done),
    whenClosed: (done) => ask(peer, key, CLOSE, done),
  });
  peer.once('disconnect', () => server._borrowers?.delete(peer));
  return key;
}

/** Stands in for the server in the borrowing process: a socket tells it when it is destroyed. */
class DistantServer {
  open = 0;
  #isAwaited = false;
  readonly #answer: (cmd: string) => void;

  constructor(peer: Endpoint, key: string) {
    this.#answer = (cmd) => peer.send({ cmd, key, count: this.open }, undefined, QUIETLY);
    peer.on('internalMessage', (message) => {
      if (message.key !== key) return;
      if (message.cmd === COUNT[0]) this.#answer(COUNT[1]);
      if (message.cmd !== CLOSE[0]) return;
      this.#isAwaited = true;
      this.#reportIfClosed();
    });
  }

  #reportIfClosed(): void {
    if (!this.#isAwaited || this.open > 0) return;
    this.#isAwaited = false;
    this.#answer(CLOSE[1]);
  }

  _connectionClosed(): void {
    this.open--;
    this.#reportIfClosed();
  }
}

const serversByPeer = new WeakMap<Endpoint, Map<string, DistantServer>>();

export function borrow(peer: Endpoint, key: string, socket: Socket): void {
  const server = serversByPeer
    .getOrInsertComputed(peer, () => new Map<string, DistantServer>())
    .getOrInsertComputed(key, () => new DistantServer(peer, key));
  server.open++;
  socket._server = server as unknown as Server;
}
