// The three standard streams. Output to a full pipe is queued, and written out before exit.
import { descriptorKind, writeAll } from '#binding/tty';
import { nextTick } from '#internal/ticks';
import type { Done, Socket } from '#net/socket';
import { flushers } from '#process/output';
import type { Readable } from '#stream/readable';
import type { Writable } from '#stream/writable';

export type Output = Writable & {
  fd: number;
  isTTY?: boolean;
  columns?: number;
  rows?: number;
  getColorDepth?(): number;
};
export type Input = Readable & { fd: number; isTTY?: boolean };

function openFile(fd: number, isOpen: boolean): Writable {
  class SyncWriteStream extends require('#stream/writable').Writable {
    readable = false;

    override _write(chunk: Uint8Array, _encoding: string, done: Done): void {
      try {
        if (isOpen) writeAll(fd, chunk);
      } catch (error) {
        done(error as Error);
        return;
      }
      done();
    }
  }
  return new SyncWriteStream();
}

/** Ending or destroying a standard stream tells its listeners, and leaves it usable. */
function stayOpen(this: Writable, error: Error | null, done: Done): void {
  done(error);
  this._undestroy();
  if (!this._writableState.emitClose) nextTick(() => this.emit('close'));
}

/** The stream stays in the middle of its write, so that no callback runs after `exit`. */
function flusherOf(socket: Socket): () => void {
  let flushed = 0;
  return () => {
    socket._handle?.setBlocking(true);
    if (!socket._writableState.writing) return;
    const waiting = socket.writableBuffer.slice(flushed);
    flushed += waiting.length;
    for (const { chunk, encoding } of waiting) socket._write(chunk as string, encoding, () => {});
  };
}

function openOutput(fd: number): Output {
  const kind = descriptorKind(fd);
  let stream: object;
  if (kind === 'TTY') {
    const terminal = new (require('#tty/streams').WriteStream)(fd);
    process.on('SIGWINCH', () => terminal._refreshSize());
    stream = Object.assign(terminal, { _type: 'tty' });
  } else if (kind === 'PIPE' || kind === 'TCP') {
    const socket = new (require('#net/socket').Socket)({ fd, readable: false, writable: true });
    flushers.push(flusherOf(socket));
    stream = Object.assign(socket, { _type: 'pipe' });
  } else {
    stream = Object.assign(openFile(fd, kind === 'FILE'), { _type: 'fs' });
  }
  const { destroy } = stream as Writable;
  return Object.assign(stream as Writable, {
    fd,
    _isStdio: true,
    _destroy: stayOpen,
    destroySoon: destroy,
  });
}

/** A paused stdin must stop reading, or it would keep the process alive. */
function restWhenPaused(socket: Socket): Socket {
  return socket.on('pause', () => nextTick(require('#net/socket').restIfPaused, socket));
}

function openInput(): Readable {
  const kind = descriptorKind(0);
  if (kind === 'TTY') return restWhenPaused(new (require('#tty/streams').ReadStream)(0));
  if (kind === 'FILE')
    return require('#fs/index').default.createReadStream('', { fd: 0, autoClose: false });
  if (kind === 'PIPE' || kind === 'TCP') {
    const options = { fd: 0, readable: true, writable: false, manualStart: true };
    return restWhenPaused(new (require('#net/socket').Socket)(options));
  }
  const empty = new (require('#stream/readable').Readable)({ read() {} });
  empty.push(null);
  return empty;
}

let stdout: Output | undefined;
let stderr: Output | undefined;
let stdin: Input | undefined;

export function getStdout(): Output {
  stdout ??= openOutput(1);
  return stdout;
}

export function getStderr(): Output {
  stderr ??= openOutput(2);
  return stderr;
}

export function getStdin(): Input {
  stdin ??= Object.assign(openInput(), { fd: 0 });
  return stdin;
}
