// A readable side's flags, and the chunks that wait to be read.
import { Buffer } from '#buffer/index';
import type { EventEmitter } from '#events/emitter';
import type { Readable } from './readable';
import {
  applyOptions,
  DEFAULT_FLAGS,
  DISABLED,
  exposeFlags,
  getDefaultHighWaterMark,
  OBJECT_MODE,
  type SideState,
  type StreamOptions,
  setFlag,
} from './state';

/** `push(null)` has been called. */
export const ENDED = 1 << 11;
export const END_EMITTED = 1 << 12;
/** `_read` has been called and has not pushed yet. */
export const READING = 1 << 13;
export const NEED_READABLE = 1 << 14;
export const EMITTED_READABLE = 1 << 15;
export const READABLE_LISTENING = 1 << 16;
export const RESUME_SCHEDULED = 1 << 17;
export const READING_MORE = 1 << 18;
export const DATA_EMITTED = 1 << 19;
export const FLOWING = 1 << 20;
/** `flowing` is false. With neither this nor FLOWING, nobody has asked for data yet. */
export const HALTED = 1 << 21;
export const PAUSED = 1 << 22;
export const MULTI_AWAIT_DRAIN = 1 << 23;
export const DATA_LISTENING = 1 << 24;
/** The input ended while nobody listened, so the first listener is owed a 'readable'. */
export const END_UNANNOUNCED = 1 << 25;

type Decoder = InstanceType<Units['#string_decoder/index']['StringDecoder']>;

type Piece = string | Uint8Array;

export interface ReadableState extends SideState {
  ended: boolean;
  endEmitted: boolean;
  reading: boolean;
  needReadable: boolean;
  emittedReadable: boolean;
  readableListening: boolean;
  resumeScheduled: boolean;
  readingMore: boolean;
  dataEmitted: boolean;
  paused: boolean;
  multiAwaitDrain: boolean;
}

export class ReadableState {
  /** Made for the first chunk that has to wait. Those before `bufferIndex` have been read. */
  declare queue: unknown[] | null;
  declare bufferIndex: number;
  declare targets: EventEmitter[] | null;
  declare awaitDrainWriters: EventEmitter | Set<EventEmitter> | null;
  declare decoder: Decoder | null;
  declare encoding: string | null;

  constructor(options?: StreamOptions | null, _stream?: unknown, isDuplex = false) {
    this.flags = DEFAULT_FLAGS;
    this.highWaterMark = getDefaultHighWaterMark(false);
    this.length = 0;
    this.failure = null;
    this.defaultEncoding = 'utf8';
    this.queue = null;
    this.bufferIndex = 0;
    this.targets = null;
    this.awaitDrainWriters = null;
    this.decoder = null;
    this.encoding = null;
    if (!options) return;
    if (isDuplex) {
      const { readableObjectMode, readableHighWaterMark } = options;
      applyOptions(
        this,
        options,
        readableObjectMode,
        readableHighWaterMark,
        'readableHighWaterMark',
      );
    } else {
      applyOptions(this, options, false, undefined, 'highWaterMark');
    }
    if (options.encoding) {
      this.decoder = decoderFor(options.encoding);
      this.encoding = options.encoding;
    }
  }

  get buffer(): unknown[] {
    this.queue ??= [];
    return this.queue;
  }

  set buffer(chunks: unknown[]) {
    this.queue = chunks;
  }

  get pipes(): EventEmitter[] {
    this.targets ??= [];
    return this.targets;
  }

  set pipes(targets: EventEmitter[]) {
    this.targets = targets;
  }

  get pipesCount(): number {
    return this.targets?.length ?? 0;
  }

  get flowing(): boolean | null {
    return this.flags & (FLOWING | HALTED) ? (this.flags & FLOWING) !== 0 : null;
  }

  set flowing(flowing: boolean | null) {
    this.flags &= ~(FLOWING | HALTED);
    if (flowing != null) this.flags |= flowing ? FLOWING : HALTED;
  }

  get readable(): boolean | undefined {
    return this.flags & DISABLED ? false : undefined;
  }

  set readable(readable: boolean | undefined) {
    setFlag(this, DISABLED, !readable);
  }

  afterConstruct(stream: Readable): void {
    if (this.flags & NEED_READABLE) require('#stream/readable_flow').readAhead(stream, this);
  }

  revive(): void {
    this.flags &= ~(READING | END_UNANNOUNCED);
    setFlag(this, ENDED | END_EMITTED, this.flags & DISABLED);
  }
}

exposeFlags(ReadableState.prototype, {
  ended: ENDED,
  endEmitted: END_EMITTED,
  reading: READING,
  needReadable: NEED_READABLE,
  emittedReadable: EMITTED_READABLE,
  readableListening: READABLE_LISTENING,
  resumeScheduled: RESUME_SCHEDULED,
  readingMore: READING_MORE,
  dataEmitted: DATA_EMITTED,
  paused: PAUSED,
  multiAwaitDrain: MULTI_AWAIT_DRAIN,
});

export function decoderFor(encoding: string | null | undefined): Decoder {
  const { StringDecoder } = require('#string_decoder/index');
  return new StringDecoder(encoding ?? undefined);
}

export function enqueue(state: ReadableState, chunk: unknown, atFront: boolean): void {
  state.length += state.flags & OBJECT_MODE ? 1 : (chunk as Piece).length;
  const { queue } = state;
  if (queue === null) state.queue = [chunk];
  else if (!atFront) queue.push(chunk);
  else if (state.bufferIndex > 0) queue[--state.bufferIndex] = chunk;
  else queue.unshift(chunk);
}

const MOST_SPENT_SLOTS = 1024;

function dequeue(state: ReadableState, queue: unknown[]): unknown {
  const index = state.bufferIndex;
  const chunk = queue[index];
  if (index + 1 === queue.length) {
    if (index === 0) queue.pop();
    else state.queue = [];
    state.bufferIndex = 0;
  } else if (index > MOST_SPENT_SLOTS && index * 2 > queue.length) {
    state.queue = queue.slice(index + 1);
    state.bufferIndex = 0;
  } else {
    queue[index] = null;
    state.bufferIndex = index + 1;
  }
  return chunk;
}

export const nextChunkLength = (state: ReadableState): number =>
  ((state.queue as Piece[])[state.bufferIndex] as Piece).length;

/** The next chunk, or its first `limit` bytes or characters. */
function takePiece(state: ReadableState, limit: number): Piece {
  const queue = state.queue as Piece[];
  const piece = queue[state.bufferIndex];
  if (piece.length <= limit) return dequeue(state, queue) as Piece;
  const isText = typeof piece === 'string';
  queue[state.bufferIndex] = isText ? piece.slice(limit) : piece.subarray(limit);
  return isText ? piece.slice(0, limit) : piece.subarray(0, limit);
}

/** Removes one object, or `size` bytes or characters. The caller adjusts `length`. */
export function take(size: number, state: ReadableState): unknown {
  if (state.length === 0) return null;
  if (state.flags & OBJECT_MODE) return dequeue(state, state.queue as unknown[]);
  const total = size > 0 && size < state.length ? size : state.length;
  const first = takePiece(state, total);
  if (first.length === total) return first;
  if (state.decoder !== null) {
    let text = first as string;
    for (let taken = text.length; taken < total; ) {
      const piece = takePiece(state, total - taken);
      taken += piece.length;
      text += piece;
    }
    return text;
  }
  const joined = Buffer.allocUnsafe(total);
  joined.set(first as Uint8Array);
  for (let offset = first.length; offset < total; ) {
    const piece = takePiece(state, total - offset) as Uint8Array;
    joined.set(piece, offset);
    offset += piece.length;
  }
  return joined;
}
