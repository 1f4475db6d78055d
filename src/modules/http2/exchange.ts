// The life of one stream, behind the Http2Stream that scripts see.
import { gather } from '#binding/net';
import { LATIN1 } from '#buffer/encodings';
import { EventEmitter } from '#events/emitter';
import { type AsyncFrame, currentFrame } from '#internal/async_frame';
import { AbortError } from '#internal/errors';
import { type Chunk, idOf, sendable } from '#net/chunks';
import { isObserved } from '#perf_hooks/entries';
import type { Readable } from '#stream/readable';
import { END_EMITTED, ENDED, FLOWING, HALTED } from '#stream/readable_state';
import type { Done } from '#stream/state';
import { ENDING } from '#stream/writable_state';
import { setImmediate } from '#timers/index';
import type { Connection } from './connection';
import { CANCEL, INTERNAL_ERROR, NO_ERROR, streamReset } from './errors';
import type { Fields, Headers } from './headers';
import { Idler } from './idle_timer';
import {
  bodyChunkSent,
  bodySent,
  clientChannels,
  StreamTimes,
  serverChannels,
} from './observation';
import type { Http2Stream } from './stream';

export const kExchange: unique symbol = Symbol('kExchange');

// By `Session::Ending`.
export const AFTER_BODY = 0;
export const WITH_HEADERS = 1;
export const WITH_TRAILERS = 2;

export const CLOSED = 1 << 0;
export const ABORTED = 1 << 1;
export const HEADERS_SENT = 1 << 2;
export const HEAD_REQUEST = 1 << 3;
export const END_AFTER_HEADERS = 1 << 4;
export const TRAILERS_READY = 1 << 6;
/** The end of the Writable is not what ends the body: that is done, or is up to a file. */
export const OUTPUT_SETTLED = 1 << 7;
const WAS_READ = 1 << 9;
/** The native stream has closed, or has been told to. */
const RELEASED = 1 << 10;
const COMPLETE = 1 << 11;

export type Writes = Array<{ chunk: Chunk; encoding: string }>;

const plainEmit = EventEmitter.prototype.emit;

/** Throws away what a Readable that nobody has read holds, and ends it. */
export function dump(readable: Readable): void {
  const { _events: events, _readableState: state } = readable;
  const isWatched = events.end || events.data || events.readable || readable.emit !== plainEmit;
  if (isWatched || state.length > 0) {
    readable.push(null);
    readable.resume();
  } else {
    state.flags = (state.flags & ~HALTED) | ENDED | END_EMITTED | FLOWING;
  }
}

export class Exchange extends Idler {
  declare stream: Http2Stream;
  declare connection: Connection;
  /** Zero until the session can give it one. */
  declare id: number;
  declare flags: number;
  declare rstCode: number;
  declare frame: AsyncFrame;
  /** Those of the request, where a server has received it. */
  declare requestHeaders: Headers | undefined;
  declare sentFields: Fields | undefined;
  /** For the write that is under way, or that waits for an id. */
  declare onWritten: Done | undefined;
  declare times: StreamTimes | undefined;
  declare nextInChain: Exchange | undefined;
  // What few streams ever have.
  declare sentHeaders?: Headers;
  declare sentInfoHeaders?: Headers[];
  declare sentTrailers?: Headers;

  constructor(stream: Http2Stream, connection: Connection) {
    super();
    this.stream = stream;
    this.connection = connection;
    this.id = this.flags = this.rstCode = 0;
    this.frame = currentFrame();
    this.requestHeaders = this.sentFields = this.onWritten = this.timer = this.times = undefined;
    this.nextInChain = undefined;
  }

  get channels(): typeof serverChannels {
    return this.connection.isServer ? serverChannels : clientChannels;
  }

  begin(id: number): void {
    this.id = id;
    this.connection.exchanges.add(this);
    if (isObserved('http2')) this.times = new StreamTimes();
  }

  touch(): void {
    this.timer?.refresh();
    this.connection.timer?.refresh();
  }

  override progress(): number {
    return this.onWritten ? this.connection.progress() : 0;
  }

  /** Sends what `gather` holds and then `data`. Once the stream is closed, bytes are dropped. */
  transmit(data: Chunk, isLatin1: boolean, done: Done): void {
    const size = this.connection.handle?.write(this.id, data, isLatin1) ?? 0;
    this.times?.noteWritten(size);
    this.touch();
    if (this.flags & RELEASED) done();
    else this.onWritten = done;
  }

  write(chunk: Chunk, encoding: string, done: Done): void {
    const id = idOf(chunk, encoding);
    this.transmit(sendable(chunk, id, encoding), id === LATIN1, done);
    this.afterWrite(false, chunk, encoding);
  }

  writeAll(writes: Writes, done: Done): void {
    // Nothing may throw between the first `gather` and the write that empties the outbox.
    const ids = writes.map(({ chunk, encoding }) => idOf(chunk, encoding));
    const chunks = writes.map(({ chunk, encoding }, at) => sendable(chunk, ids[at], encoding));
    if (this.connection.handle)
      for (let at = 0; at < chunks.length; at++) gather(chunks[at], ids[at] === LATIN1);
    this.transmit('', true, done);
    const areBuffers = (writes as { allBuffers?: boolean }).allBuffers;
    this.afterWrite(true, areBuffers ? chunks : writes, '');
  }

  afterWrite(writev: boolean, data: unknown, encoding: string): void {
    this.endIfLast();
    if (bodyChunkSent.hasSubscribers && !this.connection.isServer)
      bodyChunkSent.publish({ stream: this.stream, writev, data, encoding });
  }

  /** Lets the frame that carries the last write end the stream too. */
  endIfLast(): void {
    const { flags, queue } = this.stream._writableState;
    if (flags & ENDING && queue === null && this.id !== 0) this.endOutput();
  }

  /** A body that was cut short must never look whole, so then only the reset follows it. */
  endOutput(): void {
    if (this.flags & (OUTPUT_SETTLED | ABORTED)) return;
    this.flags |= OUTPUT_SETTLED;
    this.connection.handle?.end(this.id);
  }

  onFinal(): void {
    this.endOutput();
    if (bodySent.hasSubscribers && !this.connection.isServer)
      bodySent.publish({ stream: this.stream });
  }

  finishWrite(error?: Error | null): void {
    const done = this.onWritten;
    this.onWritten = undefined;
    done?.(error);
  }

  /** A server that has answered without reading asks the client to stop (RFC 9113, 8.1). */
  afterLastFrame(): void {
    if (this.flags & (WAS_READ | CLOSED)) return;
    setImmediate(() => {
      if (this.isUnread) this.close(NO_ERROR);
    });
  }

  get isUnread(): boolean {
    return (this.flags & WAS_READ) === 0 && this.stream.readableFlowing === null;
  }

  /**
   * All that is left is for a reader to take the rest, which needs no connection. A response waits
   * for its reader to come if either side took its leave in good order.
   */
  get isBeingReadOut(): boolean {
    const { isServer, isClosed, goawayCode } = this.connection;
    const mayBeReadLater = !isServer && (isClosed || goawayCode === NO_ERROR);
    return (
      (this.flags & COMPLETE) !== 0 && (mayBeReadLater || this.stream.readableFlowing !== null)
    );
  }

  read(): void {
    this.flags |= WAS_READ;
    this.connection.handle?.setReading(this.id, true);
  }

  onData(bytes: Uint8Array): void {
    this.times?.noteRead(bytes.length);
    if (!this.stream.push(bytes)) this.connection.handle?.setReading(this.id, false);
  }

  /** `_read` is not called again, so it cannot tell the session when the rest has been taken. */
  endInput(): void {
    const { stream } = this;
    const release = () => this.connection.handle?.setReading(this.id, true);
    if (stream.readableLength > 0) stream.once('end', release);
    else release();
    stream.push(null);
  }

  /** Ends the Writable for a block of headers that ends the stream. */
  endWithHeaders(): void {
    this.flags |= OUTPUT_SETTLED;
    this.stream.end();
  }

  /** Needs an id. Until the native stream has closed, nothing else changes. */
  reset(): void {
    if (this.flags & RELEASED) return;
    this.flags |= RELEASED;
    this.connection.handle?.reset(this.id, this.rstCode);
  }

  markClosed(code: number): void {
    const { stream } = this;
    this.flags |= CLOSED;
    this.rstCode = code;
    this.stopTimer();
    if (!stream.writableEnded) {
      this.flags |= ABORTED;
      stream.emit('aborted');
      stream.end();
    }
    const { close } = this.channels;
    if (close.hasSubscribers) close.publish({ stream });
  }

  /** Without an error, a body that has been ended is sent in full first. */
  close(code: number): void {
    if (this.flags & CLOSED) return;
    const { stream } = this;
    const waits = code === NO_ERROR && stream.writableEnded && !stream.writableFinished;
    this.markClosed(code);
    if (waits) stream.once('finish', () => this.reset());
    else if (this.id !== 0) this.reset();
    else {
      stream.push(null);
      stream.once('ready', () => this.reset());
    }
  }

  /** After a clean close, the stream lasts until what it has received has been read. */
  onNativeClose(code: number): void {
    const { stream } = this;
    this.flags |= RELEASED;
    if ((this.flags & CLOSED) === 0) this.markClosed(code);
    if (code === NO_ERROR && stream.readable) {
      this.flags |= COMPLETE;
      this.finishWrite();
      if (this.connection.isServer && this.isUnread) dump(stream);
      else {
        stream.push(null);
        stream.read(0);
      }
    }
    if (code === NO_ERROR && stream.readable) stream.once('end', () => stream.destroy());
    else stream.destroy();
  }

  /** Returns the error that the stream ends with. */
  onDestroy(cause: Error | null): Error | null {
    const { connection, stream } = this;
    const sessionCode = connection.goawayCode || connection.destroyCode;
    let code = this.flags & CLOSED ? this.rstCode : sessionCode;
    if (cause) code = sessionCode || (cause instanceof AbortError ? CANCEL : INTERNAL_ERROR);
    if ((this.flags & CLOSED) === 0) this.markClosed(code);
    if (this.id !== 0) this.reset();
    stream.push(null);
    const error = cause ?? (code === NO_ERROR || code === CANCEL ? null : streamReset(code));
    this.finishWrite(error);
    this.times?.publish(this.id);
    connection.forget(this);
    if (error && this.channels.error.hasSubscribers) this.channels.error.publish({ stream, error });
    return error;
  }
}
