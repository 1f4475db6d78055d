import { Buffer } from '#buffer/index';
import { newStreamEventTable } from '#events/emitter';
import { methodNotImplemented, unknownEncoding } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { cannotPipe } from './errors';
import { Stream } from './legacy';
import { destroy, dispose, failStream, defineLifecycle, startLife } from './lifecycle';
import {
  DESTROYED,
  DISABLED,
  type Done,
  defineMembers,
  ERRORED,
  ignore,
  inherit,
  type Lifecycle,
  OBJECT_MODE,
  type StreamClass,
  type StreamOptions,
} from './state';
import { end, failQueued, submit, writeQueued } from './writable_flow';
import {
  ENDED,
  ENDING,
  FINISHED,
  NEED_DRAIN,
  type QueuedWrite,
  WritableState,
} from './writable_state';

export { WritableState };
export type { StreamOptions as WritableOptions, QueuedWrite };

export interface Writable extends Stream, Lifecycle {
  _writableState: WritableState;
  writable: boolean;
  readonly writableFinished: boolean;
  readonly writableObjectMode: boolean;
  readonly writableBuffer: QueuedWrite[];
  readonly writableEnded: boolean;
  readonly writableNeedDrain: boolean;
  readonly writableHighWaterMark: number;
  readonly writableCorked: number;
  readonly writableLength: number;
  readonly writableAborted: boolean;
  _write(chunk: unknown, encoding: string, callback: Done): void;
  _writev?(writes: Array<{ chunk: unknown; encoding: string }>, callback: Done): void;
  _final?(callback: Done): void;
  write(chunk: unknown, encoding?: unknown, callback?: unknown): boolean;
  end(chunk?: unknown, encoding?: unknown, callback?: unknown): this;
  cork(): void;
  uncork(): void;
  setDefaultEncoding(encoding: string): this;
}

interface WritableClass extends StreamClass<Writable> {
  WritableState: typeof WritableState;
  fromWeb(source: unknown, options?: object): Writable;
  toWeb(source: unknown): unknown;
}

export function adoptWriteOptions(stream: Writable, options: StreamOptions): void {
  if (typeof options.write === 'function') stream._write = options.write;
  if (typeof options.writev === 'function') stream._writev = options.writev;
  if (typeof options.final === 'function') stream._final = options.final;
}

export const Writable = function Writable(this: Writable, options?: StreamOptions) {
  if (!(this instanceof Writable)) return new (Writable as WritableClass)(options);
  this._events ??= newStreamEventTable();
  this._writableState = new WritableState(options, this, '_readableState' in this);
  if (options) adoptWriteOptions(this, options);
  Stream.call(this, options);
  startLife(this, options);
  return undefined;
} as WritableClass;
inherit(Writable, Stream);

// A Duplex cannot inherit from both sides, yet counts as a Writable.
const isInstance = Function.prototype[Symbol.hasInstance];
Object.defineProperty(Writable, Symbol.hasInstance, {
  value(this: unknown, value: Partial<Writable> | null | undefined): boolean {
    if (isInstance.call(this, value)) return true;
    return this === Writable && value?._writableState instanceof WritableState;
  },
});

const flagsOf = (stream: Writable): number => stream._writableState?.flags ?? 0;

/** What a Duplex has too. */
export const writableMembers: Partial<Writable> & ThisType<Writable> = {
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') return submit(this, chunk, null, encoding as Done) === true;
    const done = typeof callback === 'function' ? (callback as Done) : ignore;
    return submit(this, chunk, encoding as string, done) === true;
  },

  end,

  cork() {
    this._writableState.corked++;
  },

  uncork() {
    const state = this._writableState;
    if (state.corked > 0 && --state.corked === 0) writeQueued(this, state);
  },

  setDefaultEncoding(encoding) {
    const name = typeof encoding === 'string' ? encoding.toLowerCase() : encoding;
    if (!Buffer.isEncoding(name)) throw unknownEncoding(name);
    this._writableState.defaultEncoding = name;
    return this;
  },

  _write(chunk, encoding, callback) {
    if (!this._writev) throw methodNotImplemented('_write()');
    this._writev([{ chunk, encoding }], callback);
  },

  _writev: null as unknown as undefined,

  destroy(error, callback) {
    const state = this._writableState;
    if ((state.flags & DESTROYED) === 0 && (state.queue || state.endCallbacks)) {
      nextTick(failQueued, state);
    }
    destroy.call(this, error, callback);
    return this;
  },

  get writable() {
    const state = this._writableState;
    return !!state && (state.flags & (DISABLED | DESTROYED | ERRORED | ENDING | ENDED)) === 0;
  },
  set writable(writable) {
    if (this._writableState) this._writableState.writable = writable;
  },
  get writableFinished() {
    return (flagsOf(this) & FINISHED) !== 0;
  },
  get writableObjectMode() {
    return (flagsOf(this) & OBJECT_MODE) !== 0;
  },
  get writableBuffer() {
    return this._writableState?.getBuffer();
  },
  get writableEnded() {
    return (flagsOf(this) & ENDING) !== 0;
  },
  get writableNeedDrain() {
    return (flagsOf(this) & (NEED_DRAIN | ENDING | DESTROYED)) === NEED_DRAIN;
  },
  get writableHighWaterMark() {
    return this._writableState?.highWaterMark;
  },
  get writableCorked() {
    return this._writableState?.corked ?? 0;
  },
  get writableLength() {
    return this._writableState?.length;
  },
  get writableAborted() {
    const flags = flagsOf(this);
    return (flags & (DISABLED | FINISHED)) === 0 && (flags & (DESTROYED | ERRORED)) !== 0;
  },
};

defineMembers<Writable>(Writable.prototype, {
  pipe() {
    failStream(this, cannotPipe());
    return undefined as never;
  },

  [Symbol.asyncDispose]() {
    return dispose(this, this.writableFinished);
  },
});
defineLifecycle(Writable.prototype, (stream) => stream._writableState);
defineMembers(Writable.prototype, writableMembers);

Writable.WritableState = WritableState;
Writable.fromWeb = (source, options) =>
  require('#stream/web_adapters').writableFromWeb(source as never, options as never);
Writable.toWeb = (source) => require('#stream/web_adapters').writableToWeb(source as never);
