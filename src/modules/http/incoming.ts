// IncomingMessage. Its stream state, its headers and its socket are made when first asked for.
import { EventEmitter, newStreamEventTable } from '#events/emitter';
import { callableClass } from '#internal/callable_class';
import { nextTick } from '#internal/ticks';
import type { Done, Socket } from '#net/socket';
import { Readable } from '#stream/readable';
import { END_EMITTED, ENDED, FLOWING, READING_MORE, ReadableState } from '#stream/readable_state';
import { CLOSE_EMITTED, CLOSED, DESTROYED } from '#stream/state';
import { addField, distinctOf, type Headers, unpackMerged, unpackRaw } from './fields';
import type { OutgoingMessage } from './outgoing';
import { majorOf, minorOf, UPGRADES } from './parser';

/** A server's connection, which may have no Socket yet. */
export interface MessageSource {
  readonly socket: Socket;
  readonly highWaterMark: number;
  resumeBody(): void;
}

export const kSource: unique symbol = Symbol('kSource');
const kStream: unique symbol = Symbol('kStream');
const kPacked: unique symbol = Symbol('kPacked');
const kHeaders: unique symbol = Symbol('kHeaders');
const kRest: unique symbol = Symbol('kRest');
const kSocket: unique symbol = Symbol('kSocket');

const SPENT = ENDED | END_EMITTED | FLOWING | DESTROYED | CLOSED | CLOSE_EMITTED;

/** What few messages are ever asked for. */
class Rest {
  rawHeaders: string[] | undefined = undefined;
  headersDistinct: object | undefined = undefined;
  packedTrailers = '';
  rawTrailers: string[] | undefined = undefined;
  trailers: Headers | undefined = undefined;
  trailersDistinct: object | undefined = undefined;
  aborter: { signal: unknown; abort(): void } | undefined = undefined;
  isAbandoned = false;
}

function restOf(message: IncomingMessage): Rest {
  message[kRest] ??= new Rest();
  return message[kRest];
}

export function fillHead(message: IncomingMessage, summary: number, fields: string): void {
  const major = majorOf(summary);
  const minor = minorOf(summary);
  message.httpVersionMajor = major;
  message.httpVersionMinor = minor;
  message.httpVersion = major === 1 && minor === 1 ? '1.1' : `${major}.${minor}`;
  message.upgrade = (summary & UPGRADES) !== 0;
  message[kPacked] = fields;
}

export function completeMessage(message: IncomingMessage, trailers: string): void {
  message.complete = true;
  if (trailers !== '') {
    const rest = restOf(message);
    rest.packedTrailers = trailers;
    rest.trailers = rest.rawTrailers = rest.trailersDistinct = undefined;
  }
  if (message[kStream] !== null || message[kSource] === null) message.push(null);
  else if (message._eventsCount > 0) makeStream(message);
}

/** Whether anything could notice the message's stream events. */
export const isWatched = (message: IncomingMessage): boolean =>
  message[kStream] !== null || message._eventsCount > 0;

/**
 * Whether the script wants the body, which must then not be thrown away. One that came whole before
 * the first read never sees `_read`.
 */
export function isBeingRead(message: IncomingMessage): boolean {
  if (message._consuming) return true;
  if (!message[kStream]?.length || !message.complete) return false;
  const listeners = message.listenerCount('data') + message.listenerCount('readable');
  return listeners > 0 || message.readableDidRead;
}

/** The connection has gone before the exchange was over. */
export function abandon(message: IncomingMessage): void {
  const rest = restOf(message);
  rest.isAbandoned = true;
  rest.aborter?.abort();
}

function makeStream(message: IncomingMessage): ReadableState {
  const state = new ReadableState();
  const mark = message[kSource]?.highWaterMark ?? message[kSocket]?.readableHighWaterMark;
  if (mark !== undefined) state.highWaterMark = mark;
  state.flags |= READING_MORE; // Nothing is read ahead until the script has asked once.
  message[kStream] = state;
  message._events ??= newStreamEventTable();
  // An adapter that builds a message by hand calls it complete, and then supplies the body itself.
  const hasEnded = message.complete && (message[kSource] !== null || message[kPacked] !== '');
  if (hasEnded && message._dumped) state.flags |= SPENT;
  else if (hasEnded) message.push(null);
  return state;
}

class IncomingMessageMembers extends Readable {
  declare [kSource]: MessageSource | null;
  declare [kStream]: ReadableState | null;
  declare [kPacked]: string;
  declare [kHeaders]: Headers | null;
  declare [kRest]: Rest | null;
  /** Undefined leaves it to the source. */
  declare [kSocket]: Socket | null | undefined;
  declare httpVersionMajor: number | null;
  declare httpVersionMinor: number | null;
  declare httpVersion: string | null;
  declare complete: boolean;
  declare joinDuplicateHeaders: boolean;
  declare aborted: boolean;
  declare upgrade: boolean | null;
  declare url: string;
  declare method: string | null;
  declare statusCode: number | null;
  declare statusMessage: string | null;
  declare req: OutgoingMessage | undefined;
  declare _consuming: boolean;
  declare _dumped: boolean;
  declare rawHeaders: string[];
  declare rawTrailers: string[];
  declare trailers: Headers;

  get socket(): Socket {
    const socket = this[kSocket];
    return (socket === undefined ? this[kSource]?.socket : socket) as Socket;
  }
  set socket(socket: Socket | null) {
    this[kSocket] = socket;
  }
  get connection(): Socket {
    return this.socket;
  }
  set connection(socket: Socket | null) {
    this.socket = socket;
  }

  get headers(): Headers {
    if (this[kHeaders] === null && !isMessage(this)) return {};
    this[kHeaders] ??= unpackMerged(this[kPacked], this.joinDuplicateHeaders);
    return this[kHeaders];
  }
  set headers(headers: Headers) {
    this[kHeaders] = headers;
  }

  get signal(): unknown {
    if (!isMessage(this)) return undefined;
    const rest = restOf(this);
    if (rest.aborter === undefined) {
      rest.aborter = new (require('#abort/index').AbortController)();
      if (rest.isAbandoned || this.aborted) rest.aborter.abort();
    }
    return rest.aborter.signal;
  }

  setTimeout(milliseconds: number, callback?: AnyFunction): this {
    if (callback) this.on('timeout', callback);
    this.socket.setTimeout(milliseconds);
    return this;
  }

  override _read(): void {
    if (!this._consuming) this._readableState.flags &= ~READING_MORE;
    this._consuming = true;
    if (this[kSource]) this[kSource].resumeBody();
    else if (this.socket?.readable) this.socket.resume();
  }

  override _destroy(error: Error | null, done: Done): void {
    const settle = (failure: Error | null) =>
      done(failure && this.listenerCount('error') === 0 ? null : failure);
    if (this.readableEnded && this.complete && !this.aborted) {
      settle(error);
      return;
    }
    this.aborted = true;
    this.emit('aborted');
    abandon(this);
    const { socket } = this;
    if (!socket || socket.destroyed) {
      nextTick(settle, error);
      return;
    }
    socket.destroy(error);
    const stop = require('#stream/finished').finished(
      socket,
      (failure?: Error & { code?: string }) => {
        stop();
        nextTick(
          settle,
          failure && failure.code !== 'ERR_STREAM_PREMATURE_CLOSE' ? failure : error,
        );
      },
    );
  }

  /** Throws away whatever of the body has not been read. */
  _dump(): void {
    if (this._dumped) return;
    if (isWatched(this) || !this.complete) {
      if (this.listenerCount('data') > 0) this.removeAllListeners('data');
      this.resume();
      if (this.complete && !this.destroyed) this.read(0);
    }
    this._dumped = true;
  }

  /** For a message that is known to have no body. */
  _dumpAndCloseReadable(): void {
    this._dumped = true;
    this._readableState.flags |= SPENT;
  }

  _addHeaderLine(name: string, value: string, headers: Headers): void {
    addField(headers, name.toLowerCase(), value, this.joinDuplicateHeaders);
  }

  _addHeaderLines(raw: string[] | undefined, count: number): void {
    if (!raw?.length) return;
    if (this.complete) this.rawTrailers = raw;
    else this.rawHeaders = raw;
    const merged = this.complete ? this.trailers : this.headers;
    for (let at = 0; at < count; at += 2) this._addHeaderLine(raw[at], raw[at + 1], merged);
  }
}

export type IncomingMessage = IncomingMessageMembers;

const { prototype } = IncomingMessageMembers;

// As in an outgoing message, these have no slot until they change.
Object.assign(prototype, {
  [kStream]: null,
  [kHeaders]: null,
  [kRest]: null,
  [kSocket]: undefined,
  joinDuplicateHeaders: false,
  aborted: false,
  statusCode: null,
  statusMessage: null,
  _consuming: false,
  _dumped: false,
});

/** A prototype must not remember what is made on demand, or its messages would share it. */
const isMessage = (object: IncomingMessage): boolean => object[kPacked] !== undefined;

const MADE_ON_DEMAND = {
  rawHeaders: (message: IncomingMessage) => unpackRaw(message[kPacked]),
  headersDistinct: (message: IncomingMessage) => distinctOf(message.rawHeaders),
  rawTrailers: (message: IncomingMessage) => unpackRaw(restOf(message).packedTrailers),
  trailers: (message: IncomingMessage) =>
    unpackMerged(restOf(message).packedTrailers, message.joinDuplicateHeaders),
  trailersDistinct: (message: IncomingMessage) => distinctOf(message.rawTrailers),
};
for (const name of Object.keys(MADE_ON_DEMAND) as Array<keyof typeof MADE_ON_DEMAND>) {
  Object.defineProperty(prototype, name, {
    configurable: true,
    get(this: IncomingMessage) {
      if (!isMessage(this)) return undefined;
      const rest = restOf(this);
      rest[name] ??= MADE_ON_DEMAND[name](this) as never;
      return rest[name];
    },
    set(this: IncomingMessage, value: never) {
      restOf(this)[name] = value;
    },
  });
}

Object.defineProperties(prototype, {
  _readableState: {
    configurable: true,
    get(this: IncomingMessage) {
      return this[kStream] ?? (isMessage(this) ? makeStream(this) : undefined);
    },
    set(this: IncomingMessage, state: ReadableState) {
      this[kStream] = state;
    },
  },
  client: {
    configurable: true,
    get(this: IncomingMessage) {
      // It outlasts `socket`, which is cleared when the message has no more use for it.
      return this.socket ?? this[kSource]?.socket ?? this.req?.socket;
    },
    set(this: IncomingMessage, value: unknown) {
      Object.defineProperty(this, 'client', {
        value,
        writable: true,
        enumerable: true,
        configurable: true,
      });
    },
  },
});

export const IncomingMessage = callableClass(function IncomingMessage(
  this: IncomingMessageMembers,
  socket?: Socket,
) {
  this._events = undefined as never;
  if (EventEmitter.usingDomains) EventEmitter.call(this);
  this.httpVersionMajor = null;
  this.httpVersionMinor = null;
  this.httpVersion = null;
  this.complete = false;
  this.upgrade = null;
  this.url = '';
  this.method = null;
  this[kSource] = null;
  this[kPacked] = '';
  if (socket !== undefined) this[kSocket] = socket;
}, IncomingMessageMembers);
