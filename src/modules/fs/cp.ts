// cp. The copy is one call into C++ (io/tree_copy.h); a filter is asked about everything first.
import { checkBoolean, checkFunction, checkInteger, checkObject } from '#internal/arguments';
import { invalidReturnValue, typeError } from '#internal/errors';
import { type NativeError, wrappedSystemError } from '#internal/system_errors';
import { nextTick } from '#internal/ticks';
import { join } from '#path/index';
import { type Path, pathText, toPath } from './arguments';
import { call, runAsync, runSync } from './call';
import { lstat, readdir, stat } from './operations';

const SWITCHES = {
  dereference: false,
  errorOnExist: false,
  force: true,
  preserveTimestamps: false,
  recursive: false,
  verbatimSymlinks: false,
};

/** For each refusal: its summary, and the system error that it stands for. */
const REFUSALS: Record<string, [summary: string, code: string, errno: number]> = {
  ERR_FS_CP_DIR_TO_NON_DIR: ['Cannot overwrite non-directory with directory', 'EISDIR', 21],
  ERR_FS_CP_EEXIST: ['Target already exists', 'EEXIST', 17],
  ERR_FS_CP_EINVAL: ['Invalid src or dest', 'EINVAL', 22],
  ERR_FS_CP_FIFO_PIPE: ['Cannot copy a FIFO pipe', 'EINVAL', 22],
  ERR_FS_CP_NON_DIR_TO_DIR: ['Cannot overwrite directory with non-directory', 'ENOTDIR', 20],
  ERR_FS_CP_SOCKET: ['Cannot copy a socket file', 'EINVAL', 22],
  ERR_FS_CP_SYMLINK_TO_SUBDIRECTORY: [
    'Cannot overwrite symlink in subdirectory of self',
    'EINVAL',
    22,
  ],
  ERR_FS_EISDIR: ['Path is a directory', 'EISDIR', 21],
};

function toCopyMode(value: unknown): number {
  const mode = value ?? 0;
  checkInteger(mode, 'mode', 0, 7);
  return mode;
}

class Copy {
  readonly #from: Path;
  readonly #to: Path;
  readonly #settings;
  /** Paths, relative to the source, that the filter has yet to see. The next is last. */
  readonly unasked: string[] = [];

  constructor(from: unknown, to: unknown, options: unknown = {}) {
    checkObject(options, 'options');
    const given = {
      ...SWITCHES,
      mode: 0,
      filter: undefined as AnyFunction | undefined,
      ...options,
    };
    for (const name of Object.keys(SWITCHES))
      checkBoolean(Reflect.get(given, name), `options.${name}`);
    this.#settings = { ...given, mode: toCopyMode(given.mode), skipped: [] as string[] };
    if (given.dereference && given.verbatimSymlinks) {
      throw typeError(
        'ERR_INCOMPATIBLE_OPTION_PAIR',
        'Option "dereference" cannot be used in combination with option "verbatimSymlinks"',
      );
    }
    if (given.filter !== undefined) {
      checkFunction(given.filter, 'options.filter');
      this.unasked.push('');
    }
    this.#from = toPath(from, 'src');
    this.#to = toPath(to, 'dest');
  }

  #below(root: Path, relative: string): string {
    return relative === '' ? pathText(root) : join(pathText(root), relative);
  }

  ask(relative: string): unknown {
    const { filter } = this.#settings;
    return filter?.(this.#below(this.#from, relative), this.#below(this.#to, relative));
  }

  /** The calls that act on the filter's answer. Each is sent its result. */
  *follow(relative: string, isWanted: unknown) {
    if (!isWanted) return void this.#settings.skipped.push(relative);
    const path = this.#below(this.#from, relative);
    const about: { isDirectory(): boolean } = yield (this.#settings.dereference ? stat : lstat)(
      path,
    );
    if (!this.#settings.recursive || !about.isDirectory()) return;
    const names: string[] = yield readdir(path, undefined);
    for (const name of names.reverse())
      this.unasked.push(relative === '' ? name : `${relative}/${name}`);
  }

  job(isStrict: boolean) {
    return call('copyTree', [this.#from, this.#to, { ...this.#settings, isStrict }]);
  }
}

export function cpSync(from: unknown, to: unknown, options: unknown): void {
  const copy = new Copy(from, to, options);
  for (let next = copy.unasked.pop(); next !== undefined; next = copy.unasked.pop()) {
    const answer = copy.ask(next);
    if (answer instanceof Promise) throw invalidReturnValue('boolean', 'filter', answer);
    const steps = copy.follow(next, answer);
    for (let step = steps.next(); !step.done; )
      step = steps.next(runSync<unknown>(step.value) as never);
  }
  runSync(copy.job(false));
}

async function perform(copy: Copy): Promise<void> {
  for (let next = copy.unasked.pop(); next !== undefined; next = copy.unasked.pop()) {
    const steps = copy.follow(next, await copy.ask(next));
    for (let step = steps.next(); !step.done; ) {
      const job = step.value;
      step = steps.next((await runAsync<unknown>(() => job)) as never);
    }
  }
  await runAsync(() => copy.job(true)).catch((error: NativeError) => {
    const { code: name = '', message, path } = error;
    if (!Object.hasOwn(REFUSALS, name)) throw error;
    const [summary, code, errno] = REFUSALS[name];
    const reason =
      name === 'ERR_FS_EISDIR'
        ? `${path} is a directory (not copied)`
        : message[0].toLowerCase() +
          message.slice(1).replace(/(?<=^rc and dest cannot be the same).*/s, '');
    throw wrappedSystemError(name, summary, { message: reason, path, syscall: 'cp', errno, code });
  });
}

/** Throws at once for a wrong argument. */
export const startCopy = (from: unknown, to: unknown, options: unknown): Promise<void> =>
  perform(new Copy(from, to, options));

export function cp(from: unknown, to: unknown, options: unknown, callback: unknown): void {
  const done = typeof options === 'function' ? options : callback;
  checkFunction(done, 'cb');
  startCopy(from, to, done === options ? undefined : options).then(
    () => nextTick(done, null),
    (error) => nextTick(done, error),
  );
}
