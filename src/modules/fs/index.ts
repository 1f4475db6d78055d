// node:fs: the callback and Sync forms. What is rarely used loads on first use.
import { checkFunction } from '#internal/arguments';
import { deprecate } from '#internal/deprecate';
import { defineLazy } from '#internal/lazy';
import { nextTick } from '#internal/ticks';
import { kResultNames } from '#util/promisify';
import { toFd, toUnixTimestamp } from './arguments';
import { type Call, callbackForm, type Operation, run, runSync, syncForm } from './call';
import { constants } from './constants';
import { Dirent } from './dirent';
import * as operations from './operations';
import { Stats } from './stats';
import type { ReadStream, WriteStream } from './streams';
import * as transfers from './transfers';

/** By how many arguments must come before the callback. */
const REGULAR = [
  [
    1,
    'access fdatasync fstat fsync ftruncate lstat mkdir mkdtemp open readdir readFile readlink realpath rm rmdir stat statfs truncate unlink',
  ],
  [2, 'appendFile chmod copyFile fchmod link rename symlink writeFile'],
  [3, 'chown fchown futimes lchown lutimes utimes'],
] as const;

type Words<Text> = Text extends `${infer Word} ${infer Rest}` ? Word | Words<Rest> : Text;
type Regular = Words<(typeof REGULAR)[number][1]>;

const BLAMES: Partial<Record<Regular, 'required' | 'given'>> = {
  access: 'required',
  copyFile: 'required',
  fchmod: 'required',
  fchown: 'required',
  futimes: 'required',
  open: 'required',
  rm: 'required',
  ftruncate: 'given',
  truncate: 'given',
};

const wholeWrite =
  (usualFlag: string) =>
  (file: unknown, data: unknown, given: unknown): Call<void> => {
    const options = transfers.writeOptions(given, usualFlag);
    const job = transfers.writeWhole(file, data, options);
    return hasOwnSteps() ? job : require('#fs/stepwise').stepwise(job, options.flag);
  };

const regular = {} as Record<Regular | `${Regular}Sync`, AnyFunction>;
const described: Record<Regular, Operation> = {
  ...operations,
  ...transfers,
  writeFile: wholeWrite('w'),
  appendFile: wholeWrite('a'),
};
for (const [required, names] of REGULAR) {
  for (const name of names.split(' ') as Regular[]) {
    regular[name] = callbackForm(name, described[name], required, BLAMES[name]);
    regular[`${name}Sync`] = syncForm(`${name}Sync`, described[name]);
  }
}
Object.assign(regular.realpath, { native: callbackForm('native', operations.nativeRealpath, 1) });
Object.assign(regular.realpathSync, { native: syncForm('native', operations.nativeRealpath) });

/** Takes the callback, and whatever follows it, off the arguments. */
function takeCallback(args: unknown[]): unknown {
  const at = args.findIndex((value) => typeof value === 'function');
  return at < 0 ? undefined : args.splice(at)[0];
}

/** The callback of a read or a write also gets the buffer back. */
function transfer(job: Call<number>, buffer: unknown, callback: unknown): void {
  checkFunction(callback, 'cb');
  run(job, (error, count) => callback(error, count ?? 0, buffer));
}

function throwIfFailed(error: unknown): void {
  if (error) throw error;
}

// Old packages call these two with `new`.
function createReadStream(path: unknown, options?: unknown): ReadStream {
  return new lazy.ReadStream(path, options);
}

function createWriteStream(path: unknown, options?: unknown): WriteStream {
  return new lazy.WriteStream(path, options);
}

const fs = {
  ...regular,
  close(fd: unknown, callback: unknown = throwIfFailed): void {
    checkFunction(callback, 'cb');
    run(operations.close(fd), callback);
  },
  closeSync: syncForm('closeSync', operations.close),
  lstatSync: syncForm('lstatSync', operations.lstatIfPresent),
  exists(path: unknown, callback: unknown): void {
    checkFunction(callback, 'cb');
    const isText = typeof path === 'string' || (typeof path === 'object' && path !== null);
    const job = isText && operations.exists(path);
    if (job) run(job, (_error, found) => callback(found));
    else nextTick(callback, false);
  },
  existsSync(path: unknown): boolean {
    const job = operations.exists(path);
    return job !== undefined && runSync(job);
  },
  read(fd: unknown, ...args: unknown[]): void {
    toFd(fd);
    const isPositional = args.length > 3;
    const callback = isPositional ? args[4] : args.pop();
    const [first, second, length, position] = args;
    const hasBuffer = args.length > 1 || ArrayBuffer.isView(first);
    const buffer = hasBuffer ? first : transfers.bufferOfOptions(first);
    const job = isPositional
      ? transfers.read(fd, buffer, second, length, position)
      : transfers.readByOptions(fd, buffer, hasBuffer ? second : first);
    transfer(job, buffer, callback);
  },
  readSync(
    fd: unknown,
    buffer: unknown,
    offset?: unknown,
    length?: unknown,
    position?: unknown,
  ): number {
    const byOptions = arguments.length <= 3 || typeof offset === 'object';
    return runSync(
      byOptions
        ? transfers.readByOptions(fd, buffer, offset)
        : transfers.read(fd, buffer, offset, length, position),
    );
  },
  readv(fd: unknown, buffers: unknown, ...args: unknown[]): void {
    const callback = takeCallback(args);
    transfer(transfers.readv(fd, buffers, args[0]), buffers, callback);
  },
  readvSync: syncForm('readvSync', transfers.readv),
  write(fd: unknown, data: unknown, ...args: unknown[]): void {
    const callback = takeCallback(args);
    transfer(transfers.write(fd, data, args[0], args[1], args[2]), data, callback);
  },
  writeSync: syncForm('writeSync', transfers.write),
  writev(fd: unknown, buffers: unknown, ...args: unknown[]): void {
    const callback = takeCallback(args);
    transfer(transfers.writev(fd, buffers, args[0]), buffers, callback);
  },
  writevSync: syncForm('writevSync', transfers.writev),
  mkdtempDisposableSync(prefix: unknown, options?: unknown) {
    const path = runSync(operations.mkdtemp(prefix, options));
    const removal = operations.removalOf(path);
    const remove = () => runSync(removal());
    return { path, remove, [Symbol.dispose]: remove };
  },
  lchmod: undefined,
  lchmodSync: undefined,
  cp: (from: unknown, to: unknown, options: unknown, callback: unknown) =>
    require('#fs/cp').cp(from, to, options, callback),
  cpSync: (from: unknown, to: unknown, options?: unknown) =>
    require('#fs/cp').cpSync(from, to, options),
  glob: (pattern: unknown, options?: unknown, callback?: unknown) =>
    require('#fs/glob').glob(pattern, options, callback),
  globSync: (pattern: unknown, options?: unknown) => require('#fs/glob').globSync(pattern, options),
  opendir(path: unknown, options: unknown, callback: unknown): void {
    const done = typeof options === 'function' ? options : callback;
    checkFunction(done, 'callback');
    run(require('#fs/dir').opendir(path, options), done);
  },
  opendirSync: (path: unknown, options?: unknown) =>
    runSync(require('#fs/dir').opendir(path, options)),
  openAsBlob: (path: unknown, options?: unknown) =>
    Promise.resolve(require('#fs/blob').openAsBlob(path, options)),
  openAsBlobSync: (path: unknown, options?: unknown) =>
    require('#fs/blob').openAsBlob(path, options),
  watch: (path: unknown, options?: unknown, listener?: unknown) =>
    require('#fs/watch').watch(path, options, listener),
  watchFile: (path: unknown, options?: unknown, listener?: unknown) =>
    require('#fs/watch_file').watchFile(path, options, listener),
  unwatchFile: (path: unknown, listener?: unknown) =>
    require('#fs/watch_file').unwatchFile(path, listener),
  createReadStream,
  createWriteStream,
  Dirent,
  Stats: deprecate(Stats, 'fs.Stats constructor is deprecated.', 'DEP0180'),
  _toUnixTimestamp: toUnixTimestamp,
  constants,
};

Object.defineProperty(fs, 'constants', { writable: false, configurable: false });

const { open, openSync, write, writeSync, fsync, fsyncSync } = fs;

/** `close` does not count: graceful-fs replaces it in most programs, only to watch it. */
function hasOwnSteps(): boolean {
  return (
    fs.open === open &&
    fs.write === write &&
    fs.fsync === fsync &&
    fs.openSync === openSync &&
    fs.writeSync === writeSync &&
    fs.fsyncSync === fsyncSync
  );
}

type Streams = typeof import('./streams');
const lazy = fs as unknown as Streams;
for (const name of ['ReadStream', 'WriteStream'] as const) {
  for (const key of [name, `File${name}`]) defineLazy(fs, key, () => require('#fs/streams')[name]);
}
defineLazy(fs, 'Dir', () => require('#fs/dir').Dir);
defineLazy(fs, 'Utf8Stream', () => require('#fs/utf8_stream').Utf8Stream);
defineLazy(fs, 'promises', () => require('#fs/promises').default);

for (const [form, names] of [
  [fs.read, ['bytesRead', 'buffer']],
  [fs.readv, ['bytesRead', 'buffers']],
  [fs.write, ['bytesWritten', 'buffer']],
  [fs.writev, ['bytesWritten', 'buffer']],
] as const) {
  Object.defineProperty(form, kResultNames, { value: names });
}
Object.defineProperty(fs.exists, Symbol.for('nodejs.util.promisify.custom'), {
  value: function exists(path: unknown) {
    return new Promise((resolve) => fs.exists(path, resolve));
  },
});

const ownRead = Reflect.get(fs, 'readFileSync');
require('#module/formats').extensionPoints.patchedRead = () => {
  const read = Reflect.get(fs, 'readFileSync');
  return read === ownRead ? undefined : read.bind(fs);
};

export default fs;
