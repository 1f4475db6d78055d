// The operations on names and attributes, each described once (see call.ts).
import { disownDescriptor } from '#binding/fs';
import {
  checkAbortSignal,
  checkBoolean,
  checkInt32,
  checkInteger,
  checkObject,
  checkOneOf,
  checkUint32,
} from '#internal/arguments';
import { warnOnce } from '#internal/deprecate';
import { invalidArgValue } from '#internal/errors';
import { wrappedSystemError } from '#internal/system_errors';
import { isAbsolute, resolve } from '#path/index';
import {
  encodeName,
  type Name,
  type Options,
  type Path,
  pathText,
  toFd,
  toFlags,
  toMode,
  toOptions,
  toPath,
  toThreeBits,
  toUnixTimestamp,
} from './arguments';
import { type Call, call } from './call';
import { type Dirent, direntsOf, namesOf } from './dirent';
import { latestStatFs, latestStats } from './stats';

type File = Path | number;

function statusOf(file: File, follow: boolean, options?: Options | null, mayBeMissing = false) {
  const signal = options?.signal;
  checkAbortSignal(signal, 'options.signal');
  const finish = (found: true | undefined) => found && latestStats(options?.bigint);
  return call('status', [file, follow, mayBeMissing], finish, signal);
}

function changeOwner(file: File, uid: unknown, gid: unknown, follow: boolean) {
  checkInteger(uid, 'uid', -1, 2 ** 32 - 1);
  checkInteger(gid, 'gid', -1, 2 ** 32 - 1);
  return call('changeOwner', [file, uid, gid, follow]);
}

function changeTimes(file: File, atime: unknown, mtime: unknown, follow: boolean) {
  const isOpen = typeof file === 'number';
  const accessed = toUnixTimestamp(atime, isOpen ? 'atime' : 'time');
  return call('changeTimes', [
    file,
    accessed,
    toUnixTimestamp(mtime, isOpen ? 'mtime' : 'time'),
    follow,
  ]);
}

function truncateTo(file: File, length: unknown = 0) {
  checkInteger(length, 'len');
  return call('truncate', [file, Math.max(length, 0)]);
}

function encoded(options: unknown) {
  const { encoding } = toOptions(options);
  return (name: Name) => encodeName(name, encoding);
}

export const open = (path: unknown, flags: unknown, mode: unknown) =>
  call('open', [toPath(path), toFlags(flags), toMode(mode, 0o666)]);

export function close(fd: unknown) {
  const number = toFd(fd);
  disownDescriptor(number);
  return call('close', [number]);
}

export const stat = (path: unknown, options?: Options) =>
  statusOf(toPath(path), true, options, options?.throwIfNoEntry === false);
export const lstat = (path: unknown, options?: Options) => statusOf(toPath(path), false, options);
/** Only the Sync form of lstat has `throwIfNoEntry`. */
export const lstatIfPresent = (path: unknown, options?: Options) =>
  statusOf(toPath(path), false, options, options?.throwIfNoEntry === false);
export const fstat = (fd: unknown, options?: Options) => statusOf(toFd(fd), true, options);
export const statfs = (path: unknown, options?: Options) =>
  call('fileSystemStatus', [toPath(path)], () => latestStatFs(options?.bigint));
export const access = (path: unknown, mode: unknown) =>
  call('access', [toPath(path), toThreeBits(mode)]);

export const chmod = (path: unknown, mode: unknown) =>
  call('changeMode', [toPath(path), toMode(mode)]);
export function fchmod(fd: unknown, mode: unknown) {
  const bits = toMode(mode);
  return call('changeMode', [toFd(fd), bits]);
}
export const chown = (path: unknown, uid: unknown, gid: unknown) =>
  changeOwner(toPath(path), uid, gid, true);
export const lchown = (path: unknown, uid: unknown, gid: unknown) =>
  changeOwner(toPath(path), uid, gid, false);
export const fchown = (fd: unknown, uid: unknown, gid: unknown) =>
  changeOwner(toFd(fd), uid, gid, true);
export const utimes = (path: unknown, atime: unknown, mtime: unknown) =>
  changeTimes(toPath(path), atime, mtime, true);
export const lutimes = (path: unknown, atime: unknown, mtime: unknown) =>
  changeTimes(toPath(path), atime, mtime, false);
export const futimes = (fd: unknown, atime: unknown, mtime: unknown) =>
  changeTimes(toFd(fd), atime, mtime, true);
export const truncate = (path: unknown, length: unknown) => truncateTo(toPath(path), length);
export const ftruncate = (fd: unknown, length: unknown) => truncateTo(toFd(fd), length);
export const fsync = (fd: unknown) => call('synchronize', [toFd(fd), false]);
export const fdatasync = (fd: unknown) => call('synchronize', [toFd(fd), true]);

export const rename = (from: unknown, to: unknown) =>
  call('rename', [toPath(from, 'oldPath'), toPath(to, 'newPath')]);
export const link = (from: unknown, to: unknown) =>
  call('link', [toPath(from, 'existingPath'), toPath(to, 'newPath')]);
export const unlink = (path: unknown) => call('unlink', [toPath(path)]);
export const copyFile = (from: unknown, to: unknown, mode: unknown) =>
  call('copy', [toPath(from, 'src'), toPath(to, 'dest'), toThreeBits(mode)]);

export function symlink(target: unknown, path: unknown, type: unknown) {
  checkOneOf(type, 'type', ['dir', 'file', 'junction', null, undefined]);
  return call('symlink', [toPath(target, 'target'), toPath(path)]);
}

export function readlink(path: unknown, options: unknown) {
  const finish = encoded(options);
  return call('readLink', [toPath(path)], finish);
}

/** Unlike the native one, it lets `..` cancel a name before any link is followed. */
export function realpath(path: unknown, options: unknown) {
  const finish = encoded(options);
  const given = toPath(typeof path === 'object' && path !== null ? path : `${path}`);
  return call('traceRealPath', [resolve(pathText(given))], finish);
}

export function nativeRealpath(path: unknown, options: unknown) {
  const finish = encoded(options);
  return call('realPath', [toPath(path)], finish);
}

export function mkdir(path: unknown, options: unknown) {
  const isMode = typeof options === 'number' || typeof options === 'string';
  const { recursive = false, mode }: Options = isMode
    ? { mode: options }
    : ((options ?? {}) as Options);
  const place = toPath(path);
  checkBoolean(recursive, 'options.recursive');
  const bits = toMode(mode, 0o777, isMode ? 'mode' : 'options.mode');
  return call('makeDirectory', [place, bits, recursive], (first) => first?.toString());
}

let hasWarnedOfTemplate = false;

export function mkdtemp(prefix: unknown, options: unknown) {
  const finish = encoded(options);
  const start = toPath(prefix, 'prefix');
  if (pathText(start).endsWith('X') && !hasWarnedOfTemplate) {
    hasWarnedOfTemplate = true;
    process.emitWarning(
      'mkdtemp() templates ending with X are not portable. For details see: https://nodejs.org/api/fs.html',
    );
  }
  return call('makeTemporaryDirectory', [start], finish);
}

/** Describes the removal of a folder as it is named now, whatever the working directory later. */
export function removalOf(folder: Name): () => Call<void> {
  const path = isAbsolute(folder.toString()) ? folder : `${process.cwd()}/${folder}`;
  return () => rm(path, { recursive: true, force: true });
}

export function readdir(path: unknown, options: unknown): Call<Array<Name | Dirent>> {
  const { encoding, withFileTypes, recursive } = toOptions(options);
  const root = toPath(path);
  if (recursive != null) checkBoolean(recursive, 'options.recursive');
  return call('listTree', [root, recursive === true], (tree) => {
    const parts = tree.map((listing) =>
      withFileTypes ? direntsOf(listing, root, encoding) : namesOf(listing, encoding),
    );
    return parts.length === 1 ? parts[0] : parts.flat();
  });
}

export function rmdir(path: unknown, options: Options | undefined) {
  const place = toPath(path);
  if (options?.recursive !== undefined) {
    throw invalidArgValue('options.recursive', options.recursive, 'is no longer supported');
  }
  if (options !== undefined) checkObject(options, 'options');
  return call('removeDirectory', [place]);
}

export function rm(path: unknown, options: unknown): Call<void> {
  const place = toPath(path);
  if (options !== undefined) checkObject(options, 'options');
  const settings = { recursive: false, force: false, maxRetries: 0, retryDelay: 100, ...options };
  checkBoolean(settings.recursive, 'options.recursive');
  checkInt32(settings.retryDelay, 'options.retryDelay', 0);
  checkUint32(settings.maxRetries, 'options.maxRetries');
  checkBoolean(settings.force, 'options.force');
  return call('remove', [place, settings], (removed) => {
    if (removed) return;
    const info = {
      code: 'EISDIR',
      message: 'is a directory',
      path: pathText(place),
      syscall: 'rm',
      errno: 21,
    };
    throw wrappedSystemError('ERR_FS_EISDIR', 'Path is a directory', info);
  });
}

/** Undefined for what is no path, and so names nothing. */
export function exists(path: unknown): Call<boolean> | undefined {
  try {
    return call('exists', [toPath(path)]);
  } catch (error) {
    if ((error as { code?: string }).code === 'ERR_INVALID_ARG_TYPE') {
      warnOnce('DEP0187', 'Passing invalid argument types to fs.existsSync is deprecated');
    }
    return undefined;
  }
}
