// Sockets and servers that travel with a message.
import { closeDescriptor, duplicate, openStream } from '#binding/net';
import { typeError } from '#internal/errors';
import { adoptServer, adoptSocket, descriptorOf } from '#net/descriptors';
import { Server } from '#net/server';
import { kState, Socket } from '#net/socket';
import type { Endpoint, SendOptions } from './channel';
import { borrow, lend } from './loans';

export interface Envelope {
  cmd: string;
  type?: string;
  msg?: unknown;
  dgramType?: string;
  /** Names the server that accepted a connection. */
  key?: string;
}

export interface Parcel {
  envelope: Envelope;
  /** Undefined once the handle is closed. */
  descriptor(): number | undefined;
  /** Call it when the receiver has answered, or gone. */
  release?(): void;
}

/** Travels as nothing but a descriptor, and is not confirmed. Whoever receives one owns it. */
export class BareDescriptor {
  readonly fd: number;

  constructor(fd: number) {
    this.fd = fd;
  }
}

/** Takes the connection from its socket without an event, since the connection itself goes on. */
function takeFrom(socket: Socket): Omit<Parcel, 'envelope'> {
  const fd = duplicate(descriptorOf(socket) as number);
  socket.setTimeout(0);
  socket[kState].nativeReader?.letGo?.();
  socket._handle?.close();
  socket._server?._connectionClosed();
  socket._handle = socket._server = null;
  return { descriptor: () => fd, release: () => closeDescriptor(fd) };
}

/** The handle's type in the protocol, and how to find its descriptor. */
export function checkHandle(handle: unknown): [string, () => number | undefined] {
  if (handle instanceof BareDescriptor) return ['descriptor', () => handle.fd];
  if (handle instanceof Server) return ['net.Server', () => descriptorOf(handle)];
  if (handle instanceof Socket && !('encrypted' in handle))
    return ['net.Socket', () => descriptorOf(handle)];
  const dgram = require('#dgram/socket');
  if (handle instanceof dgram.Socket) return ['dgram.Socket', () => dgram.descriptorOf(handle)];
  const { descriptor } = Object(handle);
  if (typeof descriptor === 'function') return ['net.Native', () => descriptor.call(handle)];
  throw typeError('ERR_INVALID_HANDLE_TYPE', 'This handle type cannot be sent');
}

/** Undefined if the handle is closed: then the message goes alone. */
export function pack(
  receiver: Endpoint,
  msg: unknown,
  handle: unknown,
  options?: SendOptions,
): Parcel | undefined {
  const [type, find] = checkHandle(handle);
  const descriptor = () => ((find() ?? -1) < 0 ? undefined : find());
  if (descriptor() === undefined) return undefined;
  const envelope: Envelope = { cmd: 'NODE_HANDLE', type, msg };
  if (type === 'dgram.Socket') envelope.dgramType = (handle as { type: string }).type;
  if (!(handle instanceof Socket) || options?.keepOpen) return { envelope, descriptor };
  if (handle._server instanceof Server) envelope.key = lend(receiver, handle._server);
  return { envelope, ...takeFrom(handle) };
}

/** Takes over `fd`. */
export function unpack(sender: Endpoint, { type, dgramType, key }: Envelope, fd: number): unknown {
  if (type === 'net.Server') return adoptServer(fd);
  if (type === 'dgram.Socket') return require('#dgram/socket').adoptSocket(dgramType as string, fd);
  if (type === 'net.Native') return openStream(fd);
  if (type !== 'net.Socket') return new BareDescriptor(fd);
  const socket = adoptSocket(fd);
  if (key !== undefined) borrow(sender, key, socket);
  return socket;
}
