// The stream classes. Not ES classes: packages inherit from them the old way.
import { type CodecHandle, createCodec } from '#binding/zlib';
import { Z_SYNC_FLUSH } from '#binding/zlib_constants';
import { Buffer } from '#buffer/index';
import { warnOnce } from '#internal/deprecate';
import { plainError } from '#internal/errors';
import type { NativeError } from '#internal/system_errors';
import { nextTick } from '#internal/ticks';
import { finished } from '#stream/finished';
import { type Done, defineMembers, inherit } from '#stream/state';
import { Transform } from '#stream/transform';
import {
  checkComplete,
  inRange,
  isZlib,
  type Options,
  type Output,
  type Plan,
  planFor,
  toLevel,
  toStrategy,
  trailingJunk,
} from './options';

const WORK = Symbol('work');

/** How much one trip to the pool may make. It is then pushed a chunk at a time. */
const BATCH = 256 * 1024;

/** Writing one of these empty Buffers asks for the flush that is its index. */
const FLUSH_MARKS = Array.from({ length: 6 }, () => Buffer.alloc(0));

export interface CodecStream extends Transform {
  [WORK]: { plan: Plan; isBusy: boolean; hasFinished: boolean; resume: (() => void) | undefined };
  _handle: CodecHandle | null;
  _chunkSize: number;
  _outBuffer: Buffer;
  _finishFlushFlag: number;
  _level?: number;
  _strategy?: number;
  bytesWritten: number;
  readonly _closed: boolean;
  flush(kind?: unknown, callback?: unknown): void;
  close(callback?: AnyFunction): void;
  reset(): void;
  params(level: unknown, strategy: unknown, callback?: AnyFunction): void;
  _processChunk(chunk: Buffer, flush: number, callback?: Done): Buffer | undefined;
}

export interface CodecClass {
  new (options?: Options): CodecStream;
  prototype: CodecStream;
}

function handleOf(stream: CodecStream): CodecHandle {
  if (!stream._handle) throw plainError('ERR_INTERNAL_ASSERTION', 'zlib binding closed');
  return stream._handle;
}

function closeHandle(stream: CodecStream): void {
  stream._handle?.close();
  stream._handle = null;
}

function convert(stream: CodecStream, input: Buffer, flush: number, done: Done): void {
  const work = stream[WORK];
  if (!stream._handle) return void nextTick(done);
  work.isBusy = true;
  const onConverted = (error: NativeError | null, result?: Output) => {
    work.isBusy = false;
    if (stream.destroyed) return done();
    if (!result) return void stream.destroy(error);
    const [output, consumed, hasMore, failure] = result;
    // As on Node, the whole chunks that come before a fault are still delivered.
    const made = failure
      ? output.subarray(0, output.length - (output.length % stream._chunkSize))
      : output;
    stream.bytesWritten += consumed;
    let sent = 0;
    const deliver = () => {
      while (sent < made.length && !stream.destroyed) {
        const chunk =
          made.length <= stream._chunkSize ? made : made.subarray(sent, sent + stream._chunkSize);
        sent += chunk.length;
        if (!stream.push(chunk) && (hasMore || sent < made.length)) {
          work.resume = deliver;
          return;
        }
      }
      if (stream.destroyed) return done();
      if (failure) return void stream.destroy(failure);
      if (hasMore) return convert(stream, input.subarray(consumed), flush, done);
      if (consumed === input.length) return done();
      if (work.plan.settings.stopsAtFirstEnd) return done(trailingJunk());
      stream.push(null);
      done();
    };
    deliver();
  };
  stream._handle.drain(input, flush, Math.max(stream._chunkSize, BATCH), onConverted);
}

const ZlibBase = function ZlibBase() {} as unknown as CodecClass;
inherit(ZlibBase, Transform);

defineMembers(ZlibBase.prototype, {
  get _closed(): boolean {
    return !this._handle;
  },
  reset(): void {
    const handle = handleOf(this);
    if (this[WORK].isBusy) throw new Error('Cannot reset zlib stream while a write is in progress');
    handle.reset();
  },
  flush(kind?: unknown, given?: unknown): void {
    const { fullFlush, lastFlush } = this[WORK].plan.family;
    const callback = (typeof kind === 'function' ? kind : given) as AnyFunction | undefined;
    const mark =
      FLUSH_MARKS[inRange(callback === kind ? undefined : kind, 'kind', 0, lastFlush, fullFlush)];
    if (!this.writableEnded) this.write(mark, '', callback);
    else if (callback && this.writableFinished) nextTick(callback);
    else if (callback) this.once('end', callback);
  },
  close(callback?: AnyFunction): void {
    if (callback) finished(this, callback);
    this.destroy();
  },
  _read(size: number): void {
    const { resume } = this[WORK];
    this[WORK].resume = undefined;
    if (resume) resume();
    else Transform.prototype._read.call(this, size);
  },
  _transform(chunk: unknown, _encoding: string, callback: Done): void {
    const bytes = chunk as Buffer;
    const mark = bytes.length === 0 ? FLUSH_MARKS.indexOf(bytes) : -1;
    const work = this[WORK];
    // Flush marks are empty, so the length cannot tell whether any still wait.
    if (
      this.writableEnded &&
      this.writableLength === bytes.length &&
      mark < 0 &&
      this.writableBuffer.length === 0
    ) {
      work.hasFinished = true;
      convert(this, bytes, this._finishFlushFlag, callback);
    } else {
      convert(this, bytes, mark < 0 ? work.plan.flush : mark, callback);
    }
  },
  _flush(callback: Done): void {
    if (this[WORK].hasFinished) nextTick(callback);
    else convert(this, FLUSH_MARKS[0], this._finishFlushFlag, callback);
  },
  // With a `_final` of its own, 'finish' does not wait for the last output to be read.
  _final(callback: Done): void {
    callback();
  },
  _destroy(error: Error | null, callback: Done): void {
    closeHandle(this);
    callback(error);
  },
  /** Not documented, but tar and others compress synchronously through it. */
  _processChunk(chunk: Buffer, flush: number, callback?: Done): Buffer | undefined {
    if (typeof callback === 'function') return void convert(this, chunk, flush, callback);
    const { plan } = this[WORK];
    try {
      const output = handleOf(this).drainSync(chunk, flush ?? plan.flush, plan.maxOutputLength + 1);
      checkComplete(plan, output, chunk.length);
      this.bytesWritten = output[1];
      return output[0];
    } finally {
      closeHandle(this);
    }
  },
});

// pngjs drives the handle itself, with the stream's output buffer and Node's way of counting.
const leftOver = new Uint32Array(2);
Object.assign(ZlibBase.prototype, { _writeState: leftOver, _outOffset: 0 });
Object.defineProperty(ZlibBase.prototype, '_outBuffer', {
  get(this: CodecStream) {
    return Object.defineProperty(this, '_outBuffer', { value: Buffer.alloc(this._chunkSize) })
      ._outBuffer;
  },
});

function writeSync(
  this: CodecHandle,
  flush: number,
  input: Buffer,
  start: number,
  size: number,
  output: Buffer,
  at: number,
  room: number,
): void {
  const [made, consumed, , failure] = this.drainSync(
    input.subarray(start, start + size),
    flush,
    room,
  );
  if (failure) throw failure;
  leftOver.set([room - made.copy(output, at), size - consumed]);
}

const Zlib = function Zlib() {} as unknown as CodecClass;
inherit(Zlib, ZlibBase);

Zlib.prototype.params = function params(this: CodecStream, level, strategy, callback) {
  const newLevel = toLevel(level, 'level', this._level as number);
  const newStrategy = toStrategy(strategy, 'strategy', this._strategy as number);
  if (newLevel === this._level && newStrategy === this._strategy)
    return void (callback && nextTick(callback));
  this.flush(Z_SYNC_FLUSH, () => {
    if (this.destroyed) return;
    this._handle?.tune(newLevel, newStrategy);
    this._level = newLevel;
    this._strategy = newStrategy;
    callback?.();
  });
};

export function defineCodecClass(name: string, mode: number): CodecClass {
  const Class = function (this: CodecStream, options?: Options) {
    if (!(this instanceof Class)) {
      warnOnce('DEP0184', `Instantiating ${name} without the 'new' keyword has been deprecated.`);
      return new Class(options);
    }
    const plan = planFor(mode, options);
    const handle = createCodec(plan.settings);
    // `flush` means something else to a Transform.
    Transform.call(this, {
      ...options,
      flush: undefined,
      encoding: null,
      objectMode: false,
      writableObjectMode: false,
    });
    this[WORK] = { plan, isBusy: false, hasFinished: false, resume: undefined };
    this.bytesWritten = 0;
    this._handle = Object.assign(handle, { writeSync });
    this._chunkSize = plan.chunkSize;
    this._finishFlushFlag = plan.finishFlush;
    if (isZlib(mode)) [, this._level, , this._strategy] = plan.settings.parameters;
    return this;
  } as unknown as CodecClass;
  inherit(Class, isZlib(mode) ? Zlib : ZlibBase);
  return Object.defineProperty(Class, 'name', { value: name });
}
