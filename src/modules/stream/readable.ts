// `Readable`. Its state is reached only through `_readableState`, which a subclass may make lazily.
import { EventEmitter, type EventName, newStreamEventTable } from '#events/emitter';
import { methodNotImplemented } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import type { AnyStream } from './kinds';
import { Stream } from './legacy';
import { defineLifecycle, dispose, startLife } from './lifecycle';
import { pipe, unpipe } from './pipe';
import { announceReadable, flow, push, read, unshift } from './readable_flow';
import {
  DATA_EMITTED,
  DATA_LISTENING,
  decoderFor,
  EMITTED_READABLE,
  END_EMITTED,
  END_UNANNOUNCED,
  FLOWING,
  HALTED,
  NEED_READABLE,
  PAUSED,
  READABLE_LISTENING,
  READING,
  RESUME_SCHEDULED,
  ReadableState,
  take,
} from './readable_state';
import {
  DESTROYED,
  DISABLED,
  defineMembers,
  ERROR_EMITTED,
  ERRORED,
  inherit,
  type Lifecycle,
  OBJECT_MODE,
  type StreamClass,
  type StreamOptions,
  setFlag,
} from './state';

export { ReadableState };
export type { StreamOptions as ReadableOptions };

export interface Readable extends Stream, Lifecycle {
  _readableState: ReadableState;
  readable: boolean;
  readableFlowing: boolean | null;
  readonly readableDidRead: boolean;
  readonly readableAborted: boolean;
  readonly readableHighWaterMark: number;
  readonly readableBuffer: unknown[];
  readonly readableLength: number;
  readonly readableObjectMode: boolean;
  readonly readableEncoding: string | null;
  readonly readableEnded: boolean;
  _read(size: number): void;
  read(size?: number): unknown;
  push(chunk: unknown, encoding?: string | null): boolean;
  unshift(chunk: unknown, encoding?: string | null): boolean;
  unpipe(destination?: unknown): this;
  setEncoding(encoding?: string | null): this;
  isPaused(): boolean;
  pause(): this;
  resume(): this;
  wrap(source: unknown): this;
  iterator(options?: { destroyOnReturn?: boolean }): AsyncGenerator<unknown>;
  [Symbol.asyncIterator](): AsyncGenerator<unknown>;
}

interface ReadableClass extends StreamClass<Readable> {
  ReadableState: typeof ReadableState;
  _fromList: typeof take;
  from(source: unknown, options?: StreamOptions): Readable;
  fromWeb(source: unknown, options?: object): Readable;
  toWeb(source: unknown, options?: object): unknown;
  wrap(source: unknown, options?: StreamOptions): Readable;
}

export const Readable = function Readable(this: Readable, options?: StreamOptions) {
  if (!(this instanceof Readable)) return new (Readable as ReadableClass)(options);
  this._events ??= newStreamEventTable();
  this._readableState = new ReadableState(options, this, '_writableState' in this);
  if (typeof options?.read === 'function') this._read = options.read;
  Stream.call(this, options);
  startLife(this, options);
  return undefined;
} as ReadableClass;
inherit(Readable, Stream);

const base = EventEmitter.prototype;

function readNothing(stream: Readable): void {
  stream.read(0);
}

function startFlow(stream: Readable, state: ReadableState): void {
  if ((state.flags & READING) === 0) stream.read(0);
  state.flags &= ~RESUME_SCHEDULED;
  stream.emit('resume');
  flow(stream);
  if ((state.flags & (FLOWING | READING)) === FLOWING) stream.read(0);
}

/** Settles the mode after 'readable' listeners have been removed. */
function reconsiderMode(stream: Readable): void {
  const state = stream._readableState;
  setFlag(state, READABLE_LISTENING, stream.listenerCount('readable') > 0);
  if ((state.flags & (RESUME_SCHEDULED | PAUSED)) === RESUME_SCHEDULED) state.flowing = true;
  else if (state.flags & DATA_LISTENING) stream.resume();
  else if ((state.flags & READABLE_LISTENING) === 0) state.flowing = null;
}

function on<T extends Readable>(this: T, name: EventName, listener: AnyFunction): T {
  base.on.call(this, name, listener);
  if (name === 'data') {
    const state = this._readableState;
    state.flags |= DATA_LISTENING;
    if (this.listenerCount('readable') > 0) state.flags |= READABLE_LISTENING;
    if ((state.flags & HALTED) === 0) this.resume();
  } else if (name === 'readable') {
    const state = this._readableState;
    if (state.flags & (END_EMITTED | READABLE_LISTENING)) return this;
    state.flags |= READABLE_LISTENING | NEED_READABLE | HALTED;
    state.flags &= ~(FLOWING | EMITTED_READABLE);
    if (state.length > 0 || state.flags & END_UNANNOUNCED) announceReadable(this, state);
    if (state.length === 0 && (state.flags & READING) === 0) nextTick(readNothing, this);
  }
  return this;
}

function removeListener<T extends Readable>(this: T, name: EventName, listener: AnyFunction): T {
  base.removeListener.call(this, name, listener);
  if (name === 'readable') nextTick(reconsiderMode, this);
  else if (name === 'data' && this.listenerCount('data') === 0)
    this._readableState.flags &= ~DATA_LISTENING;
  return this;
}

/** Some packages use the prototype's accessors on objects that never ran the constructor. */
const flagsOf = (stream: Readable): number => stream._readableState?.flags ?? 0;

defineMembers<Readable>(Readable.prototype, {
  push,
  unshift,
  read,
  pipe,
  unpipe,
  on,
  addListener: on,
  removeListener,
  off: removeListener,

  removeAllListeners(...args) {
    base.removeAllListeners.apply(this, args);
    if (args[0] === 'readable' || args[0] === undefined) nextTick(reconsiderMode, this);
    return this;
  },

  _read() {
    throw methodNotImplemented('_read()');
  },

  isPaused() {
    return (this._readableState.flags & (PAUSED | HALTED)) !== 0;
  },

  pause() {
    const state = this._readableState;
    if (state.flags & DESTROYED) return this;
    if ((state.flags & HALTED) === 0) {
      state.flags = (state.flags & ~FLOWING) | HALTED;
      this.emit('pause');
    }
    state.flags |= PAUSED;
    return this;
  },

  resume() {
    const state = this._readableState;
    if (state.flags & DESTROYED) return this;
    if ((state.flags & FLOWING) === 0) {
      // A 'readable' listener keeps control of the reading.
      state.flowing = (state.flags & READABLE_LISTENING) === 0;
      if ((state.flags & RESUME_SCHEDULED) === 0) nextTick(startFlow, this, state);
      state.flags |= RESUME_SCHEDULED;
    }
    state.flags &= ~PAUSED;
    return this;
  },

  setEncoding(encoding) {
    const state = this._readableState;
    const decoder = decoderFor(encoding);
    state.decoder = decoder;
    state.encoding = decoder.encoding ?? null;
    if (state.length === 0) return this;
    const waiting = state.buffer.slice(state.bufferIndex);
    const text = waiting.map((chunk) => decoder.write(chunk as never)).join('');
    state.queue = text === '' ? null : [text];
    state.bufferIndex = 0;
    state.length = state.flags & OBJECT_MODE ? Math.min(text.length, 1) : text.length;
    return this;
  },

  wrap(source) {
    require('#stream/readable_from').feedFromLegacy(this, source as AnyStream);
    return this;
  },

  iterator(options) {
    return require('#stream/readable_iterator').iterate(this, options);
  },

  [Symbol.asyncIterator]() {
    return require('#stream/readable_iterator').iterate(this);
  },

  [Symbol.asyncDispose]() {
    return dispose(this, this.readableEnded);
  },

  get readable() {
    const state = this._readableState;
    return !!state && (state.flags & (DISABLED | DESTROYED | ERROR_EMITTED | END_EMITTED)) === 0;
  },
  set readable(readable) {
    if (this._readableState) this._readableState.readable = readable;
  },
  get readableDidRead() {
    return (flagsOf(this) & DATA_EMITTED) !== 0;
  },
  get readableAborted() {
    const flags = flagsOf(this);
    return (flags & (DISABLED | END_EMITTED)) === 0 && (flags & (DESTROYED | ERRORED)) !== 0;
  },
  get readableHighWaterMark() {
    return this._readableState.highWaterMark;
  },
  get readableBuffer() {
    return this._readableState?.buffer;
  },
  get readableFlowing() {
    return this._readableState.flowing;
  },
  set readableFlowing(flowing) {
    if (this._readableState) this._readableState.flowing = flowing;
  },
  get readableLength() {
    return this._readableState.length;
  },
  get readableObjectMode() {
    return (flagsOf(this) & OBJECT_MODE) !== 0;
  },
  get readableEncoding() {
    return this._readableState?.encoding ?? null;
  },
  get readableEnded() {
    return (flagsOf(this) & END_EMITTED) !== 0;
  },
});
defineLifecycle(Readable.prototype, (stream) => stream._readableState);

const OPERATORS = { drop: 1, filter: 2, flatMap: 2, map: 2, take: 1, compose: 2 };
const CONSUMERS = { every: 1, forEach: 2, reduce: 3, toArray: 1, some: 1, find: 2 };
for (const [name, length] of Object.entries({ ...OPERATORS, ...CONSUMERS })) {
  const { [name]: method } = {
    [name](this: Readable, ...args: unknown[]) {
      const operator = Reflect.get(require('#stream/operators'), name);
      const result = operator(this, ...args);
      return name in CONSUMERS || name === 'compose' ? result : Readable.from(result);
    },
  };
  Object.defineProperty(method, 'length', { value: length });
  Object.defineProperty(Readable.prototype, name, {
    value: method,
    writable: true,
    configurable: true,
  });
}

Readable.ReadableState = ReadableState;
Readable._fromList = take;
Readable.from = (source, options) =>
  require('#stream/readable_from').readableFrom(Readable, source, options);
Readable.fromWeb = (source, options) =>
  require('#stream/web_adapters').readableFromWeb(source as never, options as never);
Readable.toWeb = (source, options) =>
  require('#stream/web_adapters').readableToWeb(source as never, options as never);
Readable.wrap = (source, options) => require('#stream/readable_from').wrapLegacy(source, options);
