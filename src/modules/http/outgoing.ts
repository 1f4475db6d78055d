// OutgoingMessage: frames a body, and writes it to a socket or keeps it until there is one.
import { gather } from '#binding/net';
import { encodingId, LATIN1, UTF8 } from '#buffer/encodings';
import { Buffer } from '#buffer/index';
import { callableClass } from '#internal/callable_class';
import { invalidArgType, methodNotImplemented, plainError } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import type { Done, Socket } from '#net/socket';
import {
  alreadyFinished,
  cannotPipe,
  nullValue,
  streamDestroyed,
  writeAfterEnd,
} from '#stream/errors';
import { Stream } from '#stream/legacy';
import { getDefaultHighWaterMark } from '#stream/state';
import { hasInvalidChar, headerName, invalidChar } from './header_checks';
import {
  buildHead,
  EXPECTS,
  type HeaderList,
  headerMethods,
  kHeaders,
  kStrictness,
  kUniqueHeaders,
  linesFor,
  FOLLOWS_BODY_ENCODING,
} from './outgoing_headers';

export type Chunk = string | Uint8Array;
export type HttpSocket = Socket & { _httpMessage?: OutgoingMessage | null; parser?: unknown };

/** A server's connection, while it is this message's turn on it. It may have no Socket yet. */
export interface MessageSink {
  readonly socket: HttpSocket;
  /** Whether nothing stands between a write and the native stream. */
  readonly isDirect: boolean;
  /** Whether it is open, and has no Socket yet. */
  readonly isBare: boolean;
  /** Sends what `gather` holds and the rest of a message, and calls `settle` afterwards. */
  sendWhole(
    message: OutgoingMessage,
    before: string,
    body: Chunk,
    isLatin1: boolean,
    after: string,
  ): void;
}

export const kSink: unique symbol = Symbol('kSink');
export const kSocket: unique symbol = Symbol('kSocket');
export const kProgress: unique symbol = Symbol('kProgress');
export const kStreaming: unique symbol = Symbol('kStreaming');
export const kHighWaterMark: unique symbol = Symbol('kHighWaterMark');
export const kRejectsBody: unique symbol = Symbol('kRejectNonStandardBodyWrites');
/** Runs just before 'finish' is emitted, or just after. */
export const kOnFinish: unique symbol = Symbol('kOnFinish');

// Bits of `kProgress`, beside `FOLLOWS_BODY_ENCODING`.
const NEEDS_DRAIN = 1 << 0;
const FLUSHED = 1 << 1;

interface Write {
  data: Chunk;
  encoding: string | null | undefined;
  callback: Done | null | undefined;
}

/** What a message needs only if it is not sent in one go. */
class Streaming {
  writes: Write[] = [];
  corks = 0;
  bodySize = 0;
  failure: Error | null = null;
  endCallbacks: Done[] = [];
}

function streamingOf(message: OutgoingMessage): Streaming {
  message[kStreaming] ??= new Streaming();
  return message[kStreaming];
}

const isOnSocket = (message: OutgoingMessage, socket: HttpSocket | null): socket is HttpSocket =>
  socket != null && socket._httpMessage === message;
const uncork = (socket: Socket) => socket.uncork();

export function emitDrain(message: OutgoingMessage): void {
  if (message.finished || (message[kProgress] & NEEDS_DRAIN) === 0) return;
  message[kProgress] &= ~NEEDS_DRAIN;
  message.emit('drain');
}

function runEndCallbacks(message: OutgoingMessage, error: Error | null): void {
  for (const callback of message[kStreaming]?.endCallbacks.splice(0) ?? []) callback(error);
}

export function emitClose(message: OutgoingMessage): void {
  if (message._closed) return;
  message.destroyed = true;
  message._closed = true;
  message.emit('close');
}

/** The whole message has been written, or has failed to be. */
export function settle(message: OutgoingMessage, error?: Error | null): void {
  const socket = message[kSocket];
  if (error || socket?._hadError) {
    runEndCallbacks(message, error ?? socket?.errored ?? streamDestroyed('end'));
    return;
  }
  message[kProgress] |= FLUSHED;
  message[kOnFinish](false);
  message.emit('finish');
  if (message[kStreaming] !== null) runEndCallbacks(message, null);
  message[kOnFinish](true);
}

function refuseWrite(message: OutgoingMessage, error: Error, callback?: Done): void {
  const emits = !message.destroyed;
  nextTick(() => {
    if (typeof callback === 'function') callback(error);
    if (emits && !message.destroyed) message.emit('error', error);
  });
}

function checkChunk(chunk: unknown): asserts chunk is Chunk {
  if (typeof chunk === 'string' || chunk instanceof Uint8Array) return;
  if (chunk === null) throw nullValue();
  if (!require('#util/types').isUint8Array(chunk)) {
    throw invalidArgType('chunk', ['string', 'Buffer', 'Uint8Array'], chunk);
  }
}

const sizeOf = (chunk: Chunk, encoding?: string | null): number =>
  typeof chunk === 'string' ? Buffer.byteLength(chunk, encoding as string) : chunk.byteLength;

/** Says whether a body may be sent. */
function admitBody(message: OutgoingMessage): boolean {
  if (message._hasBody) return true;
  if (!message[kRejectsBody]) return false;
  throw plainError(
    'ERR_HTTP_BODY_NOT_ALLOWED',
    'Adding content for this request method or response status is not allowed.',
  );
}

function enforceLength(message: OutgoingMessage, added: number, isEnd: boolean): void {
  const streaming = streamingOf(message);
  const promised = Number(/\r\ncontent-length: *(\d+)/i.exec(message._header ?? '')?.[1]);
  const size = streaming.bodySize + added;
  if (
    message._hasBody &&
    !message.chunkedEncoding &&
    (size > promised || (isEnd && size < promised))
  ) {
    throw plainError(
      'ERR_HTTP_CONTENT_LENGTH_MISMATCH',
      `Response body's content-length of ${size} byte(s) does not match the content-length of ${promised} byte(s) set in header`,
    );
  }
  streaming.bodySize = size;
}

const sizeLine = (size: number): string => `${size.toString(16)}\r\n`;

const headJoins = (message: OutgoingMessage, id: number | undefined): boolean =>
  id === UTF8 && (message[kProgress] & FOLLOWS_BODY_ENCODING) !== 0;

function sendBody(
  message: OutgoingMessage,
  chunk: Chunk,
  encoding?: string | null,
  callback?: Done,
): boolean {
  if (!message.chunkedEncoding || chunk.length === 0)
    return message._send(chunk, encoding, callback);
  const size = sizeLine(sizeOf(chunk, encoding));
  if (message._headerSent && typeof chunk === 'string' && encodingId(encoding) === UTF8) {
    return message._send(`${size}${chunk}\r\n`, 'utf8', callback);
  }
  message._send(size, 'latin1');
  message._send(chunk, encoding);
  return message._send('\r\n', 'latin1', callback);
}

function sendHeld(message: OutgoingMessage): void {
  if (message.outputSize > 0) void message.socket; // A new Socket is given what was held.
}

/** Keeps a small write until the next tick: a message that ends before then needs no Socket. */
function holdBack(message: OutgoingMessage, data: Chunk, encoding?: string | null): boolean {
  const id = typeof data === 'string' ? encodingId(encoding) : UTF8;
  const size = message.outputSize + data.length;
  if ((id !== UTF8 && id !== LATIN1) || size >= message[kHighWaterMark]) return false;
  if (message.outputSize === 0) nextTick(sendHeld, message);
  if (data.length > 0) streamingOf(message).writes.push({ data, encoding: id === UTF8 ? 'utf8' : 'latin1', callback: null });
  message.outputSize = size;
  return true;
}

function gatherHeld(message: OutgoingMessage): void {
  for (const { data, encoding } of message.outputData.splice(0)) gather(data, encoding === 'latin1');
  message.outputSize = 0;
}

function sendDirectly(
  message: OutgoingMessage,
  sink: MessageSink,
  chunk: Chunk,
  encoding: string | undefined,
  ending: string,
): void {
  const id = typeof chunk === 'string' ? encodingId(encoding) : undefined;
  const body =
    typeof chunk === 'string' && id !== UTF8 && id !== LATIN1
      ? Buffer.from(chunk, encoding)
      : chunk;
  const head = message._headerSent ? '' : (message._header as string);
  message._headerSent = true;
  if (message.outputSize > 0) gatherHeld(message);
  if (message.chunkedEncoding && body.length > 0) {
    sink.sendWhole(
      message,
      head + sizeLine(sizeOf(body, encoding)),
      body,
      id === LATIN1,
      `\r\n${ending}`,
    );
  } else if (body.length > 0 && headJoins(message, id)) {
    sink.sendWhole(message, '', head + body, false, ending);
  } else {
    sink.sendWhole(message, head, body, id === LATIN1, ending);
  }
}

function sendThroughSocket(
  message: OutgoingMessage,
  chunk: Chunk,
  encoding: string | undefined,
  ending: string,
): void {
  const { socket } = message;
  socket?.cork();
  if (chunk.length > 0) sendBody(message, chunk, encoding);
  message._send(ending, 'latin1', (error) => settle(message, error));
  if (message[kStreaming]) message[kStreaming].corks = 0;
  for (let corks = socket ? socket.writableCorked || 1 : 0; corks > 0; corks--) socket?.uncork();
}

class OutgoingMessageMembers extends Stream {
  declare [kSink]: MessageSink | null;
  declare [kSocket]: HttpSocket | null;
  declare [kProgress]: number;
  declare [kStreaming]: Streaming | null;
  declare [kHeaders]: HeaderList | null;
  declare [kStrictness]: number;
  declare [kUniqueHeaders]: Set<string> | null;
  declare [kHighWaterMark]: number;
  declare [kRejectsBody]: boolean;
  declare outputSize: number;
  declare writable: boolean;
  declare destroyed: boolean;
  declare finished: boolean;
  declare chunkedEncoding: boolean;
  declare shouldKeepAlive: boolean;
  declare maxRequestsOnConnectionReached: boolean;
  declare useChunkedEncodingByDefault: boolean;
  declare sendDate: boolean;
  declare strictContentLength: boolean;
  declare statusCode: number | undefined;
  declare agent: unknown;
  declare _last: boolean;
  declare _closed: boolean;
  declare _hasBody: boolean;
  declare _header: string | null;
  declare _headerSent: boolean;
  declare _trailer: string;
  declare _contentLength: number | null;
  declare _defaultKeepAlive: boolean;
  declare _keepAliveTimeout: number;
  declare _maxRequestsPerSocket: number | undefined;
  declare _removedConnection: boolean;
  declare _removedContLen: boolean;
  declare _removedTE: boolean;
  declare _onPendingData: (change: number) => void;

  [kOnFinish](_isAfter: boolean): void {}

  get socket(): HttpSocket | null {
    return this[kSocket] ?? this[kSink]?.socket ?? null;
  }
  set socket(socket: HttpSocket | null) {
    for (let corks = this[kStreaming]?.corks ?? 0; corks > 0; corks--) {
      socket?.cork();
      this[kSocket]?.uncork();
    }
    this[kSocket] = socket;
  }
  get connection(): HttpSocket | null {
    return this.socket;
  }
  set connection(socket: HttpSocket | null) {
    this.socket = socket;
  }
  get outputData(): Write[] {
    return this[kStreaming] === undefined ? [] : streamingOf(this).writes;
  }
  set outputData(writes: Write[]) {
    streamingOf(this).writes = writes;
  }
  get errored(): Error | null {
    return this[kStreaming]?.failure ?? null;
  }
  get closed(): boolean {
    return this._closed;
  }
  get headersSent(): boolean {
    return Boolean(this._header);
  }
  get writableEnded(): boolean {
    return this.finished;
  }
  get writableFinished(): boolean {
    return (this[kProgress] & FLUSHED) !== 0;
  }
  get writableNeedDrain(): boolean {
    return !this.destroyed && !this.finished && (this[kProgress] & NEEDS_DRAIN) !== 0;
  }
  get writableObjectMode(): boolean {
    return false;
  }
  get writableLength(): number {
    return this.outputSize + (this[kSocket]?.writableLength ?? 0);
  }
  get writableHighWaterMark(): number {
    return this[kSocket]?.writableHighWaterMark ?? this[kHighWaterMark];
  }
  get writableCorked(): number {
    return this[kStreaming]?.corks ?? 0;
  }

  cork(): void {
    this.socket?.cork();
    streamingOf(this).corks++;
  }

  uncork(): void {
    if (this.writableCorked === 0) return;
    streamingOf(this).corks--;
    this.socket?.uncork();
  }

  setTimeout(milliseconds: number, callback?: AnyFunction): this {
    if (callback) this.on('timeout', callback);
    if (this.socket) this.socket.setTimeout(milliseconds);
    else this.once('socket', (socket: Socket) => socket.setTimeout(milliseconds));
    return this;
  }

  destroy(error?: Error): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    streamingOf(this).failure = error ?? null;
    if (this.socket) this.socket.destroy(error);
    else nextTick(emitClose, this);
    return this;
  }

  _implicitHeader(): void {
    throw methodNotImplemented('_implicitHeader()');
  }

  _storeHeader(startLine: string, headers?: object | null): void {
    const decided = buildHead(this, startLine, headers);
    this[kProgress] |= decided & FOLLOWS_BODY_ENCODING;
    this._headerSent = false;
    if ((decided & EXPECTS) !== 0) this._send('');
  }

  flushHeaders(): void {
    if (!this._header) this._implicitHeader();
    this._send('');
  }

  addTrailers(headers: object): void {
    const pairs: Array<[string, unknown]> = Array.isArray(headers)
      ? headers
      : Object.entries(headers);
    const lines = pairs.map(([text, value]) => {
      const name = headerName(text, 'Trailer name');
      if (hasInvalidChar(value, this[kStrictness])) throw invalidChar('trailer content', text);
      return linesFor(this, name, value === undefined ? 'undefined' : value);
    });
    this._trailer = lines.join('');
  }

  write(chunk: unknown, second?: string | Done | null, third?: Done): boolean {
    const encoding = typeof second === 'function' ? undefined : second;
    const callback = typeof second === 'function' ? second : third;
    checkChunk(chunk);
    if (this.finished || this.destroyed) {
      refuseWrite(this, this.finished ? writeAfterEnd() : streamDestroyed('write'), callback);
      return false;
    }
    if (!this._header) this._implicitHeader();
    if (this.strictContentLength) enforceLength(this, sizeOf(chunk, encoding), false);
    if (!admitBody(this)) {
      if (typeof callback === 'function') nextTick(callback);
      return true;
    }
    const socket = this[kSink]?.isBare ? null : this.socket;
    if (socket && !socket.writableCorked) {
      socket.cork();
      nextTick(uncork, socket);
    }
    if (sendBody(this, chunk, encoding, callback)) return true;
    this[kProgress] |= NEEDS_DRAIN;
    return false;
  }

  end(first?: unknown, second?: string | Done, third?: Done): this {
    const given = typeof first === 'function' ? undefined : first;
    const encoding = typeof second === 'string' ? second : undefined;
    const callback = (
      typeof first === 'function' ? first : typeof second === 'function' ? second : third
    ) as Done;
    if (this.finished) {
      if (given) refuseWrite(this, writeAfterEnd(), callback);
      else if (typeof callback !== 'function') return this;
      else if (this.writableFinished) callback(alreadyFinished('end'));
      else streamingOf(this).endCallbacks.push(callback);
      return this;
    }
    let chunk: Chunk = '';
    if (given) {
      checkChunk(given);
      if (this.destroyed) refuseWrite(this, streamDestroyed('write'), () => {});
      else chunk = given;
    }
    if (!this._header) {
      this._contentLength = sizeOf(chunk, encoding);
      this._implicitHeader();
    }
    if (this.strictContentLength) enforceLength(this, sizeOf(chunk, encoding), true);
    if (given && !admitBody(this)) chunk = '';
    if (typeof callback === 'function') streamingOf(this).endCallbacks.push(callback);

    const ending = this._hasBody && this.chunkedEncoding ? `0\r\n${this._trailer}\r\n` : '';
    const sink = this[kSink];
    const isDirect = sink?.isDirect && (this.outputSize === 0 || sink.isBare) && this._send === send;
    if (isDirect) sendDirectly(this, sink, chunk, encoding, ending);
    else sendThroughSocket(this, chunk, encoding, ending);
    this.finished = true;
    if (isDirect || (!this[kStreaming]?.writes.length && isOnSocket(this, this[kSocket])))
      this._finish();
    return this;
  }

  _finish(): void {
    this.emit('prefinish');
  }

  /** Writes the head first, if it has not gone yet. */
  _send(data: Chunk, encoding?: string | null, callback?: Done | null): boolean {
    if (this._headerSent || !this._header) return this._writeRaw(data, encoding, callback);
    this._headerSent = true;
    if (data === '') return this._writeRaw(this._header, 'latin1', callback);
    const id = typeof data === 'string' ? encodingId(encoding) : undefined;
    const isAlike = id === LATIN1 || (id === UTF8 && !/[\x80-\xff]/.test(this._header));
    if (isAlike || headJoins(this, id)) return this._writeRaw(this._header + data, encoding, callback);
    this._writeRaw(this._header, 'latin1');
    return this._writeRaw(data, encoding, callback);
  }

  _writeRaw(data: Chunk, encoding?: string | null, callback?: Done | null): boolean {
    if (this[kSink]?.isBare && !callback && holdBack(this, data, encoding)) return true;
    const { socket } = this;
    if (socket?.destroyed) return false;
    if (isOnSocket(this, socket) && socket.writable) {
      if (this[kStreaming]?.writes.length) this._flushOutput(socket);
      return socket.write(data, encoding ?? undefined, callback ?? undefined);
    }
    streamingOf(this).writes.push({ data, encoding, callback });
    this.outputSize += data.length;
    this._onPendingData(data.length);
    return this.outputSize < this[kHighWaterMark];
  }

  /** Sends what was kept, now that there is a socket. */
  _flush(): void {
    const { socket } = this;
    if (!socket?.writable) return;
    const hasRoom = this._flushOutput(socket);
    if (this.finished) this._finish();
    else if (hasRoom) emitDrain(this);
  }

  _flushOutput(socket: Socket): boolean | undefined {
    const writes = this[kStreaming]?.writes.splice(0);
    if (!writes?.length) return undefined;
    const size = this.outputSize;
    this.outputSize = 0;
    let hasRoom = true;
    socket.cork();
    for (const { data, encoding, callback } of writes) {
      hasRoom = socket.write(data, encoding ?? undefined, callback ?? undefined);
    }
    socket.uncork();
    this._onPendingData(-size);
    return hasRoom;
  }

  override pipe(): never {
    return this.emit('error', cannotPipe()) as never;
  }

  [Symbol.for('nodejs.rejection')](error: Error): void {
    this.destroy(error);
  }
}

type HeaderMethods = { [Name in keyof typeof headerMethods]: AnyFunction };
interface OutgoingMessageMembers extends HeaderMethods {}
export type OutgoingMessage = OutgoingMessageMembers;

const { _send: send } = OutgoingMessageMembers.prototype;

// What seldom changes is not worth a slot in every message.
Object.assign(OutgoingMessageMembers.prototype, headerMethods, {
  [kStrictness]: 0,
  [kUniqueHeaders]: null,
  [kRejectsBody]: false,
  writable: true,
  strictContentLength: false,
  maxRequestsOnConnectionReached: false,
  _trailer: '',
  _defaultKeepAlive: true,
  _removedConnection: false,
  _removedContLen: false,
  _removedTE: false,
  _onPendingData(): void {},
});

export interface OutgoingOptions {
  highWaterMark?: number;
  rejectNonStandardBodyWrites?: boolean;
}

export const OutgoingMessage = callableClass(function OutgoingMessage(
  this: OutgoingMessageMembers,
  options?: OutgoingOptions,
) {
  this._events = undefined as never;
  this._eventsCount = 0;
  this.outputSize = 0;
  this.destroyed = false;
  this.finished = false;
  this.chunkedEncoding = false;
  this.shouldKeepAlive = true;
  this.useChunkedEncodingByDefault = true;
  this.sendDate = false;
  this._last = false;
  this._closed = false;
  this._hasBody = true;
  this._header = null;
  this._headerSent = false;
  this._contentLength = null;
  this._keepAliveTimeout = 0;
  this[kSink] = null;
  this[kSocket] = null;
  this[kProgress] = 0;
  this[kStreaming] = null;
  this[kHeaders] = null;
  this[kHighWaterMark] = options?.highWaterMark ?? getDefaultHighWaterMark(false);
  if (options?.rejectNonStandardBodyWrites) this[kRejectsBody] = true;
}, OutgoingMessageMembers);
