// Joins a session to its socket, or to any other Duplex, and parts them again.
import type { SessionHandle } from '#binding/http2';
import { plainError } from '#internal/errors';
import { kState, Socket } from '#net/socket';
import { setImmediate } from '#timers/index';

const STAYS_READING = { setPaused() {} };

function isNative(socket: Socket): boolean {
  if (!(socket instanceof Socket) || socket._write !== Socket.prototype._write) return false;
  return !socket[kState].nativeReader && socket.writableLength === 0;
}

/** Returns whether bytes cross natively. What the socket has read already comes first. */
export function attach(socket: Socket, handle: SessionHandle): boolean {
  const receive = (chunk: unknown) => {
    if (ArrayBuffer.isView(chunk)) handle.receive(chunk);
    else
      socket.destroy(
        plainError('ERR_STREAM_WRAP', 'Stream has StringDecoder set or is in objectMode'),
      );
  };
  socket.setNoDelay?.();
  (socket as { disableRenegotiation?(): void }).disableRenegotiation?.();
  if (!isNative(socket) || !socket._handle || !handle.consume(socket._handle)) {
    socket.on('data', receive).resume();
    return false;
  }
  socket[kState].nativeReader = STAYS_READING;
  while (socket.readableLength > 0) receive(socket.read());
  return true;
}

/**
 * Ends the socket after `rest`. A graceful end waits for the peer's, since closing a socket that
 * still receives would reset it, and the peer could lose the last frames.
 */
export function release(socket: Socket, rest: Uint8Array | undefined, isGraceful: boolean): void {
  const state = socket[kState];
  if (state?.nativeReader === STAYS_READING) {
    state.nativeReader = undefined;
    state.isReading = socket._readableState.reading = false;
  }
  if (!isGraceful && state && socket._handle?.queued()) {
    socket.destroy();
    return;
  }
  if (rest?.length && socket.writable) socket.write(rest);
  socket.resume().read(0);
  socket.end(() => {
    if (!isGraceful || !state) setImmediate(() => socket.destroy());
  });
}
