// Puts TLS over a stream that already exists.
import * as binding from '#binding/tls';
import { plainError } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { claimEvents, kOnEvent } from '#net/handle';
import { kState, Socket } from '#net/socket';
import type { Duplex } from '#stream/duplex';
import { HANDLERS } from './events';
import type { TLSSocket } from './socket';
import { kTls } from './state';

/** Bytes cross natively. Whatever the socket has already read or been given to send comes first. */
function runOverSocket(socket: TLSSocket, carrier: Socket): void {
  if (socket.destroyed) return;
  if (carrier.writableLength > 0 && carrier.writable) {
    carrier.pause().write('', () => runOverSocket(socket, carrier));
    return;
  }
  const { connection } = socket[kTls];
  // From here on the carrier must not start or stop reading by itself.
  carrier[kState].nativeReader = { setPaused() {} };
  if (!carrier._handle || !binding.runOverSocket(connection, carrier._handle)) return;
  while (carrier.readableLength > 0) {
    const early = carrier.read();
    if (!ArrayBuffer.isView(early)) break;
    binding.inject(connection, early);
  }
}

/**
 * Takes a socket's native events without holding it, so that it is collected with its Duplex. One
 * that waits for its timeout is held after all.
 */
export class WeakOwner {
  readonly #socket: WeakRef<TLSSocket>;
  held: TLSSocket | undefined = undefined;
  readonly onTlsEvent = (event: number, value: unknown): void => {
    const socket = this.trackedOwner;
    if (socket) HANDLERS[event](socket, value as never);
  };

  constructor(socket: TLSSocket) {
    this.#socket = new WeakRef(socket);
  }

  get trackedOwner(): TLSSocket | undefined {
    return this.#socket.deref();
  }

  [kOnEvent](event: number, value: unknown): void {
    this.trackedOwner?.[kOnEvent](event, value);
  }
}

function runOverDuplex(socket: TLSSocket, carrier: Duplex): void {
  const { connection } = socket[kTls];
  const owner = new WeakOwner(socket);
  socket[kTls].weakOwner = owner;
  if (socket._handle) {
    claimEvents(socket._handle, owner);
    binding.runOverScript(connection, owner.onTlsEvent, socket, socket._handle);
  }
  carrier.on('data', (chunk: unknown) => {
    if (ArrayBuffer.isView(chunk)) binding.receive(connection, chunk);
    else
      socket.destroy(
        plainError('ERR_STREAM_WRAP', 'Stream has StringDecoder set or is in objectMode'),
      );
  });
  carrier.once('end', () => binding.receive(connection, undefined));
}

export function runOver(socket: TLSSocket, carrier: Duplex): void {
  socket[kTls].carrier = carrier;
  carrier.on('error', (error: Error) => socket._emitTLSError(error));
  if (carrier.closed) nextTick(() => socket.destroy());
  const isSocket =
    carrier instanceof Socket &&
    (carrier._handle !== null || !carrier.destroyed) &&
    carrier._write === Socket.prototype._write;
  if (!isSocket) {
    // What it delivered just before closing is still on its way up.
    carrier.on('close', () => require('#timers/index').setImmediate(() => socket.destroy()));
    runOverDuplex(socket, carrier);
    return;
  }
  carrier.on('close', () => socket.destroy());
  socket._parent = carrier;
  if (!carrier.pending) {
    runOverSocket(socket, carrier);
    return;
  }
  socket.connecting = true;
  carrier.once('connect', () => {
    runOverSocket(socket, carrier);
    socket.connecting = false;
    socket.emit('connect');
  });
}
