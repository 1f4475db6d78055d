// What the readable and the writable side of a stream keep alike.
import { Buffer } from '#buffer/index';
import type { EmitterOptions, EventEmitter } from '#events/emitter';
import { type AbortSignalLike, checkInteger } from '#internal/arguments';
import { invalidArgType, invalidArgValue, unknownEncoding } from '#internal/errors';

export const OBJECT_MODE = 1 << 0;
export const CONSTRUCTED = 1 << 1;
export const AUTO_DESTROY = 1 << 2;
export const EMIT_CLOSE = 1 << 3;
export const ERRORED = 1 << 4;
export const ERROR_EMITTED = 1 << 5;
export const DESTROYED = 1 << 6;
export const CLOSED = 1 << 7;
export const CLOSE_EMITTED = 1 << 8;
/** The script has switched this side off: `readable = false` or `writable = false`. */
export const DISABLED = 1 << 9;
/** We are inside `_read` or `_write`, so events must wait for a tick. */
export const SYNC = 1 << 10;
/** Bits 11 to 29 belong to each side. */

export type Done = (error?: Error | null) => void;

export interface StreamOptions extends EmitterOptions {
  highWaterMark?: number | null;
  readableHighWaterMark?: number | null;
  writableHighWaterMark?: number | null;
  objectMode?: boolean;
  readableObjectMode?: boolean;
  writableObjectMode?: boolean;
  encoding?: string | null;
  defaultEncoding?: string;
  decodeStrings?: boolean;
  emitClose?: boolean;
  autoDestroy?: boolean;
  allowHalfOpen?: boolean;
  readable?: boolean;
  writable?: boolean;
  signal?: AbortSignalLike;
  construct?: AnyFunction;
  destroy?: AnyFunction;
  read?: AnyFunction;
  write?: AnyFunction;
  writev?: AnyFunction;
  final?: AnyFunction;
  transform?: AnyFunction;
  flush?: AnyFunction;
}

/** A class that older packages may also call as `Base.call(this, options)`. */
export interface StreamClass<Instance> {
  new (options?: StreamOptions): Instance;
  (this: unknown, options?: StreamOptions): Instance;
  prototype: Instance;
}

export interface SideState {
  flags: number;
  failure: Error | null;
  highWaterMark: number;
  length: number;
  defaultEncoding: string;
  // Views of `flags` and `failure`, under the names that packages read and write.
  errored: Error | null;
  objectMode: boolean;
  constructed: boolean;
  autoDestroy: boolean;
  emitClose: boolean;
  errorEmitted: boolean;
  destroyed: boolean;
  closed: boolean;
  closeEmitted: boolean;
  sync: boolean;
  /** Starts what had to wait for `_construct`. */
  afterConstruct(stream: never): void;
  /** Forgets the end and any failure, for a stream that is used again. */
  revive(): void;
}

export interface Lifecycle extends EventEmitter {
  destroyed: boolean;
  readonly closed: boolean;
  readonly errored: Error | null;
  destroy(error?: unknown, callback?: AnyFunction): this;
  _destroy(error: Error | null, callback: Done): void;
  _construct?(callback: Done): void;
  _undestroy(): void;
  [Symbol.asyncDispose](): Promise<void>;
}

export function setFlag(state: { flags: number }, bit: number, on: unknown): void {
  state.flags = on ? state.flags | bit : state.flags & ~bit;
}

/** Gives a state's prototype a boolean property for each named bit, its own and the shared ones. */
export function exposeFlags(prototype: object, own: Record<string, number>): void {
  const bits = {
    objectMode: OBJECT_MODE,
    constructed: CONSTRUCTED,
    autoDestroy: AUTO_DESTROY,
    emitClose: EMIT_CLOSE,
    errorEmitted: ERROR_EMITTED,
    destroyed: DESTROYED,
    closed: CLOSED,
    closeEmitted: CLOSE_EMITTED,
    sync: SYNC,
    ...own,
  };
  for (const [name, bit] of Object.entries(bits)) {
    Object.defineProperty(prototype, name, {
      get(this: SideState) {
        return (this.flags & bit) !== 0;
      },
      set(this: SideState, on: unknown) {
        setFlag(this, bit, on);
      },
    });
  }
  Object.defineProperty(prototype, 'errored', {
    get(this: SideState) {
      return this.failure;
    },
    set(this: SideState, error: Error | null) {
      this.failure = error || null;
      setFlag(this, ERRORED, error);
    },
  });
}

/** Copies methods and accessors onto a prototype. As in Node, only the methods are enumerable. */
export function defineMembers<T>(prototype: T, members: Partial<T> & ThisType<T>): void {
  for (const key of Reflect.ownKeys(members)) {
    const member = Object.getOwnPropertyDescriptor(members, key) as PropertyDescriptor;
    Object.defineProperty(prototype, key, { ...member, enumerable: 'value' in member });
  }
}

export function inherit(child: { prototype: unknown }, parent: { prototype: object }): void {
  Object.setPrototypeOf(child.prototype, parent.prototype);
  Object.setPrototypeOf(child, parent);
}

const defaultMarks = { bytes: 64 * 1024, objects: 16 };

export function getDefaultHighWaterMark(objectMode?: boolean): number {
  return objectMode ? defaultMarks.objects : defaultMarks.bytes;
}

export function setDefaultHighWaterMark(objectMode: boolean, value: number): void {
  checkInteger(value, 'value', 0);
  defaultMarks[objectMode ? 'objects' : 'bytes'] = value;
}

export const DEFAULT_FLAGS = CONSTRUCTED | AUTO_DESTROY | EMIT_CLOSE | SYNC;

/** `sideMark` is the duplex's option for this side alone, which is called `sideName`. */
export function applyOptions(
  state: SideState,
  options: StreamOptions,
  sideObjectMode: unknown,
  sideMark: number | null | undefined,
  sideName: string,
): void {
  if (options.objectMode || sideObjectMode) {
    state.flags |= OBJECT_MODE;
    state.highWaterMark = defaultMarks.objects;
  }
  const mark = options.highWaterMark ?? sideMark;
  if (mark != null) {
    if (!Number.isInteger(mark) || mark < 0) {
      throw invalidArgValue(`options.${sideName}`, mark);
    }
    state.highWaterMark = mark;
  }
  if (options.emitClose === false) state.flags &= ~EMIT_CLOSE;
  if (options.autoDestroy === false) state.flags &= ~AUTO_DESTROY;
  const { defaultEncoding } = options;
  if (defaultEncoding != null) {
    if (!Buffer.isEncoding(defaultEncoding)) throw unknownEncoding(defaultEncoding);
    state.defaultEncoding = defaultEncoding;
  }
}

export const invalidChunk = (chunk: unknown): Error =>
  invalidArgType('chunk', ['string', 'Buffer', 'TypedArray', 'DataView'], chunk);

export function ignore(): void {}
