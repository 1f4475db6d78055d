// How chunks get from `push` to a reader, and when `_read` is asked for more.
import { Buffer } from '#buffer/index';
import { asBuffer, RawBuffer } from '#buffer/raw';
import { EventEmitter, kCapture } from '#events/emitter';
import { outOfRange, plainError } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import type { Duplex } from './duplex';
import { failStream } from './lifecycle';
import type { Readable } from './readable';
import {
  DATA_EMITTED,
  DATA_LISTENING,
  EMITTED_READABLE,
  END_EMITTED,
  END_UNANNOUNCED,
  ENDED,
  enqueue,
  FLOWING,
  MULTI_AWAIT_DRAIN,
  NEED_READABLE,
  nextChunkLength,
  READABLE_LISTENING,
  READING,
  READING_MORE,
  type ReadableState,
  take,
} from './readable_state';
import {
  AUTO_DESTROY,
  CLOSE_EMITTED,
  CONSTRUCTED,
  DESTROYED,
  ERROR_EMITTED,
  ERRORED,
  invalidChunk,
  OBJECT_MODE,
  SYNC,
} from './state';

const LARGEST_READ = 2 ** 30;
const plainEmit = EventEmitter.prototype.emit;

function emitData(stream: Readable, state: ReadableState, chunk: unknown): void {
  if (state.flags & MULTI_AWAIT_DRAIN) (state.awaitDrainWriters as Set<unknown>).clear();
  else state.awaitDrainWriters = null;
  state.flags |= DATA_EMITTED;
  const listener = stream._events.data;
  if (typeof listener === 'function' && stream.emit === plainEmit && !stream[kCapture]) {
    listener.call(stream, chunk);
  } else {
    stream.emit('data', chunk);
  }
}

const wantsMore = (state: ReadableState): boolean =>
  (state.flags & ENDED) === 0 && (state.length < state.highWaterMark || state.length === 0);

function deliver(stream: Readable, state: ReadableState, chunk: unknown, atFront: boolean): void {
  const mode = state.flags & (FLOWING | DATA_LISTENING | SYNC);
  if (mode === (FLOWING | DATA_LISTENING) && state.length === 0) {
    emitData(stream, state, chunk);
  } else {
    enqueue(state, chunk, atFront);
    if (state.flags & NEED_READABLE) announceReadable(stream, state);
  }
  readAhead(stream, state);
}

function endInput(stream: Readable, state: ReadableState): false {
  state.flags &= ~READING;
  if (state.flags & ENDED) return false;
  const rest = state.decoder?.end();
  if (rest) enqueue(state, rest, false);
  state.flags |= ENDED;
  if (state.flags & SYNC) {
    if (state.flags & (NEED_READABLE | READABLE_LISTENING | FLOWING))
      announceReadable(stream, state);
    else state.flags |= END_UNANNOUNCED;
  } else {
    state.flags = (state.flags & ~NEED_READABLE) | EMITTED_READABLE;
    emitReadable(stream);
  }
  return false;
}

function refuse(stream: Readable, error: Error): false {
  failStream(stream, error);
  return false;
}

export function push(this: Readable, pushed: unknown, encoding?: string | null): boolean {
  const state = this._readableState;
  if (pushed === null) return endInput(this, state);
  let chunk = pushed;
  let isDecoded = Boolean(encoding);
  if ((state.flags & OBJECT_MODE) === 0) {
    isDecoded = false;
    if (typeof chunk === 'string') {
      const from = encoding || state.defaultEncoding;
      isDecoded = from === state.encoding;
      if (!isDecoded) chunk = Buffer.from(chunk, from as 'utf8');
    } else if (!(chunk instanceof RawBuffer) && chunk !== undefined) {
      if (!ArrayBuffer.isView(chunk)) return refuse(this, invalidChunk(chunk));
      chunk = asBuffer(chunk);
    }
    if (chunk === undefined || (chunk as Uint8Array).length === 0) return skipChunk(this, state);
  }
  if (state.flags & (ENDED | DESTROYED | ERRORED)) {
    if ((state.flags & ENDED) === 0) return false;
    return refuse(this, plainError('ERR_STREAM_PUSH_AFTER_EOF', 'stream.push() after EOF'));
  }
  if (state.decoder !== null && !isDecoded) {
    chunk = state.decoder.write(chunk as never);
    if (chunk === '' && (state.flags & OBJECT_MODE) === 0) return skipChunk(this, state);
  }
  state.flags &= ~READING;
  deliver(this, state, chunk, false);
  return wantsMore(state);
}

function skipChunk(stream: Readable, state: ReadableState): boolean {
  state.flags &= ~READING;
  readAhead(stream, state);
  return wantsMore(state);
}

export function unshift(this: Readable, returned: unknown, encoding?: string | null): boolean {
  const state = this._readableState;
  if (returned === null) return endInput(this, state);
  let chunk = returned;
  if ((state.flags & OBJECT_MODE) === 0) {
    if (typeof chunk === 'string') {
      const from = encoding || state.defaultEncoding;
      if (from !== state.encoding) {
        const bytes = Buffer.from(chunk, from as 'utf8');
        chunk = state.encoding ? bytes.toString(state.encoding as 'utf8') : bytes;
      }
    } else if (!(chunk instanceof RawBuffer) && chunk !== undefined) {
      if (!ArrayBuffer.isView(chunk)) return refuse(this, invalidChunk(chunk));
      chunk = asBuffer(chunk);
    }
    if (!(chunk as Uint8Array | undefined)?.length) return wantsMore(state);
  }
  if (state.flags & END_EMITTED) {
    const message = 'stream.unshift() after end event';
    refuse(this, plainError('ERR_STREAM_UNSHIFT_AFTER_END_EVENT', message));
  } else if (state.flags & (DESTROYED | ERRORED)) {
    return false;
  } else {
    deliver(this, state, chunk, true);
  }
  return wantsMore(state);
}

/** How much `read(wanted)` can return now. */
function available(state: ReadableState, wanted: number | undefined): number {
  const { flags, length } = state;
  if (length === 0 || (wanted !== undefined && wanted <= 0)) return 0;
  if (flags & OBJECT_MODE) return 1;
  if (wanted === undefined) {
    return state.decoder === null || flags & FLOWING ? nextChunkLength(state) : length;
  }
  if (wanted <= length) return wanted;
  return flags & ENDED ? length : 0;
}

function sizeToRead(state: ReadableState, size: unknown): number | undefined {
  const wanted = Number.isInteger(size) ? (size as number) : Number.parseInt(size as string, 10);
  if (wanted > state.highWaterMark) {
    if (wanted > LARGEST_READ) throw outOfRange('size', '<= 1GiB', wanted);
    state.highWaterMark = wanted === 1 ? 1 : 2 ** (32 - Math.clz32(wanted - 1));
  }
  return Number.isNaN(wanted) ? undefined : wanted;
}

function askForData(stream: Readable, state: ReadableState): void {
  state.flags |= state.length === 0 ? READING | SYNC | NEED_READABLE : READING | SYNC;
  try {
    stream._read(state.highWaterMark);
  } catch (error) {
    failStream(stream, error);
  }
  state.flags &= ~SYNC;
}

export function read(this: Readable, size?: unknown): unknown {
  const state = this._readableState;
  const wanted = size === undefined ? undefined : sizeToRead(state, size);
  if (wanted !== 0) {
    state.flags &= ~EMITTED_READABLE;
  } else if (state.flags & NEED_READABLE && !wantsMore(state)) {
    if (state.length === 0) scheduleEnd(this, state);
    else announceReadable(this, state);
    return null;
  }
  let amount = available(state, wanted);
  if (amount === 0 && state.flags & ENDED) {
    if (state.length === 0) scheduleEnd(this, state);
    return null;
  }
  if (
    (state.flags & (READING | ENDED | DESTROYED | ERRORED | CONSTRUCTED)) === CONSTRUCTED &&
    (state.flags & NEED_READABLE ||
      state.length === 0 ||
      state.length - amount < state.highWaterMark)
  ) {
    askForData(this, state);
    if ((state.flags & READING) === 0) amount = available(state, wanted);
  }
  const chunk = amount > 0 ? take(amount, state) : null;
  if (chunk !== null) state.length -= amount;
  else if (state.length <= state.highWaterMark) state.flags |= NEED_READABLE;
  if (state.length === 0) {
    if ((state.flags & ENDED) === 0) state.flags |= NEED_READABLE;
    else if (wanted !== amount) scheduleEnd(this, state);
  }
  if (chunk !== null && (state.flags & (ERROR_EMITTED | CLOSE_EMITTED)) === 0) {
    emitData(this, state, chunk);
  }
  return chunk;
}

export function flow(stream: Readable): void {
  const state = stream._readableState;
  while (state.flags & FLOWING && stream.read() !== null);
}

/** Emits 'readable' on the next tick, unless one is already on its way. */
export function announceReadable(stream: Readable, state: ReadableState): void {
  state.flags &= ~(NEED_READABLE | END_UNANNOUNCED);
  if (state.flags & EMITTED_READABLE) return;
  state.flags |= EMITTED_READABLE;
  nextTick(emitReadable, stream);
}

function emitReadable(stream: Readable): void {
  const state = stream._readableState;
  if ((state.flags & (DESTROYED | ERRORED)) === 0 && (state.length > 0 || state.flags & ENDED)) {
    stream.emit('readable');
    state.flags &= ~EMITTED_READABLE;
  }
  if ((state.flags & (FLOWING | ENDED)) === 0 && state.length <= state.highWaterMark) {
    state.flags |= NEED_READABLE;
  }
  flow(stream);
}

/** Fills the buffer up to the high-water mark, from the next tick on. */
export function readAhead(stream: Readable, state: ReadableState): void {
  if ((state.flags & (READING_MORE | READING | CONSTRUCTED)) !== CONSTRUCTED) return;
  state.flags |= READING_MORE;
  nextTick(fillBuffer, stream, state);
}

function fillBuffer(stream: Readable, state: ReadableState): void {
  while ((state.flags & (ENDED | READING)) === 0) {
    const before = state.length;
    if (before >= state.highWaterMark && !(before === 0 && state.flags & FLOWING)) break;
    stream.read(0);
    if (state.length === before) break;
  }
  state.flags &= ~READING_MORE;
}

function scheduleEnd(stream: Readable, state: ReadableState): void {
  if ((state.flags & END_EMITTED) === 0) nextTick(emitEnd, stream as Duplex, state);
}

function endWritableSide(stream: Duplex): void {
  if (stream.writable && !stream.writableEnded && !stream.destroyed) stream.end();
}

function emitEnd(stream: Duplex, state: ReadableState): void {
  // An `unshift` since the end was scheduled leaves more to read.
  if (state.flags & (ERRORED | CLOSE_EMITTED | END_EMITTED) || state.length > 0) return;
  state.flags |= END_EMITTED;
  stream.emit('end');
  if (stream.allowHalfOpen === false && stream.writable) {
    nextTick(endWritableSide, stream);
  } else if (state.flags & AUTO_DESTROY) {
    const writing = stream._writableState;
    if (!writing || (writing.autoDestroy && (writing.finished || writing.writable === false))) {
      stream.destroy();
    }
  }
}
