// Moves a TCP socket, server or bound socket to another thread, as a copy of its descriptor.
import * as binding from '#binding/net';
import type { HostDescription } from '#internal/cloning';
import { packDescriptor, unpackDescriptor } from '#internal/descriptor_parcel';
import { plainError } from '#internal/errors';
import { adoptBound, type BoundSocket, boundTo } from './bound_socket';
import { adoptSocket } from './descriptors';
import { Server, type ServerOptions, stopListening } from './server';
import type { Socket } from './socket';
import { kState } from './socket_state';

interface Parcel {
  /** Closes the descriptor in it if the message is never received. */
  owner: unknown;
  options: ServerOptions;
}

function pack(name: string, fd: number, isFresh: boolean, options: ServerOptions): HostDescription {
  if (!isFresh || binding.descriptorKind(fd) !== 'TCP') {
    throw plainError(
      'ERR_WORKER_HANDLE_NOT_TRANSFERABLE',
      `net.${name} cannot be transferred in its current state; it must be a freshly created or ` +
        'accepted handle that has not started reading and has no pending writes',
    );
  }
  const data: Parcel = { owner: packDescriptor(binding.duplicate(fd)), options };
  return { unit: '#net/transfer', reviver: `revive${name}`, data };
}

const unpack = ({ owner }: Parcel): number => unpackDescriptor(owner);

export function transferSocket(socket: Socket): HostDescription {
  const isUsed = socket.connecting || socket.bytesRead || socket.bytesWritten;
  const isClaimed = 'encrypted' in socket || socket[kState].nativeReader;
  const fd = socket._handle?.descriptor() ?? -1;
  const { allowHalfOpen } = socket;
  const description = pack('Socket', fd, !isUsed && !isClaimed, { allowHalfOpen });
  socket.destroy();
  return description;
}

export function transferServer(server: Server): HostDescription {
  const { allowHalfOpen, pauseOnConnect, noDelay, keepAlive, highWaterMark, blockList } = server;
  const description = pack('Server', server._handle?.descriptor() ?? -1, true, {
    allowHalfOpen,
    pauseOnConnect,
    noDelay,
    keepAlive,
    keepAliveInitialDelay: server.keepAliveInitialDelay * 1000,
    highWaterMark,
    blockList,
  });
  stopListening(server);
  return description;
}

export function transferBound(socket: BoundSocket): HostDescription {
  const description = pack('BoundSocket', socket.fd(), true, {});
  binding.closeDescriptor(adoptBound(socket).fd);
  return description;
}

export const reviveSocket = (parcel: Parcel): Socket =>
  adoptSocket(unpack(parcel), { ...parcel.options });
export const reviveServer = (parcel: Parcel): Server =>
  new Server(parcel.options).listen({ fd: unpack(parcel), exclusive: true });
export const reviveBoundSocket = (parcel: Parcel): BoundSocket => boundTo(unpack(parcel));
