// A worker's standard streams. Unless the parent reads its output, that goes straight to the
// process's descriptors, so that it appears at once however busy either thread is.
import { write } from '#binding/process';
import { isCaptured } from '#binding/worker';
import { Readable } from '#stream/readable';
import { Writable } from '#stream/writable';
import type { MessagePort } from './port';
import { readFromPort, writeToPort } from './port_streams';

function writeToDescriptor(fd: number): Writable {
  return new Writable({
    write(chunk: Uint8Array, _encoding: string, callback: (error?: Error) => void) {
      try {
        write(fd, chunk);
      } catch {
        // The descriptor is the main thread's, and so are its errors.
      }
      callback();
    },
  });
}

export function createStdio(control: MessagePort, hasStdin: boolean) {
  const output = (name: 'stdout' | 'stderr', fd: number) =>
    isCaptured(fd === 2) ? writeToPort(control, name, true) : writeToDescriptor(fd);

  const stdout = output('stdout', 1);
  const stderr = output('stderr', 2);
  const stdin = hasStdin
    ? readFromPort(control, 'stdin', true)
    : Readable.from([], { objectMode: false });
  return { getStdout: () => stdout, getStderr: () => stderr, getStdin: () => stdin };
}
