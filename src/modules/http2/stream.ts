// What the streams of clients and servers have in common.
import { checkFunction, checkUint32 } from '#internal/arguments';
import { warnOnce } from '#internal/deprecate';
import { inspectValue } from '#internal/errors';
import type { Chunk } from '#net/chunks';
import { Duplex } from '#stream/duplex';
import type { Done } from '#stream/state';
import type { Connection } from './connection';
import { http2Error, NO_ERROR } from './errors';
import {
  ABORTED,
  CLOSED,
  END_AFTER_HEADERS,
  Exchange,
  HEAD_REQUEST,
  HEADERS_SENT,
  kExchange,
  TRAILERS_READY,
  type Writes,
} from './exchange';
import { asObject, draft, type Headers, TRAILERS } from './headers';
import { copyOptional } from './options';
import type { Http2Session } from './session';

const OPTIONS = { decodeStrings: false, autoDestroy: false };

/** The stream's exchange, unless it is over. */
export function openExchange(stream: Http2Stream): Exchange {
  const exchange = stream[kExchange];
  if (stream.destroyed || exchange.flags & CLOSED) throw http2Error('INVALID_STREAM');
  exchange.touch();
  return exchange;
}

/** Returns whether the write can go ahead now. If not, it is tried again once it can. */
function isReadyFor(stream: Http2Stream, retry: AnyFunction, args: IArguments, done: Done) {
  const exchange = stream[kExchange];
  if (exchange.id === 0) {
    exchange.onWritten = done;
    stream.once('ready', () => Reflect.apply(retry, stream, args));
    return false;
  }
  if ((exchange.flags & (HEADERS_SENT | CLOSED)) === 0) stream.respond?.();
  return true;
}

export class Http2Stream extends Duplex {
  declare [kExchange]: Exchange;
  respond?(): void;

  constructor(connection: Connection, highWaterMark?: number) {
    super(highWaterMark === undefined ? OPTIONS : { ...OPTIONS, highWaterMark });
    // Nothing is read ahead, so that `_read` is a sign that the script wants the body.
    this._readableState.readingMore = true;
    this[kExchange] = new Exchange(this, connection);
  }

  get id(): number | undefined {
    return this[kExchange].id || undefined;
  }
  get pending(): boolean {
    return this[kExchange].id === 0;
  }
  get session(): Http2Session | undefined {
    const { connection, id } = this[kExchange];
    return this.destroyed && !connection.exchanges.get(id) ? undefined : connection.session;
  }
  get aborted(): boolean {
    return (this[kExchange].flags & ABORTED) !== 0;
  }
  // @ts-expect-error: on Node too, this hides the property of a Duplex.
  get closed(): boolean {
    return (this[kExchange].flags & CLOSED) !== 0;
  }
  get rstCode(): number {
    return this[kExchange].rstCode;
  }
  get headersSent(): boolean {
    return (this[kExchange].flags & HEADERS_SENT) !== 0;
  }
  get headRequest(): boolean {
    return (this[kExchange].flags & HEAD_REQUEST) !== 0;
  }
  get endAfterHeaders(): boolean {
    return (this[kExchange].flags & END_AFTER_HEADERS) !== 0;
  }
  get sentHeaders(): Headers | undefined {
    const exchange = this[kExchange];
    exchange.sentHeaders ??= exchange.sentFields && asObject(exchange.sentFields);
    return exchange.sentHeaders;
  }
  get sentInfoHeaders(): Headers[] | undefined {
    return this[kExchange].sentInfoHeaders;
  }
  get sentTrailers(): Headers | undefined {
    return this[kExchange].sentTrailers;
  }
  /** As on Node, what is waiting for the peer's window counts twice. */
  get bufferSize(): number {
    const { connection, id } = this[kExchange];
    return this.writableLength + (connection.handle?.queued(id) ?? 0);
  }
  get state(): object {
    const { connection, id } = this[kExchange];
    return (id !== 0 && !this.destroyed && connection.handle?.streamState(id)) || {};
  }

  override _write(chunk: Chunk, encoding: string, done: Done): void {
    if (isReadyFor(this, this._write, arguments, done))
      this[kExchange].write(chunk, encoding, done);
  }

  override _writev(writes: Writes, done: Done): void {
    if (isReadyFor(this, this._writev, arguments, done)) this[kExchange].writeAll(writes, done);
  }

  override end(chunk?: unknown, encoding?: unknown, callback?: unknown): this {
    super.end(chunk, encoding, callback);
    this[kExchange].endIfLast();
    return this;
  }

  override _final(done: Done): void {
    if (this.pending) {
      this.once('ready', () => this._final(done));
      return;
    }
    this[kExchange].onFinal();
    done();
  }

  override _read(): void {
    this._readableState.readingMore = false;
    if (this.pending) this.once('ready', () => this[kExchange].read());
    else this[kExchange].read();
  }

  override _destroy(error: Error | null, done: Done): void {
    done(this[kExchange].onDestroy(error));
  }

  sendTrailers(headers?: unknown): void {
    const exchange = openExchange(this);
    if (exchange.sentTrailers) throw http2Error('TRAILERS_ALREADY_SENT');
    if ((exchange.flags & TRAILERS_READY) === 0) throw http2Error('TRAILERS_NOT_READY');
    const fields = copyOptional<Headers>(headers, 'headers');
    draft(fields, TRAILERS, exchange.connection.isStrict);
    exchange.connection.handle?.sendTrailers(exchange.id);
    exchange.sentTrailers = asObject(fields);
    if (exchange.connection.isServer) exchange.afterLastFrame();
  }

  close(code: unknown = NO_ERROR, callback?: unknown): void {
    checkUint32(code, 'code');
    if (callback !== undefined) checkFunction(callback, 'callback');
    if (callback && !this.closed) this.once('close', callback);
    this[kExchange].close(code);
  }

  priority(): void {
    warnOnce(
      'DEP0194',
      'http2Stream.priority is longer supported after priority signalling was deprecated in RFC 9113',
    );
    if (this.destroyed) throw http2Error('INVALID_STREAM');
  }

  setTimeout(milliseconds: unknown, callback?: unknown): this {
    if (!this.destroyed) this[kExchange].setTimeout(this, milliseconds, callback);
    return this;
  }

  _onTimeout(): void {
    if (!this.destroyed && this[kExchange].isIdle()) this.emit('timeout');
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth: number): unknown {
    if (depth < 0) return this;
    const { id = '<pending>', closed, destroyed, state } = this;
    const { _readableState: readableState, _writableState: writableState } = this;
    const shown = { id, closed, destroyed, state, readableState, writableState };
    return `Http2Stream ${inspectValue(shown)}`;
  }
}

export class ClientHttp2Stream extends Http2Stream {}
