// How a stream is constructed, fails and is destroyed. Its two sides go through these together.
import { captureRejectionSymbol } from '#events/emitter';
import { AbortError } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { combineErrors, multipleCallback } from './errors';
import {
  type AnyStream,
  closedByUs,
  isClientRequest,
  isDestroyed,
  isServerRequest,
  isSpent,
} from './kinds';
import {
  AUTO_DESTROY,
  CLOSE_EMITTED,
  CLOSED,
  CONSTRUCTED,
  DESTROYED,
  type Done,
  defineMembers,
  EMIT_CLOSE,
  ERROR_EMITTED,
  ERRORED,
  type Lifecycle,
  type SideState,
  type StreamOptions,
} from './state';

type Sided = Lifecycle & { _readableState?: SideState; _writableState?: SideState };

const flagsOf = (stream: Sided): number =>
  (stream._readableState?.flags ?? 0) | (stream._writableState?.flags ?? 0);

function mark(stream: Sided, bits: number): void {
  const { _readableState: reading, _writableState: writing } = stream;
  if (reading) reading.flags |= bits;
  if (writing) writing.flags |= bits;
}

/** Only the first failure is kept. */
export function recordError(stream: Sided, error: unknown): void {
  if (!error) return;
  // Until its stack is read, an error keeps alive everything that its frames refer to.
  void (error as Error).stack;
  for (const state of [stream._writableState, stream._readableState]) {
    if (state && (state.flags & ERRORED) === 0) state.errored = error as Error;
  }
}

function emitError(stream: Sided, error: unknown): void {
  if (flagsOf(stream) & ERROR_EMITTED) return;
  mark(stream, ERROR_EMITTED);
  stream.emit('error', error);
}

function emitClose(stream: Sided, error: unknown): void {
  if (error) emitError(stream, error);
  mark(stream, CLOSE_EMITTED);
  if (flagsOf(stream) & EMIT_CLOSE) stream.emit('close');
}

function release(stream: Sided, cause: unknown, callback?: AnyFunction): void {
  let isReleased = false;
  const onDestroy = (error?: unknown) => {
    if (isReleased) return;
    isReleased = true;
    recordError(stream, error);
    mark(stream, CLOSED);
    if (typeof callback === 'function') callback(error);
    nextTick(emitClose, stream, error);
  };
  try {
    stream._destroy((cause as Error) || null, onDestroy);
  } catch (error) {
    onDestroy(error);
  }
}

/** For streams that were destroyed while `_construct` ran. */
const postponed = new WeakMap<object, (error: unknown) => void>();

export function destroy<T extends Sided>(this: T, error?: unknown, callback?: AnyFunction): T {
  const flags = flagsOf(this);
  if (flags & DESTROYED) {
    if (typeof callback === 'function') callback();
    return this;
  }
  recordError(this, error);
  mark(this, DESTROYED);
  if (flags & CONSTRUCTED) release(this, error, callback);
  else postponed.set(this, (later) => release(this, combineErrors(later, error), callback));
  return this;
}

/** Destroys the stream, or only emits 'error' if it does not destroy itself. */
export function failStream(stream: Sided, error?: unknown, onNextTick = false): void {
  const flags = flagsOf(stream);
  if (flags & DESTROYED) return;
  if (flags & AUTO_DESTROY) {
    stream.destroy(error);
  } else if (error) {
    recordError(stream, error);
    if (onNextTick) nextTick(emitError, stream, error);
    else emitError(stream, error);
  }
}

function construct(stream: Sided): void {
  let isSettled = false;
  const settle = (error: unknown) => {
    if (isSettled) return failStream(stream, error ?? multipleCallback());
    isSettled = true;
    mark(stream, CONSTRUCTED);
    if (flagsOf(stream) & DESTROYED) return postponed.get(stream)?.(error);
    if (error) return failStream(stream, error, true);
    stream._readableState?.afterConstruct(stream as never);
    stream._writableState?.afterConstruct(stream as never);
  };
  try {
    stream._construct?.((error) => nextTick(settle, error));
  } catch (error) {
    nextTick(settle, error);
  }
}

const constructing = new WeakSet<object>();

/** The last step of each stream constructor. */
export function startLife(stream: Sided, options: StreamOptions | undefined): void {
  if (options) {
    if (typeof options.destroy === 'function') stream._destroy = options.destroy;
    if (typeof options.construct === 'function') stream._construct = options.construct;
    if (options.signal) require('#stream/abort').addAbortSignal(options.signal, stream);
  }
  if (typeof stream._construct !== 'function') return;
  for (const state of [stream._readableState, stream._writableState]) {
    if (state) state.flags &= ~CONSTRUCTED;
  }
  // A package's own duplex runs both base constructors on one object.
  if (constructing.has(stream)) return;
  constructing.add(stream);
  nextTick(construct, stream);
}

/** What `await using` does with a stream. One that had not reached its end is aborted. */
export function dispose(stream: Lifecycle, isComplete: boolean): Promise<void> {
  let expected: unknown;
  if (!stream.destroyed) {
    expected = isComplete ? null : new AbortError();
    stream.destroy(expected);
  }
  return new Promise((resolve, reject) => {
    require('#stream/finished').finished(stream, (error: Error | undefined) =>
      error && error !== expected && error.name !== 'AbortError' ? reject(error) : resolve(),
    );
  });
}

const lifecycleMembers = {
  destroy,
  _destroy(error: Error | null, callback: Done): void {
    callback(error);
  },
  _undestroy(this: Sided): void {
    for (const state of [this._readableState, this._writableState]) {
      if (!state) continue;
      state.flags &= ~(DESTROYED | CLOSED | CLOSE_EMITTED | ERROR_EMITTED);
      state.flags |= CONSTRUCTED;
      state.errored = null;
      state.revive();
    }
  },
  [captureRejectionSymbol](this: Sided, error: unknown): void {
    this.destroy(error);
  },
};

/** Gives a class the members of `Lifecycle`. `stateOf` finds the side that speaks for a stream. */
export function defineLifecycle<T extends Lifecycle>(
  prototype: T,
  stateOf: (stream: T) => SideState | undefined,
): void {
  defineMembers<Lifecycle>(prototype, lifecycleMembers);
  defineMembers<Lifecycle>(prototype, {
    get errored() {
      return stateOf(this as T)?.failure ?? null;
    },
    get closed() {
      return ((stateOf(this as T)?.flags ?? 0) & CLOSED) !== 0;
    },
    get destroyed() {
      return ((stateOf(this as T)?.flags ?? 0) & DESTROYED) !== 0;
    },
    set destroyed(destroyed) {
      const state = stateOf(this as T);
      if (state) state.destroyed = destroyed;
    },
  });
}

/** Ends any kind of Node stream, by the means that it has. */
export function destroyStream(stream: AnyStream | null | undefined, cause?: unknown): void {
  if (!stream || isDestroyed(stream)) return;
  const error = cause || (isSpent(stream) ? cause : new AbortError());
  if (isServerRequest(stream)) {
    stream.socket = null; // The response may still need the connection.
    stream.destroy(error);
  } else if (isClientRequest(stream)) stream.abort?.();
  else if (stream.req && isClientRequest(stream.req)) stream.req.abort?.();
  else if (typeof stream.destroy === 'function') stream.destroy(error);
  else if (typeof stream.close === 'function') stream.close();
  else {
    nextTick(() => {
      if (!error) return stream.emit('close');
      stream.emit('error', error);
      return nextTick(() => stream.emit('close'));
    });
  }
  if (!stream.destroyed) closedByUs.add(stream);
}
