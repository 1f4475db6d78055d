// ReadStream and WriteStream. Not classes: graceful-fs applies them to objects of its own.
import { allocateUnshared } from '#buffer/allocate';
import type { Buffer } from '#buffer/index';
import { checkBoolean, checkFunction, checkInteger } from '#internal/arguments';
import { invalidThis, outOfRange, plainError } from '#internal/errors';
import type { NativeError } from '#internal/system_errors';
import { nextTick } from '#internal/ticks';
import { streamDestroyed } from '#stream/errors';
import { finished } from '#stream/finished';
import { failStream } from '#stream/lifecycle';
import { Readable } from '#stream/readable';
import { type Done, defineMembers, inherit } from '#stream/state';
import { Writable } from '#stream/writable';
import { endTransfer, type FileStream, IO, setUp, sharedMembers } from './stream_base';

interface Opener<Stream> {
  new (path: unknown, options?: unknown): Stream;
  prototype: Stream;
}

export type ReadStream = Readable & FileStream & { end: number; bytesRead: number };

export const ReadStream = function ReadStream(this: ReadStream, path: unknown, given?: unknown) {
  if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [path, given]);
  const options = setUp(this, path, given, 'r', ({ read }) =>
    checkFunction(read, 'options.fs.read'),
  );
  const { end = Infinity } = options;
  if (end !== Infinity) checkInteger(end, 'end', 0);
  this.end = end as number;
  if (this.start !== undefined && this.start > this.end)
    throw outOfRange('start', `<= "end" (here: ${end})`, this.start);
  this.bytesRead = 0;
  options.highWaterMark ??= 64 * 1024;
  Readable.call(this, options);
  return this;
} as unknown as Opener<ReadStream>;
inherit(ReadStream, Readable);

defineMembers(ReadStream.prototype, {
  _read(wanted: number): void {
    const size = Math.min(wanted, this.end - (this.pos ?? this.bytesRead) + 1);
    if (size <= 0) return void this.push(null);
    const room = allocateUnshared(size);
    this[IO].isBusy = true;
    this[IO].calls.read(
      this.fd,
      room,
      0,
      size,
      this.pos,
      (error: Error | null, count: number, filled: Buffer = room) => {
        if (endTransfer(this, error)) return;
        if (error) return failStream(this, error);
        if (!(count > 0)) return void this.push(null);
        if (this.pos !== undefined) this.pos += count;
        this.bytesRead += count;
        // A short chunk is copied, so that it does not keep all the room alive.
        const chunk = count === filled.length ? filled : allocateUnshared(count);
        if (chunk !== filled) filled.copy(chunk, 0, 0, count);
        this.push(chunk);
      },
    );
  },
  close(callback?: unknown): void {
    if (typeof callback === 'function') finished(this, callback as AnyFunction);
    this.destroy();
  },
  get autoClose(): boolean {
    if (!this._readableState) throw invalidThis('ReadStream');
    return this._readableState.autoDestroy;
  },
  set autoClose(value: boolean) {
    this._readableState.autoDestroy = value;
  },
});

export type WriteStream = Writable &
  FileStream & { bytesWritten: number; destroySoon: AnyFunction };

export const WriteStream = function WriteStream(this: WriteStream, path: unknown, given?: unknown) {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [path, given]);
  const options = setUp(this, path, given, 'w', ({ write, writev }) => {
    if (write || !writev) checkFunction(write, 'options.fs.write');
    if (writev) checkFunction(writev, 'options.fs.writev');
    else this._writev = undefined;
  });
  const flush = options.flush ?? false;
  checkBoolean(flush, 'options.flush');
  if (flush) checkFunction(this[IO].calls.fsync, 'options.fs.fsync');
  this[IO].flush = flush;
  this.bytesWritten = 0;
  options.decodeStrings = true;
  Writable.call(this, options);
  if (options.encoding) this.setDefaultEncoding(options.encoding);
  return this;
} as unknown as Opener<WriteStream>;
inherit(WriteStream, Writable);

const MOST_FRUITLESS_TRIES = 5;

function without(chunks: Buffer[], count: number): Buffer[] {
  let skipped = 0;
  let first = 0;
  while (first < chunks.length && skipped + chunks[first].length <= count)
    skipped += chunks[first++].length;
  return chunks
    .slice(first)
    .map((chunk, index) => (index === 0 ? chunk.subarray(count - skipped) : chunk));
}

function writeChunks(
  stream: WriteStream,
  chunks: Buffer[],
  position: number | undefined,
  callback: Done,
  fruitless = 0,
): void {
  const { calls } = stream[IO];
  const onWritten = (failure: NativeError | null, count = 0) => {
    const written = failure ? 0 : count;
    let error = failure?.code === 'EAGAIN' ? null : failure;
    const rest = without(chunks, written);
    const tries = written > 0 ? 0 : fruitless + 1;
    stream.bytesWritten += written;
    if (stream.destroyed) error ||= streamDestroyed('write');
    if (tries > MOST_FRUITLESS_TRIES) error ||= plainError('ERR_SYSTEM_ERROR', 'write failed');
    if (!error && rest.length > 0) {
      return writeChunks(
        stream,
        rest,
        position === undefined ? undefined : position + written,
        callback,
        tries,
      );
    }
    const isClosing = stream.destroyed;
    stream[IO].isBusy = isClosing;
    callback(error);
    if (isClosing) endTransfer(stream, error);
  };
  if (chunks.length === 1 && calls.write)
    calls.write(stream.fd, chunks[0], 0, chunks[0].length, position, onWritten);
  else calls.writev(stream.fd, chunks, position, onWritten);
}

function startWrite(stream: WriteStream, chunks: Buffer[], callback: Done): void {
  const position = stream.pos;
  if (position !== undefined)
    stream.pos = chunks.reduce((end, chunk) => end + chunk.length, position);
  stream[IO].isBusy = true;
  writeChunks(stream, chunks, position, callback);
}

defineMembers(WriteStream.prototype, {
  _write(chunk: unknown, _encoding: string, callback: Done): void {
    startWrite(this, [chunk as Buffer], callback);
  },
  _writev(writes: Array<{ chunk: unknown }>, callback: Done): void {
    startWrite(
      this,
      writes.map(({ chunk }) => chunk as Buffer),
      callback,
    );
  },
  close(callback?: unknown): void {
    if (callback && this.closed) return void nextTick(callback as AnyFunction);
    if (callback) this.on('close', callback as AnyFunction);
    if (this.writableFinished) this.destroy();
    else if (!this.autoClose) this.on('finish', this.destroy);
    this.end();
  },
  destroySoon: Writable.prototype.end,
  get autoClose(): boolean {
    if (!this._writableState) throw invalidThis('WriteStream');
    return this._writableState.autoDestroy;
  },
  set autoClose(value: boolean) {
    this._writableState.autoDestroy = value;
  },
});

defineMembers<object>(ReadStream.prototype, sharedMembers);
defineMembers<object>(WriteStream.prototype, sharedMembers);
