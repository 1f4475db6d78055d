// Standard output and error without their streams, which cost a short program most of its time.
import { write } from '#binding/process';

const streamsInUse = { 1: false, 2: false };
export const ownGetters: unknown[] = [];
const NAMES = { 1: 'stdout', 2: 'stderr' } as const;

/** From now on the stream may be patched, corked or listened to, so all output goes through it. */
export function markStreamInUse(fd: 1 | 2): void {
  streamsInUse[fd] = true;
}

/** Never throws. */
export function writeDescriptor(fd: 1 | 2, text: string): void {
  try {
    write(fd, text);
  } catch {
    // Nobody is reading, and nobody has asked to be told.
  }
}

export function writeOutput(fd: 1 | 2, text: string): void {
  if (isStreamInUse(fd)) process[NAMES[fd]].write(text);
  else writeDescriptor(fd, text);
}

/** A script that has put a stream of its own in place has done so without reading ours. */
export const isStreamInUse = (fd: 1 | 2): boolean =>
  streamsInUse[fd] || Object.getOwnPropertyDescriptor(process, NAMES[fd])?.get !== ownGetters[fd];
