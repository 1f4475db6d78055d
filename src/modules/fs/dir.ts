// opendir.
import { checkFunction, checkUint32 } from '#internal/arguments';
import { invalidThis, missingArgs, plainError } from '#internal/errors';
import { join } from '#path/index';
import { type Options, type Path, pathText, toOptions, toPath } from './arguments';
import { type Call, call, runAsync, runSync } from './call';
import { type Dirent, direntsOf } from './dirent';
import { leaks } from './leaks';
import { close } from './operations';

const closed = () => plainError('ERR_DIR_CLOSED', 'Directory handle was closed');
const reportLeak = () => process.emitWarning('Closing directory handle on garbage collection');

function settle<Result>(outcome: Promise<Result>, callback: unknown): Promise<Result> | undefined {
  if (callback === undefined) return outcome;
  const notify = callback as AnyFunction;
  outcome.then(
    (result) => process.nextTick(notify, null, ...(result === undefined ? [] : [result])),
    (error) => process.nextTick(notify, error),
  );
  return undefined;
}

export class Dir {
  readonly #fd: number;
  readonly #path: Path;
  readonly #options: Options;
  #isClosed = false;
  #isRootRead = false;
  /** In reverse order. */
  #entries: Dirent[] = [];
  readonly #subfolders: string[] = [];
  #last: Promise<unknown> = Promise.resolve();
  #pending = 0;

  constructor(fd: number, path: Path, options: Options) {
    if (fd == null) throw missingArgs('handle');
    this.#fd = fd;
    this.#path = path;
    this.#options = options;
    leaks.register(this, { fd, report: reportLeak }, this);
  }

  get path(): Path {
    if (!(#path in this)) throw invalidThis('Dir');
    return this.#path;
  }

  /** What would refill the entries, or undefined if there is no need or nothing left. */
  #refill(): Call<void> | undefined {
    if (this.#isClosed) throw closed();
    if (this.#entries.length > 0) return undefined;
    const { encoding } = this.#options;
    if (!this.#isRootRead) {
      return call('readDirectory', [this.#fd], (listing) => {
        this.#entries = direntsOf(listing, this.#path, encoding).reverse();
        this.#isRootRead = this.#entries.length === 0;
      });
    }
    const folder = this.#subfolders.pop();
    if (folder === undefined) return undefined;
    return call('listTree', [folder, false], ([listing]) => {
      this.#entries = direntsOf(listing, folder, encoding).reverse();
    });
  }

  #take(): Dirent | null {
    const entry = this.#entries.pop() ?? null;
    if (this.#options.recursive && entry?.isDirectory()) {
      this.#subfolders.push(join(pathText(entry.parentPath), entry.name.toString()));
    }
    return entry;
  }

  #closing(): Call<void> {
    if (this.#isClosed) throw closed();
    this.#isClosed = true;
    leaks.unregister(this);
    return close(this.#fd);
  }

  #enqueue<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#pending++;
    const outcome = this.#last.then(work).finally(() => this.#pending--);
    this.#last = outcome.catch(() => {});
    return outcome;
  }

  #checkIdle(): void {
    if (this.#isClosed) throw closed();
    if (this.#pending === 0) return;
    throw plainError(
      'ERR_DIR_CONCURRENT_OPERATION',
      'Cannot do synchronous work on directory handle with concurrent asynchronous operations',
    );
  }

  read(callback?: unknown) {
    if (callback !== undefined) {
      if (this.#isClosed) throw closed();
      checkFunction(callback, 'callback');
    }
    const next = async () => {
      for (let job = this.#refill(); job; job = this.#refill()) await runAsync(() => job);
      return this.#take();
    };
    return settle(this.#enqueue(next), callback);
  }

  readSync(): Dirent | null {
    this.#checkIdle();
    for (let job = this.#refill(); job; job = this.#refill()) runSync(job);
    return this.#take();
  }

  close(callback?: unknown) {
    if (callback !== undefined) checkFunction(callback, 'callback');
    const work = () => runAsync(() => this.#closing());
    return settle(this.#pending === 0 ? work() : this.#enqueue(work), callback);
  }

  closeSync(): void {
    this.#checkIdle();
    runSync(this.#closing());
  }

  async *entries(): AsyncGenerator<Dirent> {
    try {
      for (let entry = await this.read(); entry; entry = await this.read()) yield entry;
    } finally {
      await this.close();
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    return this.entries();
  }

  [Symbol.dispose](): void {
    if (!this.#isClosed) this.closeSync();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#isClosed) await this.close();
  }
}

export function opendir(path: unknown, given: unknown): Call<Dir> {
  const place = toPath(path);
  const options = toOptions(given);
  if (options.bufferSize !== undefined) checkUint32(options.bufferSize, 'options.bufferSize', 1);
  return call('openDirectory', [place], (fd) => new Dir(fd, place, { ...options }));
}
