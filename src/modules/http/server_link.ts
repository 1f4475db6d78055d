// The transport under a server's connection. It begins as a bare native stream where it can, and
// makes a net.Socket only when a script asks for one or something out of the ordinary happens.
import { type AsyncFrame, currentFrame, runInFrame } from '#internal/async_frame';
import { plainError } from '#internal/errors';
import { END, IDLE, kOnEvent, type StreamHandle } from '#net/handle';
import { socketFor } from '#net/server';
import { kState, Socket } from '#net/socket';
import type { HttpSocket } from './outgoing';
import type { Chunk } from './outgoing_body';
import { createParser, feed, type MessageOwner, type Parser } from './parser';
import type { Server } from './server';

const { on, prependListener, write, _write } = Socket.prototype;

type Linked = HttpSocket & { parser: ServerLink };

// These are the socket's listeners and methods, shared by all connections.
function onData(this: Linked, chunk: Uint8Array): void {
  if (this.parser) feed(this.parser.parser, this.parser as ServerLink & MessageOwner, chunk);
}
function onEnd(this: Linked): void {
  this.parser?.onPeerEnd();
}
function onClose(this: Linked): void {
  this.parser?.onClose();
}
function onDrain(this: Linked): void {
  this.parser?.onDrain();
}
function onTimeout(this: Linked): void {
  this.parser?.onTimeout();
}
function onError(this: Linked, error: Error): void {
  this.parser?.onError(error);
}
const LISTENERS = Object.entries({
  timeout: onTimeout,
  error: onError,
  data: onData,
  end: onEnd,
  close: onClose,
  drain: onDrain,
});

function refuseEncoding(): never {
  throw plainError(
    'ERR_HTTP_SOCKET_ENCODING',
    'Changing the socket encoding is not allowed per RFC7230 Section 3.',
  );
}

/** A script that listens for the bytes must get them, so from then on they pass through it. */
const sharingBytes = (add: AnyFunction) =>
  function (this: Linked, name: string, listener: AnyFunction): unknown {
    if (name === 'data' || name === 'readable') this.parser?.stopReadingNatively();
    return add.call(this, name, listener);
  };
const onSharing = sharingBytes(on);
const prependSharing = sharingBytes(prependListener);

export abstract class ServerLink {
  declare server: Server;
  declare parser: Parser;
  declare frame: AsyncFrame;
  /** Null if the bytes come by way of the socket. */
  declare handle: StreamHandle | null;
  declare madeSocket: HttpSocket | null;
  declare timeout: number;
  /** A bare connection leaves the native timer running through a request, and ignores it. */
  declare nativeTimeout: number;
  declare isPaused: boolean;
  declare isClosed: boolean;

  constructor(server: Server) {
    this.server = server;
    this.parser = createParser(true, server);
    this.frame = currentFrame();
    this.handle = null;
    this.madeSocket = null;
    this.timeout = this.nativeTimeout = 0;
    this.isPaused = false;
    this.isClosed = false;
  }

  abstract onPeerEnd(): void;
  abstract onClose(): void;
  abstract onDrain(): void;
  abstract onTimeout(): void;
  abstract onError(error: Error): void;
  abstract onSocketMade(socket: HttpSocket): void;

  startBare(handle: StreamHandle): void {
    this.handle = handle;
    handle.setOwner(this);
    this.parser.consume(handle, this);
    handle.setReading(true);
  }

  startOn(socket: HttpSocket): void {
    socket.server = this.server;
    this.adopt(socket);
    const handle = socket._handle;
    const isNative =
      socket instanceof Socket && handle && !socket.connecting && !socket[kState].nativeReader;
    if (!isNative || socket.listenerCount('data') > 1 || !this.parser.consume(handle, this)) return;
    this.handle = handle;
    socket[kState].nativeReader = this;
    this.isPaused = socket.isPaused();
    handle.setReading(!this.isPaused);
  }

  adopt(socket: HttpSocket): void {
    this.madeSocket = socket;
    for (const [name, listener] of LISTENERS) socket.on(name, listener);
    socket.parser = this;
    socket.setEncoding = refuseEncoding;
    if (socket.on !== on) return;
    socket.on = socket.addListener = onSharing as never;
    socket.prependListener = prependSharing as never;
  }

  get socket(): HttpSocket {
    return this.madeSocket ?? this.makeSocket();
  }

  makeSocket(): HttpSocket {
    // Its events must not carry the async context of whichever request first asked for it.
    const socket: HttpSocket = runInFrame(this.frame, socketFor, undefined, [
      this.server,
      this.handle,
      true,
    ]);
    if (this.isClosed) {
      this.madeSocket = socket;
      socket._server = null;
      return socket.destroy();
    }
    socket[kState].nativeReader = this;
    if (this.isPaused) socket.pause();
    if (this.timeout > 0) socket.timeout = this.timeout;
    else this.handle?.setTimeout(0);
    this.adopt(socket);
    this.onSocketMade(socket);
    return socket;
  }

  /** Only a bare connection gets these. */
  [kOnEvent](event: number, value: unknown): void {
    if (event === IDLE && this.timeout === 0) return;
    const isQuiet =
      event === END ? !value : event === IDLE && this.server.listenerCount('timeout') === 0;
    if (isQuiet && this.parser.isIdle()) this.destroy();
    else this.socket[kOnEvent](event, value);
  }

  stopReadingNatively(): void {
    const socket = this.madeSocket;
    if (this.handle === null || socket === null) return;
    this.parser.unconsume();
    socket[kState].nativeReader = undefined;
    socket[kState].isReading = !this.isPaused;
    // A `_read` made while we held the stream was never answered.
    socket._readableState.reading = false;
    this.handle = null;
  }

  /** Gives the socket up for another protocol. */
  release(): HttpSocket {
    const { socket } = this;
    this.stopReadingNatively();
    for (const [name, listener] of LISTENERS) socket.removeListener(name, listener);
    socket.parser = null;
    socket.setEncoding = Object.getPrototypeOf(socket).setEncoding;
    socket.readableFlowing = null;
    return socket;
  }

  /** Follows the socket's `pause` and `resume`. */
  setPaused(paused: boolean): void {
    if (this.isPaused !== paused) this.handle?.setReading(!paused);
    this.isPaused = paused;
  }

  pause(): void {
    if (this.madeSocket) this.madeSocket.pause();
    else this.setPaused(true);
  }

  resume(): void {
    const socket = this.madeSocket;
    if (socket === null) this.setPaused(false);
    else if (socket.readable && (this.isPaused || socket.isPaused())) socket.resume();
  }

  setTimeout(milliseconds: number): void {
    this.timeout = milliseconds;
    if (this.madeSocket) this.madeSocket.setTimeout?.(milliseconds);
    else if (milliseconds !== 0 && milliseconds !== this.nativeTimeout) {
      this.nativeTimeout = milliseconds;
      this.handle?.setTimeout(milliseconds);
    }
  }

  get highWaterMark(): number {
    return this.madeSocket?.readableHighWaterMark ?? this.server.highWaterMark;
  }

  get isBare(): boolean {
    return this.madeSocket === null && !this.isClosed;
  }

  /** Whether a script listens for the bytes too. */
  get isOverheard(): boolean {
    const socket = this.madeSocket;
    return socket !== null && socket.listenerCount('data') + socket.listenerCount('readable') > 1;
  }

  get isDirect(): boolean {
    const socket = this.madeSocket;
    if (socket === null) return !this.isClosed;
    if (this.handle === null || socket.write !== write || socket._write !== _write) return false;
    return socket.writable && socket.writableLength === 0 && socket.writableCorked === 0;
  }

  /** Needs `isDirect`. Returns whether all has gone; if not, the socket takes over. */
  writeDirectly(before: string, body: Chunk, isLatin1: boolean, after: string): boolean {
    const handle = this.handle as StreamHandle;
    try {
      return handle.writeFramed(before, body, isLatin1, after) === 0;
    } catch (error) {
      this.socket.destroy(error);
      return false;
    }
  }

  destroy(): void {
    if (this.madeSocket) this.madeSocket.destroy();
    else if (!this.parser.isIdle()) this.socket.destroy();
    else if (!this.isClosed) {
      this.handle?.close();
      this.onClose();
      this.server._connectionClosed();
    }
  }

  /** Closes once what has been written has gone. */
  destroySoon(): void {
    const socket = this.madeSocket;
    if (socket === null) this.destroy();
    else if (typeof socket.destroySoon === 'function') socket.destroySoon();
    else socket.end();
  }
}
