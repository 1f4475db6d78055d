import { methodNotImplemented } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { Duplex } from './duplex';
import { ENDED as READ_ENDED } from './readable_state';
import {
  type Done,
  defineMembers,
  inherit,
  type StreamClass,
  type StreamOptions,
  SYNC,
} from './state';
import { ENDED } from './writable_state';

export type { StreamOptions as TransformOptions };
export type TransformCallback = (error?: Error | null, data?: unknown) => void;

/** The callback of a write that waits until its output has been read. */
const kHeldWrite = Symbol('heldWrite');

export interface Transform extends Duplex {
  [kHeldWrite]: Done | null;
  _transform(chunk: unknown, encoding: string, callback: TransformCallback): void;
  _flush?(callback: TransformCallback): void;
}

function finishOutput(this: Transform, callback?: Done): void {
  const onFlushed: TransformCallback = (error, data) => {
    if (error) return void (callback ? callback(error) : this.destroy(error));
    if (data != null) this.push(data);
    this.push(null);
    callback?.();
  };
  if (typeof this._flush === 'function' && !this.destroyed) this._flush(onFlushed);
  else onFlushed();
}

/** A subclass with a `_final` of its own is still flushed. */
function onPrefinish(this: Transform): void {
  if (this._final !== finishOutput) finishOutput.call(this);
}

export const Transform = function Transform(this: Transform, given?: StreamOptions) {
  if (!(this instanceof Transform)) return new (Transform as StreamClass<Transform>)(given);
  let options = given;
  if (options && (options.highWaterMark ?? options.readableHighWaterMark) === 0) {
    // With no room for output, nothing may wait as input either, unless that is asked for.
    const writableHighWaterMark = options.writableHighWaterMark || 0;
    options = { ...options, highWaterMark: null, readableHighWaterMark: 0, writableHighWaterMark };
  }
  Duplex.call(this, options);
  this._readableState.flags &= ~SYNC;
  this[kHeldWrite] = null;
  if (typeof options?.transform === 'function') this._transform = options.transform;
  if (typeof options?.flush === 'function') this._flush = options.flush;
  this.on('prefinish', onPrefinish);
  return undefined;
} as StreamClass<Transform>;
inherit(Transform, Duplex);

defineMembers<Transform>(Transform.prototype, {
  _final: finishOutput,

  _transform() {
    throw methodNotImplemented('_transform()');
  },

  _write(chunk, encoding, callback) {
    const output = this._readableState;
    const lengthBefore = output.length;
    this._transform(chunk, encoding, (error, data) => {
      if (error) return callback(error);
      if (data != null) this.push(data);
      if (output.flags & READ_ENDED) return nextTick(callback);
      const isFull = output.length !== lengthBefore && output.length >= output.highWaterMark;
      if (!isFull || this._writableState.flags & ENDED) return callback();
      this[kHeldWrite] = callback;
    });
  },

  _read() {
    const callback = this[kHeldWrite];
    if (!callback) return;
    this[kHeldWrite] = null;
    callback();
  },
});

export type PassThrough = Transform;

export const PassThrough = function PassThrough(this: Transform, options?: StreamOptions) {
  if (!(this instanceof PassThrough)) return new (PassThrough as StreamClass<Transform>)(options);
  Transform.call(this, options);
  return undefined;
} as StreamClass<Transform>;
inherit(PassThrough, Transform);

PassThrough.prototype._transform = function _transform(chunk, _encoding, callback) {
  callback(null, chunk);
};
