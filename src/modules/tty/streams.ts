import { openStream } from '#binding/net';
import * as binding from '#binding/tty';
import { callableClass } from '#internal/callable_class';
import { rangeError } from '#internal/errors';
import { wrappedSystemError } from '#internal/system_errors';
import type { StreamHandle } from '#net/handle';
import { Socket, type SocketOptions } from '#net/socket';
import { getColorDepth, hasColors } from './colors';

function openTerminal(fd: unknown): StreamHandle {
  if (typeof fd !== 'number' || fd >> 0 !== fd || fd < 0) {
    throw rangeError('ERR_INVALID_FD', `"fd" must be a positive integer: ${String(fd)}`);
  }
  if (['FILE', 'UNKNOWN'].includes(binding.descriptorKind(fd))) {
    const info = {
      errno: -22,
      code: 'EINVAL',
      message: 'invalid argument',
      syscall: 'uv_tty_init',
    };
    throw wrappedSystemError('ERR_TTY_INIT_FAILED', 'TTY initialization failed', info);
  }
  return openStream(fd);
}

const TERMINAL_OPTIONS = { readableHighWaterMark: 0, manualStart: true };

class ReadStreamMembers extends Socket {
  declare isRaw: boolean;
  declare isTTY: boolean;

  setRawMode(mode: unknown): this {
    try {
      if (this._handle) binding.setRawMode(this._handle.descriptor(), Boolean(mode));
    } catch (error) {
      this.emit('error', error);
      return this;
    }
    this.isRaw = Boolean(mode);
    return this;
  }
}

export const ReadStream = callableClass(function ReadStream(
  this: ReadStreamMembers,
  fd: number,
  options?: SocketOptions,
): unknown {
  if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [fd, options]);
  Socket.call(this, { ...TERMINAL_OPTIONS, handle: openTerminal(fd), ...options });
  this.isRaw = false;
  this.isTTY = true;
  return undefined;
}, ReadStreamMembers);

function sizeOf(stream: Socket): [number, number] | undefined {
  try {
    return binding.windowSize(stream._handle?.descriptor() ?? -1);
  } catch {
    return undefined; // It is not a terminal after all, and has no size.
  }
}

const readline = () => require('#readline/index').default;

class WriteStreamMembers extends Socket {
  declare columns: number | undefined;
  declare rows: number | undefined;

  _refreshSize(): void {
    const size = sizeOf(this);
    if (!size || (size[0] === this.columns && size[1] === this.rows)) return;
    [this.columns, this.rows] = size;
    this.emit('resize');
  }
  getWindowSize(): Array<number | undefined> {
    return [this.columns, this.rows];
  }
  cursorTo(x: number, y?: number, callback?: AnyFunction): boolean {
    return readline().cursorTo(this, x, y, callback);
  }
  moveCursor(dx: number, dy: number, callback?: AnyFunction): boolean {
    return readline().moveCursor(this, dx, dy, callback);
  }
  clearLine(direction: number, callback?: AnyFunction): boolean {
    return readline().clearLine(this, direction, callback);
  }
  clearScreenDown(callback?: AnyFunction): boolean {
    return readline().clearScreenDown(this, callback);
  }
}
Object.assign(WriteStreamMembers.prototype, { isTTY: true, getColorDepth, hasColors });

export const WriteStream = callableClass(function WriteStream(
  this: WriteStreamMembers,
  fd: number,
): unknown {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [fd]);
  Socket.call(this, { ...TERMINAL_OPTIONS, handle: openTerminal(fd) });
  this._handle?.setBlocking(true);
  const size = sizeOf(this);
  if (size) [this.columns, this.rows] = size;
  return undefined;
}, WriteStreamMembers);
