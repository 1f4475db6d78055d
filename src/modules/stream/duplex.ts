import { newStreamEventTable } from '#events/emitter';
import { Stream } from './legacy';
import { startLife } from './lifecycle';
import { Readable, ReadableState } from './readable';
import {
  DESTROYED,
  DISABLED,
  defineMembers,
  inherit,
  type StreamClass,
  type StreamOptions,
  setFlag,
} from './state';
import { adoptWriteOptions, type Writable, WritableState, writableMembers } from './writable';

export type { StreamOptions as DuplexOptions };

export interface Duplex extends Readable, Writable {
  allowHalfOpen: boolean;
}

interface DuplexClass extends StreamClass<Duplex> {
  from(source: unknown): Duplex;
  fromWeb(pair: unknown, options?: object): Duplex;
  toWeb(source: unknown, options?: object): unknown;
}

function disable(state: ReadableState | WritableState): void {
  state.flags |= DISABLED;
  state.revive(); // A side that is switched off starts out ended.
}

export const Duplex = function Duplex(this: Duplex, options?: StreamOptions) {
  if (!(this instanceof Duplex)) return new (Duplex as DuplexClass)(options);
  this._events ??= newStreamEventTable();
  this._readableState = new ReadableState(options, this, true);
  this._writableState = new WritableState(options, this, true);
  this.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options) {
    if (options.readable === false) disable(this._readableState);
    if (options.writable === false) disable(this._writableState);
    if (typeof options.read === 'function') this._read = options.read;
    adoptWriteOptions(this, options);
  }
  Stream.call(this, options);
  startLife(this, options);
  return undefined;
} as DuplexClass;
inherit(Duplex, Readable);

defineMembers<Writable>(Duplex.prototype, writableMembers);
defineMembers<Duplex>(Duplex.prototype, {
  get destroyed() {
    return (this._readableState?.flags & this._writableState?.flags & DESTROYED) !== 0;
  },
  set destroyed(destroyed) {
    if (!this._readableState || !this._writableState) return;
    setFlag(this._readableState, DESTROYED, destroyed);
    setFlag(this._writableState, DESTROYED, destroyed);
  },
});

Duplex.from = (source) => require('#stream/duplex_from').duplexFrom(source, 'body');
Duplex.fromWeb = (pair, options) =>
  require('#stream/web_adapters').duplexFromWeb(pair as never, options as never);
Duplex.toWeb = (source, options) =>
  require('#stream/web_adapters').duplexToWeb(source as never, options as never);
