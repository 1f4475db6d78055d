// How writes reach `_write` one at a time, and how a writable side finishes.
import { Buffer } from '#buffer/index';
import { asBuffer, RawBuffer } from '#buffer/raw';
import { unknownEncoding } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import type { Duplex } from './duplex';
import {
  alreadyFinished,
  multipleCallback,
  nullValue,
  streamDestroyed,
  writeAfterEnd,
} from './errors';
import { failStream, recordError } from './lifecycle';
import {
  AUTO_DESTROY,
  CLOSE_EMITTED,
  CONSTRUCTED,
  DESTROYED,
  type Done,
  ERROR_EMITTED,
  ERRORED,
  ignore,
  invalidChunk,
  OBJECT_MODE,
  SYNC,
} from './state';
import type { Writable } from './writable';
import {
  BUFFER_PROCESSING,
  DECODE_STRINGS,
  ENDED,
  ENDING,
  FINAL_CALLED,
  FINISHED,
  NEED_DRAIN,
  PREFINISHED,
  type QueuedWrite,
  WRITING,
  type WritableState,
} from './writable_state';

const sizeOf = (state: WritableState, chunk: unknown): number =>
  state.flags & OBJECT_MODE ? 1 : (chunk as Uint8Array).length;

/** Marks a write as under way, and returns the callback for `_write`. */
function beginWrite(stream: Writable, state: WritableState, size: number, callback: Done): Done {
  state.writelen = size;
  state.writecb = callback;
  state.flags |= WRITING | SYNC;
  state.onwrite ??= (error) => onWritten(stream, state, error);
  return state.onwrite;
}

/** Returns whether there is room for more, or the error if the stream takes no more writes. */
export function submit(
  stream: Writable,
  data: unknown,
  dataEncoding: string | null | undefined,
  callback: Done,
): boolean | Error {
  const state = stream._writableState;
  let chunk = data;
  let encoding = dataEncoding as string;
  if (chunk === null) throw nullValue();
  if ((state.flags & OBJECT_MODE) === 0) {
    if (!encoding) encoding = state.defaultEncoding;
    else if (encoding !== 'buffer' && !Buffer.isEncoding(encoding)) throw unknownEncoding(encoding);
    if (typeof chunk !== 'string') {
      if (!(chunk instanceof RawBuffer)) {
        if (!ArrayBuffer.isView(chunk)) throw invalidChunk(chunk);
        chunk = asBuffer(chunk);
      }
      encoding = 'buffer';
    } else if (state.flags & DECODE_STRINGS) {
      chunk = Buffer.from(chunk, encoding as 'utf8');
      encoding = 'buffer';
    } else if (encoding === 'buffer') {
      throw unknownEncoding(encoding);
    }
  }
  if (state.flags & (ENDING | DESTROYED)) return refuseWrite(stream, state, callback);

  const size = sizeOf(state, chunk);
  state.pendingcb++;
  state.length += size;
  if ((state.flags & (WRITING | ERRORED | CONSTRUCTED)) === CONSTRUCTED && state.corked === 0) {
    stream._write(chunk, encoding, beginWrite(stream, state, size, callback));
    state.flags &= ~SYNC;
  } else if (state.queue === null) {
    state.queue = [{ chunk, encoding, callback }];
  } else {
    state.queue.push({ chunk, encoding, callback });
  }
  if (state.length < state.highWaterMark || state.length === 0) {
    return (state.flags & (DESTROYED | ERRORED)) === 0;
  }
  state.flags |= NEED_DRAIN;
  return false;
}

function refuseWrite(stream: Writable, state: WritableState, callback: Done): Error {
  const error = state.flags & ENDING ? writeAfterEnd() : streamDestroyed('write');
  nextTick(callback, error);
  failStream(stream, error, true);
  return error;
}

function onWritten(stream: Writable, state: WritableState, error: Error | null | undefined): void {
  const callback = state.writecb;
  if (callback === null) {
    failStream(stream, multipleCallback());
    return;
  }
  const isSync = (state.flags & SYNC) !== 0;
  state.flags &= ~WRITING;
  state.writecb = null;
  state.length -= state.writelen;
  state.writelen = 0;
  if (error) {
    recordError(stream, error);
    if (isSync) nextTick(onWriteFailed, stream, error, callback);
    else onWriteFailed(stream, error, callback);
    return;
  }
  if (state.queue !== null) writeQueued(stream, state);
  if (!isSync) {
    afterWrites(stream, state, callback, 1);
    return;
  }

  const owesDrain = state.flags & NEED_DRAIN && state.length === 0;
  if (callback === ignore && !owesDrain && (state.flags & DESTROYED) === 0) {
    state.pendingcb--;
    if (state.flags & ENDING) finishIfDone(stream, state, true);
  } else if (state.completed?.callback === callback) {
    state.completed.count++;
  } else {
    state.completed = { callback, count: 1 };
    nextTick(afterSyncWrites, stream, state.completed);
  }
}

function onWriteFailed(stream: Writable, error: Error, callback: Done): void {
  stream._writableState.pendingcb--;
  callback(error);
  failQueued(stream._writableState);
  failStream(stream, error);
}

function afterSyncWrites(stream: Writable, writes: { callback: Done; count: number }): void {
  const state = stream._writableState;
  state.completed = null;
  afterWrites(stream, state, writes.callback, writes.count);
}

function afterWrites(stream: Writable, state: WritableState, callback: Done, count: number): void {
  if ((state.flags & (NEED_DRAIN | ENDING | DESTROYED)) === NEED_DRAIN && state.length === 0) {
    state.flags &= ~NEED_DRAIN;
    stream.emit('drain');
  }
  for (let left = count; left > 0; left--) {
    state.pendingcb--;
    callback(null);
  }
  if (state.flags & DESTROYED) failQueued(state);
  if (state.flags & ENDING) finishIfDone(stream, state, true);
}

function takeQueue(state: WritableState): QueuedWrite[] {
  const waiting = state.bufferedIndex === 0 ? state.buffered : state.getBuffer();
  state.queue = null;
  state.bufferedIndex = 0;
  return waiting;
}

function callEndCallbacks(state: WritableState, error: Error | null): void {
  const callbacks = state.endCallbacks ?? [];
  state.endCallbacks = null;
  for (const callback of callbacks) callback(error);
}

/** Tells each waiting write, and each caller of `end`, that its turn will not come. */
export function failQueued(state: WritableState): void {
  if (state.flags & WRITING) return;
  for (const { chunk, callback } of takeQueue(state)) {
    state.length -= sizeOf(state, chunk);
    if (callback !== ignore) callback(state.failure ?? streamDestroyed('write'));
  }
  if (state.endCallbacks) callEndCallbacks(state, state.failure ?? streamDestroyed('end'));
}

function writeTogether(stream: Writable, state: WritableState): void {
  const writes = takeQueue(state);
  state.pendingcb -= writes.length - 1;
  const callbacks: Done[] = [];
  let allBuffers = true;
  for (const { encoding, callback } of writes) {
    if (encoding !== 'buffer') allBuffers = false;
    if (callback !== ignore) callbacks.push(callback);
  }
  (writes as { allBuffers?: boolean }).allBuffers = allBuffers;
  const callAll: Done = (error) => {
    for (const callback of callbacks) callback(error);
  };
  const onDone = beginWrite(stream, state, state.length, callbacks.length > 0 ? callAll : ignore);
  stream._writev?.(writes, onDone);
}

const MOST_SPENT_SLOTS = 256;

function writeNext(stream: Writable, state: WritableState, queue: QueuedWrite[]): void {
  const next = queue[state.bufferedIndex];
  const { chunk, encoding, callback } = next;
  next.chunk = null;
  if (++state.bufferedIndex === queue.length) {
    state.queue = null;
    state.bufferedIndex = 0;
  } else if (state.bufferedIndex > MOST_SPENT_SLOTS && state.bufferedIndex * 2 > queue.length) {
    state.queue = takeQueue(state);
  }
  const onDone = beginWrite(stream, state, sizeOf(state, chunk), callback);
  if (state.flags & DESTROYED) onDone(streamDestroyed('write'));
  else stream._write(chunk, encoding, onDone);
}

export function writeQueued(stream: Writable, state: WritableState): void {
  const blockers = state.flags & (WRITING | DESTROYED | BUFFER_PROCESSING | CONSTRUCTED);
  if (blockers !== CONSTRUCTED || state.corked > 0 || state.queue === null) return;
  state.flags |= BUFFER_PROCESSING;
  while (state.queue !== null && (state.flags & WRITING) === 0) {
    if (stream._writev && state.bufferedRequestCount > 1) writeTogether(stream, state);
    else writeNext(stream, state, state.queue);
    state.flags &= ~SYNC;
  }
  state.flags &= ~BUFFER_PROCESSING;
}

/** Does what was asked for while `_construct` ran. */
export function catchUp(stream: Writable, state: WritableState): void {
  writeQueued(stream, state);
  if (state.flags & ENDING) finishIfDone(stream, state, false);
}

export function end<T extends Writable>(
  this: T,
  first?: unknown,
  second?: unknown,
  third?: unknown,
): T {
  const state = this._writableState;
  const chunk = typeof first === 'function' ? null : first;
  const callback =
    typeof first === 'function' ? first : typeof second === 'function' ? second : third;
  let error: Error | undefined;
  if (chunk != null) {
    const outcome = submit(
      this,
      chunk,
      typeof second === 'function' ? null : (second as string),
      ignore,
    );
    if (typeof outcome !== 'boolean') error = outcome;
  }
  if (state.corked > 0) {
    state.corked = 1;
    this.uncork();
  }
  if (error === undefined && (state.flags & (ENDING | ERRORED)) === 0) {
    state.flags |= ENDING;
    finishIfDone(this, state, true);
    state.flags |= ENDED;
    // A `_final` that failed at once has not seen this call's callback.
    error = state.failure ?? undefined;
  } else if (typeof callback === 'function') {
    if (state.flags & FINISHED) error ??= alreadyFinished('end');
    else if (state.flags & DESTROYED) error ??= streamDestroyed('end');
    error ??= state.failure ?? undefined;
  }
  if (typeof callback !== 'function') return this;
  if (error) nextTick(callback as Done, error);
  else if (state.flags & FINISHED) nextTick(callback as Done, null);
  else state.endCallbacks = [...(state.endCallbacks ?? []), callback as Done];
  return this;
}

const UNFINISHABLE = DESTROYED | ERRORED | ERROR_EMITTED | CLOSE_EMITTED | FINISHED | WRITING;

const isDrainedAndEnding = (state: WritableState): boolean =>
  (state.flags & (UNFINISHABLE | ENDING | CONSTRUCTED)) === (ENDING | CONSTRUCTED) &&
  state.length === 0 &&
  state.queue === null;

function callFinal(stream: Writable, state: WritableState): void {
  let isCalled = false;
  const onFinal = (error?: unknown) => {
    if (isCalled) return failStream(stream, error ?? multipleCallback());
    isCalled = true;
    state.pendingcb--;
    if (error) {
      callEndCallbacks(state, error as Error);
      failStream(stream, error, (state.flags & SYNC) !== 0);
    } else if (isDrainedAndEnding(state)) {
      state.flags |= PREFINISHED;
      stream.emit('prefinish');
      state.pendingcb++;
      nextTick(emitFinish, stream, state);
    }
  };
  state.flags |= FINAL_CALLED | SYNC;
  state.pendingcb++;
  try {
    stream._final?.(onFinal);
  } catch (error) {
    onFinal(error);
  }
  state.flags &= ~SYNC;
}

function finishIfDone(stream: Writable, state: WritableState, onNextTick: boolean): void {
  if (!isDrainedAndEnding(state)) return;
  if ((state.flags & FINAL_CALLED) === 0) {
    if (typeof stream._final === 'function') {
      callFinal(stream, state);
    } else {
      state.flags |= FINAL_CALLED | PREFINISHED;
      stream.emit('prefinish');
    }
  }
  if (state.pendingcb > 0) return;
  state.pendingcb++;
  if (onNextTick) nextTick(finishIfStillDone, stream, state);
  else finishIfStillDone(stream, state);
}

function finishIfStillDone(stream: Writable, state: WritableState): void {
  if (isDrainedAndEnding(state)) emitFinish(stream, state);
  else state.pendingcb--;
}

function emitFinish(stream: Writable, state: WritableState): void {
  state.pendingcb--;
  state.flags |= FINISHED;
  if (state.endCallbacks) callEndCallbacks(state, null);
  stream.emit('finish');
  if ((state.flags & AUTO_DESTROY) === 0) return;
  const reading = (stream as Duplex)._readableState;
  if (!reading || (reading.autoDestroy && (reading.endEmitted || reading.readable === false))) {
    stream.destroy();
  }
}
