// A Duplex that stands for two other streams: it writes to one and reads from the other.
import { AbortError } from '#internal/errors';
import { Duplex } from './duplex';
import { finished } from './finished';
import type { AnyStream } from './kinds';
import { destroyStream } from './lifecycle';
import type { Done, StreamOptions } from './state';

export interface Bridge {
  duplex: Duplex;
  /** Reports that the inner streams are done, or have failed. */
  settle(error?: unknown): void;
}

function forwardWrites(duplex: Duplex, input: AnyStream, last: AnyStream | undefined): void {
  let onProgress: Done | undefined;
  const proceed = () => {
    const callback = onProgress;
    onProgress = undefined;
    callback?.();
  };
  let isFinished = false;
  let onFinished: Done | undefined;
  duplex._write = (chunk, encoding, callback) => {
    if (input.write(chunk, encoding)) callback();
    else onProgress = callback;
  };
  duplex._final = (callback) => {
    if (isFinished) return callback();
    onFinished = callback;
    input.end();
  };
  input.on('drain', proceed);
  finished(last ?? input, last ? {} : { readable: false }, (error: unknown) => {
    isFinished = !error;
    if (isFinished) onFinished?.();
  });
}

function forwardReads(duplex: Duplex, output: AnyStream): void {
  duplex._read = () => output.resume();
  output.on('data', (chunk) => duplex.push(chunk) || output.pause());
  output.on('end', () => duplex.push(null));
}

/** With a `last`, the streams are the ends of a pipeline, which finishes and fails with that one. */
export function bridge(
  input: AnyStream | undefined,
  output: AnyStream | undefined,
  last?: AnyStream,
  modes: StreamOptions = {},
): Bridge {
  const duplex = new Duplex({
    writableObjectMode: Boolean(input?.writableObjectMode),
    readableObjectMode: Boolean(output?.readableObjectMode),
    writable: input !== undefined,
    readable: output !== undefined,
    ...modes,
  });
  if (input) forwardWrites(duplex, input, last);
  if (output) forwardReads(duplex, output);
  let isSettled = false;
  let onSettled: Done | undefined;
  duplex._destroy = (cause, callback) => {
    if (isSettled) {
      destroyStream(last, cause);
      return callback(cause);
    }
    const isComplete = Boolean(input ?? output) && duplex.writableFinished && duplex.readableEnded;
    const error = cause ?? (isComplete ? null : new AbortError());
    onSettled = (later) => callback(later ?? error);
    if (error) for (const inner of last ? [last] : [input, output]) destroyStream(inner, error);
  };
  const settle = (error?: unknown) => {
    if (isSettled) return;
    isSettled = true;
    if (onSettled) onSettled(error as Error);
    else if (error || !(input || output)) duplex.destroy(error);
  };
  return { duplex, settle };
}
