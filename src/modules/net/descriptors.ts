// Moves sockets and servers between processes as bare descriptors.
import * as binding from '#binding/net';
import type { Server } from './server';
import { kState, Socket, type SocketOptions } from './socket';

/** Undefined unless it is open. The descriptor stays the owner's. */
export function descriptorOf(owner: Socket | Server): number | undefined {
  const fd = owner._handle?.descriptor() ?? -1;
  return fd < 0 ? undefined : fd;
}

/** Takes over a connected socket or a pipe. */
export const adoptSocket = (fd: number, options?: SocketOptions): Socket =>
  new Socket({ ...options, handle: binding.openStream(fd) });

/** Takes over a bound socket. The server is listening when this returns. */
export const adoptServer = (fd: number): Server =>
  new (require('#net/server').Server)().listen({ fd, exclusive: true });

/** Leaves what arrives to a child process that shares the descriptor, until the socket is resumed. */
export function stopReading(socket: Socket): void {
  socket.pause();
  socket._readableState.reading = socket[kState].isReading = false;
  socket._handle?.setReading(false);
}
