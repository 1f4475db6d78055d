// A Duplex that stands for two other streams: it writes to one and reads from the other.
import { AbortError } from '#internal/errors';
import { Duplex } from './duplex';
import { finished } from './finished';
import type { AnyStream } from './kinds';
import { destroyStream } from './lifecycle';
import type { Done } from './state';

export interface Bridge {
  duplex: Duplex;
  /** Reports that the inner streams are done, or have failed. */
  settle(error?: unknown): void;
}

function forwardWrites(duplex: Duplex, input: AnyStream, last: AnyStream): void {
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
  finished(last, { readable: false }, (error: unknown) => {
    isFinished = !error;
    if (isFinished) onFinished?.();
  });
}

function forwardReads(duplex: Duplex, output: AnyStream): void {
  let isWanted = false;
  const copy = () => {
    while (isWanted) {
      const chunk = output.read();
      if (chunk === null) return;
      isWanted = duplex.push(chunk);
    }
  };
  duplex._read = () => {
    isWanted = true;
    copy();
  };
  output.on('readable', copy);
  output.on('end', () => duplex.push(null));
}

/** `last` is the stream whose finishing finishes the duplex's writable side. */
export function bridge(
  input: AnyStream | undefined,
  output: AnyStream | undefined,
  last = input,
): Bridge {
  const duplex = new Duplex({
    writableObjectMode: Boolean(input?.writableObjectMode),
    readableObjectMode: Boolean(output?.readableObjectMode),
    writable: input !== undefined,
    readable: output !== undefined,
  });
  if (input) forwardWrites(duplex, input, last ?? input);
  if (output) forwardReads(duplex, output);
  let isSettled = false;
  let onSettled: Done | undefined;
  duplex._destroy = (cause, callback) => {
    if (isSettled) return callback(cause);
    const isComplete = duplex.writableFinished && duplex.readableEnded;
    const error = cause ?? (isComplete ? null : new AbortError());
    onSettled = (later) => callback(error ?? later);
    if (error) for (const inner of [input, output, last]) destroyStream(inner, error);
  };
  const settle = (error?: unknown) => {
    if (isSettled) return;
    isSettled = true;
    if (onSettled) onSettled(error as Error);
    else if (error || !(input || output)) duplex.destroy(error);
  };
  return { duplex, settle };
}
