// `finished`: one call when a stream has ended, failed or closed too early.
import { addAbortListener } from '#events/abort_listener';
import {
  type AbortSignalLike,
  checkAbortSignal,
  checkBoolean,
  checkFunction,
  checkObject,
} from '#internal/arguments';
import { currentFrame, runInFrame } from '#internal/async_frame';
import { abortedBy, invalidArgType } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { prematureClose } from './errors';
import {
  type AnyStream,
  hasReadableFinished,
  hasWritableFinished,
  isClientRequest,
  isClosed,
  isNodeReadable,
  isNodeStream,
  isNodeWritable,
  isReadable,
  isWritable,
  kWhenClosed,
  readErrorOf,
  willEmitClose,
  writeErrorOf,
} from './kinds';
import { listenerLinks } from './links';
import { ignore } from './state';

export interface FinishedOptions {
  readable?: boolean;
  writable?: boolean;
  error?: boolean;
  signal?: AbortSignalLike;
  cleanup?: boolean;
}

type Settle = (error?: unknown) => void;

/** Returns what removes the listeners. */
function watch(stream: AnyStream, options: FinishedOptions, settle: Settle): () => void {
  const reads = options.readable ?? isNodeReadable(stream);
  const writes = options.writable ?? isNodeWritable(stream);
  const { _readableState: reading, _writableState: writing } = stream;
  // A stream that destroys itself has finished only once it has closed.
  let awaitsClose =
    willEmitClose(stream) && isNodeReadable(stream) === reads && isNodeWritable(stream) === writes;
  let hasFinished = hasWritableFinished(stream, true);
  let hasEnded = hasReadableFinished(stream, true);

  const afterSide = (otherIsWatched: boolean, otherIsOpen: boolean, otherIsDone: unknown) => {
    if (stream.destroyed) awaitsClose = false;
    if (awaitsClose && (!otherIsOpen || otherIsWatched)) return;
    if (!otherIsWatched || otherIsDone) settle();
  };
  const onFinish = () => {
    hasFinished = true;
    afterSide(reads, stream.readable, hasEnded);
  };
  const onEnd = () => {
    hasEnded = true;
    afterSide(writes, stream.writable, hasFinished);
  };
  const failure = (): unknown => {
    const error = writeErrorOf(stream) || readErrorOf(stream);
    return !error || error === true ? undefined : error;
  };
  const outcomeOfClose = (): unknown => {
    const cutRead =
      reads && !hasEnded && isNodeReadable(stream, true) && !hasReadableFinished(stream, true);
    const cutWrite = writes && !hasFinished && !hasWritableFinished(stream, true);
    return failure() ?? (cutRead || cutWrite ? prematureClose() : undefined);
  };
  const onClose = () => settle(outcomeOfClose());

  const { link, unlink } = listenerLinks();
  if (isClosed(stream)) {
    // Its 'error' may still be on the way.
    if (options.error !== false) link(stream, 'error', ignore);
    nextTick(settle, outcomeOfClose());
    return unlink;
  }
  if (isClientRequest(stream)) {
    const onRequest = () => link(stream.req as AnyStream, 'finish', onFinish);
    link(stream, 'complete', onFinish);
    if (!awaitsClose) link(stream, 'abort', onClose);
    if (stream.req) onRequest();
    else link(stream, 'request', onRequest);
  } else if (writes && !writing) {
    const onLegacyEnd = () => stream.writable || onFinish();
    link(stream, 'end', onLegacyEnd);
    link(stream, 'close', onLegacyEnd);
  }
  if (!awaitsClose && typeof stream.aborted === 'boolean') link(stream, 'aborted', onClose);
  link(stream, 'end', onEnd);
  link(stream, 'finish', onFinish);
  if (options.error !== false) link(stream, 'error', settle);
  link(stream, 'close', onClose);

  if (writing?.errorEmitted || reading?.errorEmitted) {
    if (!awaitsClose) nextTick(settle, failure());
  } else {
    const hasNothingToWrite = () =>
      (!awaitsClose || isReadable(stream)) &&
      (hasFinished || isWritable(stream) === false) &&
      !writing?.pendingcb;
    const hasNothingToRead = () =>
      (!awaitsClose || isWritable(stream)) && (hasEnded || isReadable(stream) === false);
    const isAbortedResponse = reading && stream.req && stream.aborted;
    if ((!reads && hasNothingToWrite()) || (!writes && hasNothingToRead()) || isAbortedResponse) {
      nextTick(settle, failure());
    }
  }
  return unlink;
}

export function finished(stream: unknown, callback: AnyFunction): () => void;
export function finished(
  stream: unknown,
  options: FinishedOptions | null | undefined,
  callback: AnyFunction,
): () => void;
export function finished(stream: unknown, ...rest: unknown[]): () => void {
  const options = ((rest.length === 1 ? null : rest[0]) ?? {}) as FinishedOptions;
  const callback = rest[rest.length === 1 ? 0 : 1];
  checkObject(options, 'options');
  checkFunction(callback, 'callback');
  const { signal } = options;
  checkAbortSignal(signal, 'options.signal');

  const frame = currentFrame();
  let isOver = false;
  let abortListener: Disposable | undefined;
  let unwatch: () => void = ignore;
  const leave = () => {
    isOver = true;
    abortListener?.[Symbol.dispose]();
  };
  const settle: Settle = (error) => {
    if (isOver) return;
    leave();
    runInFrame(frame, callback, stream, error === undefined ? [] : [error]);
  };
  if (isNodeStream(stream)) {
    unwatch = watch(stream, options, settle);
  } else if (kWhenClosed in Object(stream)) {
    const onClosed = (error?: unknown) => nextTick(settle, error);
    Object(stream)[kWhenClosed].promise.then(onClosed, onClosed);
  } else {
    throw invalidArgType('stream', ['ReadableStream', 'WritableStream', 'Stream'], stream);
  }
  if (signal && !(isNodeStream(stream) && isClosed(stream))) {
    const onAbort = () => {
      unwatch();
      settle(abortedBy(signal));
    };
    if (signal.aborted) nextTick(onAbort);
    else abortListener = addAbortListener(signal, onAbort);
  }
  return () => {
    leave();
    unwatch();
  };
}

export function whenFinished(stream: unknown, options?: FinishedOptions | null): Promise<void> {
  if (options?.cleanup) checkBoolean(options.cleanup, 'cleanup');
  return new Promise((resolve, reject) => {
    const cleanup = finished(stream, options, (error: unknown) => {
      if (options?.cleanup) cleanup();
      if (error) reject(error);
      else resolve();
    });
  });
}
