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

function forwardWrites(
  duplex: Duplex,
  input: AnyStream,
  last: AnyStream | undefined,
  onFailure: Done,
): void {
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
    else onFailure(error as Error);
  });
}

/** Passes on each chunk as it is emitted. */
function forwardFlow(duplex: Duplex, output: AnyStream): void {
  duplex._read = () => output.resume();
  output.on('data', (chunk) => duplex.push(chunk) || output.pause());
}

/** Takes nothing from the output until the duplex is read. */
function forwardReads(duplex: Duplex, output: AnyStream): void {
  let isWanted = false;
  const pull = () => {
    while (isWanted) {
      const chunk = output.read();
      if (chunk === null) return;
      isWanted = duplex.push(chunk);
    }
  };
  duplex._read = () => {
    isWanted = true;
    pull();
  };
  output.on('readable', pull);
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
  let isSettled = false;
  // Until then the failure is reported through `settle`, with its first cause.
  if (input) forwardWrites(duplex, input, last, (error) => isSettled && duplex.destroy(error));
  if (output) (last ? forwardFlow : forwardReads)(duplex, output);
  output?.on('end', () => duplex.push(null));
  let onSettled: Done | undefined;
  duplex._destroy = (cause, callback) => {
    if (isSettled) {
      destroyStream(last, cause);
      return callback(cause);
    }
    const isComplete = Boolean(input ?? output) && duplex.writableFinished && duplex.readableEnded;
    const isHalfDone = (output && duplex.readableEnded) || (input && duplex.writableFinished);
    if (!last && !cause && isHalfDone && !isComplete) {
      for (const inner of [input, output]) inner?.destroy?.();
      return callback(null);
    }
    // A last stage that has ended its output without taking all its input would never finish.
    const isStuck = last && (last.writable || last.writableLength > 0);
    const error = cause ?? (isComplete && !isStuck ? null : new AbortError());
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
