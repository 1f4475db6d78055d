// Sockets and servers that travel with a message.
import { openStream } from '#binding/net';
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

interface Parcel {
  envelope: Envelope;
  fd: number;
  afterSending?: () => void;
}

/** Travels as nothing but a descriptor. Whoever receives one owns it. */
export class BareDescriptor {
  readonly fd: number;

  constructor(fd: number) {
    this.fd = fd;
  }
}

/** Closes our descriptor without an event, since the connection itself goes on. */
function giveUp(socket: Socket): void {
  socket.setTimeout(0);
  socket[kState].nativeReader?.letGo?.();
  socket._handle?.close();
  socket._server?._connectionClosed();
  socket._handle = socket._server = null;
}

/** Undefined if the handle is closed: then the message goes alone. */
export function pack(
  receiver: Endpoint,
  msg: unknown,
  handle: unknown,
  options?: SendOptions,
): Parcel | undefined {
  const parcel = (type: string, fd: number | undefined, extra?: object): Parcel | undefined =>
    fd === undefined || fd < 0
      ? undefined
      : { envelope: { cmd: 'NODE_HANDLE', type, msg, ...extra }, fd };
  if (handle instanceof BareDescriptor) return parcel('descriptor', handle.fd);
  if (handle instanceof Server) return parcel('net.Server', descriptorOf(handle));
  if (handle instanceof Socket && !('encrypted' in handle)) {
    const packed = parcel('net.Socket', descriptorOf(handle));
    if (!packed || options?.keepOpen) return packed;
    if (handle._server instanceof Server) packed.envelope.key = lend(receiver, handle._server);
    return { ...packed, afterSending: () => giveUp(handle) };
  }
  const dgram = require('#dgram/socket');
  if (handle instanceof dgram.Socket)
    return parcel('dgram.Socket', dgram.descriptorOf(handle), { dgramType: handle.type });
  const { descriptor } = Object(handle);
  if (typeof descriptor === 'function') return parcel('net.Native', descriptor.call(handle));
  throw typeError('ERR_INVALID_HANDLE_TYPE', 'This handle type cannot be sent');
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
