// Winds an instance down. The supervisor keeps the deadline, and kills it there whatever happens here.
import { now } from '#binding/timers';
import type { Server as HttpServer } from '#http/server';
import type { Http2Server } from '#http2/server';
import type { Server } from '#net/server';
import type { Socket } from '#net/socket';
import { setInterval, setTimeout } from '#timers/index';

const CHECK_INTERVAL_MS = 10;
// When the service stops, a client that has been quiet this long is not about to send a request.
const IDLE_GRACE_MS = 250;
// Shares of the deadline: after the first, what is left is asked to go; at the second, it is left.
const PATIENCE = 0.75;
const LAST_CALL = 0.9;
// A close frame with status 1001, "going away" (RFC 6455, 5.5.1 and 7.4.1).
const GOING_AWAY = new Uint8Array([0x88, 2, 0x03, 0xe9]);

const webSockets = new Set<Socket>();

const settingsOf = (server: Server) =>
  'closeIdleConnections' in server
    ? (server as HttpServer)[require('#http/server_connection').kSettings]
    : undefined;

const sessionsOf = (server: Server) =>
  'updateSettings' in server
    ? (server as Http2Server)[require('#http2/server').kSessions]
    : undefined;

export function watchUpgrades(server: Server): void {
  const settings = settingsOf(server);
  if (settings === undefined) return;
  settings.onUpgrade = (request, socket) => {
    if (!/^websocket$/i.test(`${request.headers.upgrade}`)) return;
    webSockets.add(socket.once('close', () => webSockets.delete(socket)));
  };
}

function stopListening(server: Server): void {
  const address = server.address();
  server.address = () => address;
  server._handle?.close();
}

/** Services written for a container listen for SIGTERM, and those written for PM2 for SIGINT. */
const signalHeard = (): string | undefined =>
  ['SIGTERM', 'SIGINT'].find((name) => process.listenerCount(name) > 0);

/** `isMovable` says whether a server's connections can go to a sibling, and need not be closed. */
export function drain(
  servers: Server[],
  deadline: number,
  isReload: boolean,
  isMovable: (server: Server) => boolean,
): void {
  const began = now();
  for (const server of servers) {
    stopListening(server);
    const settings = settingsOf(server);
    if (settings) settings.isDraining = !(isReload && isMovable(server));
    sessionsOf(server)?.drain();
  }

  let isSignalled = false;
  const timer = setInterval(() => {
    const elapsed = now() - began;
    const isLate = elapsed > PATIENCE * deadline;
    if (isLate || (!isReload && elapsed > IDLE_GRACE_MS)) {
      for (const server of servers) (server as Partial<HttpServer>).closeIdleConnections?.();
      for (const server of servers) sessionsOf(server)?.close();
    }
    if (isLate) {
      for (const socket of webSockets)
        if (socket.writable && socket.bytesWritten) socket.end(GOING_AWAY);
    }
    const isAnswering = servers.some(
      (server) => settingsOf(server)?.connections.size || sessionsOf(server)?.isAnswering,
    );
    if (isSignalled || (isAnswering && !isLate)) return;
    const signal = signalHeard();
    if (signal !== undefined) {
      isSignalled = true;
      timer.unref();
      process.kill(process.pid, signal);
      // Nothing else may be left to keep the loop turning until it arrives.
      setTimeout(() => {}, CHECK_INTERVAL_MS);
    } else if (
      servers.every((server) => server._connections === 0) ||
      (!isAnswering && elapsed > LAST_CALL * deadline)
    ) {
      process.exit();
    }
  }, CHECK_INTERVAL_MS);
}
