// Questions about anything that may be a stream: ours, a package's own, an HTTP message or a web
// stream. Where a stream cannot tell, the answer is null.
import type { Duplex } from './duplex';

/** Any member may be missing. */
export interface AnyStream extends Duplex {
  _isStdio?: boolean;
  req?: AnyStream;
  socket?: AnyStream | null;
  aborted?: boolean;
  readableErrored?: Error | null;
  writableErrored?: Error | null;
  _closed?: boolean;
  _consuming?: boolean;
  _dumped?: boolean;
  _sent100?: boolean;
  upgradeOrConnect?: boolean;
  stdout?: unknown;
  setHeader?: AnyFunction;
  abort?: AnyFunction;
  close?: AnyFunction;
  [kIsReadable]?: boolean;
  [kIsWritable]?: boolean;
  [kIsErrored]?: boolean;
  [kIsDisturbed]?: boolean;
}

type Loose = Record<PropertyKey, unknown> | null | undefined;
const has = (value: unknown, method: PropertyKey): boolean =>
  typeof (value as Loose)?.[method] === 'function';

// How a web stream answers, here and in the readable-stream package.
export const kIsReadable = Symbol.for('nodejs.stream.readable');
export const kIsWritable = Symbol.for('nodejs.stream.writable');
export const kIsErrored = Symbol.for('nodejs.stream.errored');
export const kIsDisturbed = Symbol.for('nodejs.stream.disturbed');
export const kWhenClosed = Symbol.for('nodejs.webstream.isClosedPromise');
export const kFail = Symbol.for('nodejs.webstream.controllerErrorFunction');

/** Streams that have no `destroyed` of their own, and that we have closed. */
export const closedByUs = new WeakSet<object>();

export function isNodeStream(value: unknown): value is AnyStream {
  const stream = value as AnyStream | undefined;
  if (!stream) return false;
  if (stream._readableState || stream._writableState) return true;
  return has(stream, 'on') && (has(stream, 'write') || has(stream, 'pipe'));
}

/** With `pausable`, it must also have `pause` and `resume`. */
export function isNodeReadable(value: unknown, pausable = false): boolean {
  const stream = value as AnyStream;
  if (!has(stream, 'pipe') || !has(stream, 'on')) return false;
  if (pausable && !(has(stream, 'pause') && has(stream, 'resume'))) return false;
  if (!stream._writableState) return true;
  return Boolean(stream._readableState) && stream._readableState.readable !== false;
}

export function isNodeWritable(value: unknown): boolean {
  const stream = value as AnyStream;
  if (!has(stream, 'write') || !has(stream, 'on')) return false;
  return !stream._readableState || stream._writableState?.writable !== false;
}

export const isWebReadable = (value: unknown): boolean =>
  has(value, 'getReader') && has(value, 'pipeThrough') && !isNodeStream(value);
export const isWebWritable = (value: unknown): boolean =>
  has(value, 'getWriter') && has(value, 'abort') && !isNodeStream(value);
export const isWebTransform = (value: unknown): boolean =>
  typeof (value as Loose)?.readable === 'object' &&
  typeof (value as Loose)?.writable === 'object' &&
  !isNodeStream(value);
export const isWebStream = (value: unknown): boolean =>
  isWebReadable(value) || isWebWritable(value) || isWebTransform(value);

export const isAsyncIterable = (value: unknown): value is AsyncIterable<unknown> =>
  has(value, Symbol.asyncIterator);
export const isIterable = (value: unknown): value is AsyncIterable<unknown> =>
  isAsyncIterable(value) || has(value, Symbol.iterator);
export const isThenable = (value: unknown): value is PromiseLike<unknown> => has(value, 'then');

export const isClientRequest = (stream: AnyStream): boolean =>
  Boolean(stream.setHeader) && has(stream, 'abort');
export const isServerRequest = (stream: AnyStream): boolean =>
  typeof stream._consuming === 'boolean' &&
  typeof stream._dumped === 'boolean' &&
  stream.req?.upgradeOrConnect === undefined;
export const isOutgoingMessage = (stream: AnyStream): boolean =>
  typeof stream._closed === 'boolean' && has(stream, 'setHeader') && has(stream, 'flushHeaders');

export function isDestroyed(stream: unknown): boolean | null {
  if (!isNodeStream(stream)) return null;
  const state = stream._writableState || stream._readableState;
  return Boolean(stream.destroyed || state?.destroyed || closedByUs.has(stream));
}

export function isClosed(stream: AnyStream): boolean {
  // An HTTP/2 stream says that it is closed while its body is still there to be read.
  if (stream._readableState?.length && !stream.destroyed) return false;
  if (typeof stream.closed === 'boolean') return stream.closed;
  const state = stream._writableState?.closed || stream._readableState?.closed;
  return state ?? (isOutgoingMessage(stream) && stream._closed === true);
}

export function hasWritableEnded(stream: AnyStream): boolean | null {
  if (!isNodeWritable(stream)) return null;
  if (stream.writableEnded === true) return true;
  const state = stream._writableState;
  return state?.errored ? false : (state?.ended ?? null);
}

/** With `orWill`, it is enough that only the event is still to come. */
export function hasWritableFinished(stream: AnyStream, orWill = false): boolean | null {
  if (!isNodeWritable(stream)) return null;
  if (stream.writableFinished === true) return true;
  const state = stream._writableState;
  if (state?.errored) return false;
  if (typeof state?.finished !== 'boolean') return null;
  return state.finished || (orWill && state.ended === true && state.length === 0);
}

export function hasReadableFinished(stream: AnyStream, orWill = false): boolean | null {
  if (!isNodeReadable(stream)) return null;
  const state = stream._readableState;
  if (state?.errored) return false;
  if (typeof state?.endEmitted !== 'boolean') return null;
  return state.endEmitted || (orWill && state.ended === true && state.length === 0);
}

export const readErrorOf = (stream: AnyStream): unknown =>
  stream.readableErrored || stream._readableState?.errored;
export const writeErrorOf = (stream: AnyStream): unknown =>
  stream.writableErrored || stream._writableState?.errored;

export function isReadable(value: unknown): boolean | null {
  const stream = value as AnyStream;
  if (typeof stream?.readable !== 'boolean') return stream?.[kIsReadable] ?? null;
  if (isDestroyed(stream)) return false;
  return isNodeReadable(stream) && stream.readable && !hasReadableFinished(stream);
}

export function isWritable(value: unknown): boolean | null {
  const stream = value as AnyStream;
  if (typeof stream?.writable !== 'boolean') return stream?.[kIsWritable] ?? null;
  if (isDestroyed(stream)) return false;
  return isNodeWritable(stream) && stream.writable && !hasWritableEnded(stream);
}

/** Whether nothing more can be read or written. */
export const isSpent = (stream: AnyStream): boolean =>
  Boolean(isDestroyed(stream)) || !(isReadable(stream) || isWritable(stream));

export function isDisturbed(value: unknown): boolean {
  const stream = value as AnyStream | undefined;
  return Boolean(stream?.[kIsDisturbed] ?? (stream?.readableDidRead || stream?.readableAborted));
}

export function isErrored(value: unknown): boolean {
  const stream = value as AnyStream | undefined;
  return Boolean(
    stream?.[kIsErrored] ??
      stream?.readableErrored ??
      stream?.writableErrored ??
      stream?._readableState?.errorEmitted ??
      stream?._writableState?.errorEmitted,
  );
}

export function willEmitClose(stream: AnyStream): boolean {
  const state = stream._writableState || stream._readableState;
  if (!state) return isOutgoingMessage(stream) && typeof stream._sent100 === 'boolean';
  return Boolean(state.autoDestroy && state.emitClose && state.closed === false);
}
