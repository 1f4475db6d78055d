// What ReadStream and WriteStream share: getting a descriptor, and giving it up. They reach the
// system through an `fs` object, which a script may supply or patch.
import { checkFunction, checkInteger } from '#internal/arguments';
import { invalidArgType, methodNotImplemented } from '#internal/errors';
import type { Done, Lifecycle, StreamOptions } from '#stream/state';
import { type Options, type Path, toFd, toOptions, toPath } from './arguments';
import { FileHandle, retain } from './file_handle';
import fs from './index';

export const IO = Symbol('io');

type Calls = Record<'open' | 'close' | 'read' | 'write' | 'writev' | 'fsync', AnyFunction>;

export interface FileStream extends Lifecycle {
  [IO]: { calls: Calls; isBusy: boolean; afterwards: Done | undefined; flush: boolean };
  fd: number | null;
  path?: Path;
  flags?: unknown;
  mode?: unknown;
  start: number | undefined;
  pos: number | undefined;
  open?: AnyFunction;
  autoClose: boolean;
  close(callback?: unknown): void;
}

function callsOf(handle: FileHandle): Calls {
  const release = handle[retain]();
  const relay =
    (method: 'read' | 'write' | 'writev' | 'sync', count = '') =>
    (_fd: number, ...args: unknown[]) => {
      const callback = args.pop() as AnyFunction;
      (handle[method] as AnyFunction)(...args).then(
        (result?: Record<string, number>) => callback(null, result?.[count], args[0]),
        (error: Error) => callback(error, 0, args[0]),
      );
    };
  return {
    open() {
      throw methodNotImplemented('open()');
    },
    close(_fd: number, callback: Done) {
      release();
      handle.close().then(() => callback(), callback);
    },
    read: relay('read', 'bytesRead'),
    write: relay('write', 'bytesWritten'),
    writev: relay('writev', 'bytesWritten'),
    fsync: relay('sync'),
  };
}

/** Returns the options, completed for the base class. */
export function setUp(
  stream: FileStream,
  path: unknown,
  given: unknown,
  usualFlags: string,
  checkCalls: (calls: Calls) => void,
): Options & StreamOptions {
  const options: Options = {};
  const source = toOptions(given);
  for (const name in source) options[name] = source[name];
  const { fd, flags = usualFlags, mode = 0o666, autoClose = true, start } = options;
  let calls = (options.fs || fs) as Calls;
  if (fd == null) {
    checkFunction(calls.open, 'options.fs.open');
    Object.assign(stream, { fd: null, path: toPath(path), flags, mode });
  } else if (fd instanceof FileHandle) {
    if (options.fs) throw methodNotImplemented('FileHandle with fs');
    stream.fd = toFd(fd.fd);
    calls = callsOf(fd);
    fd.on('close', () => stream.close());
  } else if (typeof fd === 'number') {
    stream.fd = toFd(fd);
  } else {
    throw invalidArgType('options.fd', ['number', 'FileHandle'], fd);
  }
  checkCalls(calls);
  if (autoClose) checkFunction(calls.close, 'options.fs.close');
  if (start !== undefined) checkInteger(start, 'start', 0);
  stream[IO] = { calls, isBusy: false, afterwards: undefined, flush: false };
  stream.start = stream.pos = start;
  return Object.assign(options, { autoDestroy: autoClose as boolean });
}

/** Ends a read or a write. True if the stream was destroyed meanwhile, and has now been closed. */
export function endTransfer(stream: FileStream, error: Error | null): boolean {
  const io = stream[IO];
  io.isBusy = false;
  io.afterwards?.(error);
  return stream.destroyed;
}

function closeDescriptor(
  stream: FileStream,
  cause: Error | null | undefined,
  callback: Done,
): void {
  const { fd } = stream;
  const { calls, flush } = stream[IO];
  // Standard input stays open, so that its number cannot go to another file.
  if (fd === null || fd === 0) return void callback(cause);
  const close = (failure?: Error | null) =>
    calls.close(fd, (error?: Error) => callback(error || failure || cause));
  if (flush) calls.fsync(fd, close);
  else close();
  stream.fd = null;
}

/** Old packages replace `open`, and tell of the outcome by emitting an event. */
function openThroughPatch(stream: FileStream, callback: Done): void {
  const { emit } = stream;
  stream.emit = function (this: FileStream, name: string | symbol, ...args: unknown[]) {
    if (name !== 'open' && name !== 'error') return emit.call(this, name, ...args);
    this.emit = emit;
    callback(name === 'error' ? (args[0] as Error) : undefined);
    return name === 'open' && emit.call(this, name, ...args);
  };
  stream.open?.();
}

export const sharedMembers: ThisType<FileStream> = {
  _construct(callback: Done): void {
    if (typeof this.fd === 'number') return void callback();
    if (typeof this.open === 'function') return void openThroughPatch(this, callback);
    this[IO].calls.open(this.path, this.flags, this.mode, (error: Error | null, fd: number) => {
      if (error) return callback(error);
      this.fd = fd;
      callback();
      this.emit('open', fd);
      this.emit('ready');
    });
  },
  _destroy(cause: Error | null, callback: Done): void {
    // The descriptor must outlive a transfer that a thread is making with it.
    if (this[IO].isBusy)
      this[IO].afterwards = (error) => closeDescriptor(this, cause || error, callback);
    else closeDescriptor(this, cause, callback);
  },
  get pending(): boolean {
    return this.fd === null;
  },
};
