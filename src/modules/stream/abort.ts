import { addAbortListener } from '#events/abort_listener';
import type { AbortSignalLike } from '#internal/arguments';
import { abortedBy, invalidArgType } from '#internal/errors';
import { finished } from './finished';
import { isNodeStream, isWebStream, kFail } from './kinds';

export function addAbortSignal<T>(signal: AbortSignalLike, stream: T): T {
  if (typeof signal !== 'object' || signal === null || !('aborted' in signal)) {
    throw invalidArgType('signal', 'AbortSignal', signal);
  }
  if (!isNodeStream(stream) && !isWebStream(stream)) {
    throw invalidArgType('stream', ['ReadableStream', 'WritableStream', 'Stream'], stream);
  }
  const onAbort = () => {
    if (isNodeStream(stream)) stream.destroy(abortedBy(signal));
    else Object(stream)[kFail](abortedBy(signal));
  };
  if (signal.aborted) onAbort();
  else finished(stream, addAbortListener(signal, onAbort)[Symbol.dispose]);
  return stream;
}
