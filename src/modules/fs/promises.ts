// node:fs/promises.
import { abortedBy, methodNotImplemented } from '#internal/errors';
import { toPath } from './arguments';
import { type Operation, promiseForm, runAsync } from './call';
import { constants } from './constants';
import { FileHandle, isChunked } from './file_handle';
import * as operations from './operations';
import * as transfers from './transfers';

const REGULAR = [
  'access',
  'chmod',
  'chown',
  'copyFile',
  'lchown',
  'link',
  'lstat',
  'lutimes',
  'mkdir',
  'mkdtemp',
  'readdir',
  'readlink',
  'rename',
  'rm',
  'rmdir',
  'stat',
  'statfs',
  'symlink',
  'truncate',
  'unlink',
  'utimes',
] as const;

const described: Record<(typeof REGULAR)[number], Operation> = operations;
const regular = Object.fromEntries(
  REGULAR.map((name) => [name, promiseForm(name, described[name])]),
) as Record<(typeof REGULAR)[number], AnyFunction>;

async function open(path: unknown, flags?: unknown, mode?: unknown): Promise<FileHandle> {
  return new FileHandle(await runAsync(() => operations.open(path, flags, mode)), `${path}`);
}

async function writeAny(
  file: unknown,
  data: unknown,
  options: unknown,
  usualFlag: string,
): Promise<void> {
  if (file instanceof FileHandle) return file.writeFile(data, options);
  const settings = transfers.writeOptions(options, usualFlag);
  const { signal, encoding } = settings;
  if (!isChunked(data) && !signal)
    return runAsync(() => transfers.writeWhole(toPath(file), data, settings));
  const chunks = isChunked(data) ? data : transfers.piecesOf(data, encoding);
  if (signal?.aborted) throw abortedBy(signal);
  const handle = await open(file, settings.flag, settings.mode);
  await handle.writeFile(chunks, options).finally(() => handle.close());
}

const promises = {
  ...regular,
  open,
  realpath: promiseForm('realpath', operations.nativeRealpath),
  readFile: (file: unknown, options?: unknown) =>
    file instanceof FileHandle
      ? file.readFile(options)
      : runAsync(() => transfers.readFile(toPath(file), options)),
  writeFile: (file: unknown, data: unknown, options?: unknown) =>
    writeAny(file, data, options, 'w'),
  appendFile: (file: unknown, data: unknown, options?: unknown) =>
    writeAny(file, data, options, 'a'),
  async mkdtempDisposable(prefix: unknown, options?: unknown) {
    const path = await runAsync(() => operations.mkdtemp(prefix, options));
    const removal = operations.removalOf(path);
    const remove = () => runAsync(removal);
    return { __proto__: null, path, remove, [Symbol.asyncDispose]: remove };
  },
  lchmod: (_path: unknown, _mode: unknown) => Promise.reject(methodNotImplemented('lchmod()')),
  cp: async (from: unknown, to: unknown, options?: unknown) =>
    require('#fs/cp').startCopy(from, to, options),
  glob: (pattern: unknown, options?: unknown) => require('#fs/glob').globAsync(pattern, options),
  opendir: (path: unknown, options?: unknown) =>
    runAsync(() => require('#fs/dir').opendir(path, options)),
  watch: (path: unknown, options?: unknown) => require('#fs/watch').watchEvents(path, options),
  constants,
};

export default promises;
