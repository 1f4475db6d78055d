// OutgoingMessage: frames a body, and writes it to a socket or keeps it until there is one.
import { EventEmitter } from '#events/emitter';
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
  type Chunk,
  canSendDirectly,
  dropHeld,
  enforceLength,
  FLUSHED,
  heldLength,
  hold,
  joinsHead,
  kProgress,
  kStreaming,
  NEEDS_DRAIN,
  type Streaming,
  sendDirectly,
  sendHeld,
  sizeOf,
  streamingOf,
  type Write,
} from './outgoing_body';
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
export const kHighWaterMark: unique symbol = Symbol('kHighWaterMark');
export const kRejectsBody: unique symbol = Symbol('kRejectNonStandardBodyWrites');
/** Runs just before 'finish' is emitted, or just after. */
export const kOnFinish: unique symbol = Symbol('kOnFinish');

const isOnSocket = (message: OutgoingMessage, socket: HttpSocket | null): socket is HttpSocket =>
  socket != null && socket._httpMessage === message;
const uncork = (message: OutgoingMessage) => message.uncork();

function releaseCorks(message: OutgoingMessage): void {
  for (const streaming = message[kStreaming]; streaming?.corks; streaming.corks--)
    message[kSocket]?.uncork();
}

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
  try {
    if (message[kStreaming]) runEndCallbacks(message, null);
  } finally {
    emitFinish(message);
  }
}

/** The connection goes on to its next exchange even if a listener throws. */
function emitFinish(message: OutgoingMessage): void {
  message[kOnFinish](false);
  try {
    message.emit('finish');
  } finally {
    message[kOnFinish](true);
  }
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

/** Says whether a body may be sent. */
function admitBody(message: OutgoingMessage): boolean {
  if (message._hasBody) return true;
  if (!message[kRejectsBody]) return false;
  throw plainError(
    'ERR_HTTP_BODY_NOT_ALLOWED',
    'Adding content for this request method or response status is not allowed.',
  );
}

function sendThroughSocket(
  message: OutgoingMessage,
  chunk: Chunk,
  encoding: string | undefined,
  ending: string,
): void {
  const { socket } = message;
  socket?.cork();
  const onSent = (error?: Error | null) => settle(message, error);
  // A body that leaves with its head needs no write after it to tell when it has gone.
  const isWhole = ending === '' && Boolean(message._header) && !message._headerSent;
  const isLast = isWhole && chunk.length > 0 && !socket?.destroyed;
  if (chunk.length > 0) hold(message, chunk, encoding, isLast ? onSent : undefined);
  sendHeld(message);
  if (!isLast) message._send(ending, 'latin1', onSent);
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
    return Object.hasOwn(this, kProgress) ? streamingOf(this).writes : [];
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
    const socket = this[kSocket];
    // What `end` has sent directly is in the native queue alone.
    const unsent = socket?.writableLength || (this.finished && socket?._handle?.queued?.()) || 0;
    return this.outputSize + heldLength(this) + unsent;
  }
  get writableHighWaterMark(): number {
    return this[kSocket]?.writableHighWaterMark ?? this[kHighWaterMark];
  }
  get writableCorked(): number {
    return this[kStreaming]?.corks ?? 0;
  }

  cork(): void {
    this[kSocket]?.cork();
    streamingOf(this).corks++;
  }

  uncork(): void {
    if (this.writableCorked === 0) return;
    const streaming = streamingOf(this);
    const hasRoom = streaming.corks === 1 && streaming.held.length > 0 && sendHeld(this);
    streaming.corks--;
    this[kSocket]?.uncork();
    // The socket, which counts text in characters, saw no reason to ask for a pause.
    if (hasRoom && this.writableNeedDrain) nextTick(emitDrain, this);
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
    releaseCorks(this);
    dropHeld(this);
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
    // What is written in one tick leaves together.
    const isBare = this[kSink]?.isBare;
    if (isBare ? this.writableCorked === 0 : this[kSocket] && !this[kSocket].writableCorked) {
      this.cork();
      nextTick(uncork, this);
    }
    let hasRoom: boolean;
    if (isBare || this.chunkedEncoding) {
      hold(this, chunk, encoding, callback);
      hasRoom =
        this.writableCorked > 0 ? this.writableLength < this.writableHighWaterMark : sendHeld(this);
    } else {
      hasRoom = this._send(chunk, encoding, callback);
    }
    if (hasRoom) return true;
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
    if (!this._header && !(given && this.destroyed)) {
      this._contentLength = sizeOf(chunk, encoding);
      this._implicitHeader();
    }
    if (this.strictContentLength) enforceLength(this, sizeOf(chunk, encoding), true);
    if (given && !admitBody(this)) chunk = '';
    if (typeof callback === 'function') streamingOf(this).endCallbacks.push(callback);

    const ending = this._hasBody && this.chunkedEncoding ? `0\r\n${this._trailer}\r\n` : '';
    const sink = this[kSink];
    releaseCorks(this);
    const isDirect = sink != null && this._send === send && canSendDirectly(this, sink);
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
    if (joinsHead(this, data, encoding))
      return this._writeRaw(this._header + data, encoding, callback);
    this._writeRaw(this._header, 'latin1');
    return this._writeRaw(data, encoding, callback);
  }

  _writeRaw(data: Chunk, encoding?: string | null, callback?: Done | null): boolean {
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

const USUAL_HIGH_WATER_MARK = 64 * 1024;
const { _send: send } = OutgoingMessageMembers.prototype;

// What seldom changes has no slot in a message until it does: changing an object's prototype, as
// frameworks do for each request, takes time for each property that it has.
Object.assign(OutgoingMessageMembers.prototype, headerMethods, {
  [kStrictness]: 0,
  [kUniqueHeaders]: null,
  [kRejectsBody]: false,
  [kSocket]: null,
  [kStreaming]: null,
  [kHighWaterMark]: USUAL_HIGH_WATER_MARK,
  outputSize: 0,
  destroyed: false,
  chunkedEncoding: false,
  useChunkedEncodingByDefault: true,
  sendDate: false,
  _last: false,
  _closed: false,
  _hasBody: true,
  _headerSent: false,
  _contentLength: null,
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
  if (EventEmitter.usingDomains) EventEmitter.call(this);
  this.finished = false;
  this.shouldKeepAlive = true;
  this._header = null;
  this._keepAliveTimeout = 0;
  this[kSink] = null;
  this[kProgress] = 0;
  this[kHeaders] = null;
  const mark = options?.highWaterMark ?? getDefaultHighWaterMark(false);
  if (mark !== USUAL_HIGH_WATER_MARK) this[kHighWaterMark] = mark;
  if (options?.rejectNonStandardBodyWrites) this[kRejectsBody] = true;
}, OutgoingMessageMembers);
