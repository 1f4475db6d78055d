// Standard output and error without their streams, which cost a short program most of its time.
import { offer, write } from '#binding/process';

const streamsInUse = { 1: false, 2: false };
export const ownGetters: unknown[] = [];
const NAMES = { 1: 'stdout', 2: 'stderr' } as const;

/** From now on the stream may be patched, corked or listened to, so all output goes through it. */
export function markStreamInUse(fd: 1 | 2): void {
  streamsInUse[fd] = true;
}

/** Waits for the reader, and never throws. */
export function writeDescriptor(fd: 1 | 2, text: string): void {
  try {
    write(fd, text);
  } catch {
    // Nobody is reading, and nobody has asked to be told.
  }
}

/** Returns what must be queued on the stream, since the reader has stopped. Never throws. */
export function offerDescriptor(fd: 1 | 2, text: string): Uint8Array | undefined {
  try {
    return offer(fd, text);
  } catch {
    return undefined;
  }
}

export function writeOutput(fd: 1 | 2, text: string): void {
  const rest = isStreamInUse(fd) ? text : offerDescriptor(fd, text);
  if (rest !== undefined) process[NAMES[fd]].write(rest);
}

/** Each writes out what one stream has queued. */
export const flushers: Array<() => void> = [];

/** For when the loop will not turn again. */
export function flushOutput(): void {
  // By index, since a program must be able to end even if it has replaced the iterator of arrays.
  for (let index = 0; index < flushers.length; index++) flushers[index]();
}

/** A script that has put a stream of its own in place has done so without reading ours. */
export const isStreamInUse = (fd: 1 | 2): boolean =>
  streamsInUse[fd] || Object.getOwnPropertyDescriptor(process, NAMES[fd])?.get !== ownGetters[fd];
