// A writable side's flags, and the writes that wait for their turn.
import {
  applyOptions,
  DEFAULT_FLAGS,
  DISABLED,
  type Done,
  exposeFlags,
  getDefaultHighWaterMark,
  type SideState,
  type StreamOptions,
  setFlag,
} from './state';
import type { Writable } from './writable';

/** `end` has been called. */
export const ENDING = 1 << 11;
export const ENDED = 1 << 12;
export const FINISHED = 1 << 13;
export const FINAL_CALLED = 1 << 14;
export const PREFINISHED = 1 << 15;
export const NEED_DRAIN = 1 << 16;
/** `_write` or `_writev` has been called and has not called back. */
export const WRITING = 1 << 17;
export const DECODE_STRINGS = 1 << 18;
export const BUFFER_PROCESSING = 1 << 19;

export interface QueuedWrite {
  chunk: unknown;
  encoding: string;
  callback: Done;
}

export interface WritableState extends SideState {
  ending: boolean;
  ended: boolean;
  finished: boolean;
  finalCalled: boolean;
  prefinished: boolean;
  needDrain: boolean;
  writing: boolean;
  decodeStrings: boolean;
  bufferProcessing: boolean;
}

export class WritableState {
  declare corked: number;
  /** Callbacks that must run before 'finish'. */
  declare pendingcb: number;
  declare writelen: number;
  declare writecb: Done | null;
  /** What `_write` calls back. Made for the first write. */
  declare onwrite: Done | null;
  /** Null whenever nothing waits. Those before `bufferedIndex` have been started. */
  declare queue: QueuedWrite[] | null;
  declare bufferedIndex: number;
  /** Synchronous writes with the same callback share one tick. */
  declare completed: { callback: Done; count: number } | null;
  declare endCallbacks: Done[] | null;

  constructor(options?: StreamOptions | null, _stream?: unknown, isDuplex = false) {
    this.flags = DEFAULT_FLAGS | DECODE_STRINGS;
    this.highWaterMark = getDefaultHighWaterMark(false);
    this.length = 0;
    this.failure = null;
    this.defaultEncoding = 'utf8';
    this.corked = 0;
    this.pendingcb = 0;
    this.writelen = 0;
    this.writecb = null;
    this.onwrite = null;
    this.queue = null;
    this.bufferedIndex = 0;
    this.completed = null;
    this.endCallbacks = null;
    if (!options) return;
    if (isDuplex) {
      const { writableObjectMode, writableHighWaterMark } = options;
      applyOptions(
        this,
        options,
        writableObjectMode,
        writableHighWaterMark,
        'writableHighWaterMark',
      );
    } else {
      applyOptions(this, options, false, undefined, 'highWaterMark');
    }
    if (options.decodeStrings === false) this.flags &= ~DECODE_STRINGS;
  }

  get buffered(): QueuedWrite[] {
    return this.queue ?? [];
  }

  get bufferedRequestCount(): number {
    return this.buffered.length - this.bufferedIndex;
  }

  getBuffer(): QueuedWrite[] {
    return this.buffered.slice(this.bufferedIndex);
  }

  get writable(): boolean | undefined {
    return this.flags & DISABLED ? false : undefined;
  }

  set writable(writable: boolean | undefined) {
    setFlag(this, DISABLED, !writable);
  }

  afterConstruct(stream: Writable): void {
    require('#stream/writable_flow').catchUp(stream, this);
  }

  revive(): void {
    this.flags &= ~(FINAL_CALLED | PREFINISHED);
    setFlag(this, ENDING | ENDED | FINISHED, this.flags & DISABLED);
  }
}

exposeFlags(WritableState.prototype, {
  ending: ENDING,
  ended: ENDED,
  finished: FINISHED,
  finalCalled: FINAL_CALLED,
  prefinished: PREFINISHED,
  needDrain: NEED_DRAIN,
  writing: WRITING,
  decodeStrings: DECODE_STRINGS,
  bufferProcessing: BUFFER_PROCESSING,
});
