// What stat and statfs return, read from where C++ has just left it (conversions.h).
import { statusMemory } from '#binding/fs';
import * as constants from '#binding/fs_constants';
import { plainError } from '#internal/errors';

const FIELDS = 18;
const memory = statusMemory();
const numbers = new Float64Array(memory, 0, FIELDS);
const signed = new BigInt64Array(memory, FIELDS * 8);
const unsigned = new BigUint64Array(memory, FIELDS * 8);

/** Each question that Stats and Dirent answer, with the mode and the entry type that say yes. */
export const KINDS = [
  ['isDirectory', constants.S_IFDIR, constants.UV_DIRENT_DIR],
  ['isFile', constants.S_IFREG, constants.UV_DIRENT_FILE],
  ['isBlockDevice', constants.S_IFBLK, constants.UV_DIRENT_BLOCK],
  ['isCharacterDevice', constants.S_IFCHR, constants.UV_DIRENT_CHAR],
  ['isSymbolicLink', constants.S_IFLNK, constants.UV_DIRENT_LINK],
  ['isFIFO', constants.S_IFIFO, constants.UV_DIRENT_FIFO],
  ['isSocket', constants.S_IFSOCK, constants.UV_DIRENT_SOCKET],
] as const;
export type Kinds = Record<(typeof KINDS)[number][0], () => boolean>;

const COUNTS = [
  'dev',
  'mode',
  'nlink',
  'uid',
  'gid',
  'rdev',
  'blksize',
  'ino',
  'size',
  'blocks',
] as const;
const TIMES = ['atime', 'mtime', 'ctime', 'birthtime'] as const;
type Time = (typeof TIMES)[number];
type Field = (typeof COUNTS)[number] | `${Time}Ms`;

export type Stats = Kinds & Record<Field, number> & Record<Time, Date>;

// Not a class: packages call it on objects of their own.
export const Stats = function Stats(
  this: Stats,
  dev: number,
  mode: number,
  nlink: number,
  uid: number,
  gid: number,
  rdev: number,
  blksize: number,
  ino: number,
  size: number,
  blocks: number,
  atimeMs: number,
  mtimeMs: number,
  ctimeMs: number,
  birthtimeMs: number,
) {
  this.dev = dev;
  this.mode = mode;
  this.nlink = nlink;
  this.uid = uid;
  this.gid = gid;
  this.rdev = rdev;
  this.blksize = blksize;
  this.ino = ino;
  this.size = size;
  this.blocks = blocks;
  this.atimeMs = atimeMs;
  this.mtimeMs = mtimeMs;
  this.ctimeMs = ctimeMs;
  this.birthtimeMs = birthtimeMs;
} as unknown as { new (...fields: number[]): Stats; prototype: Stats };

class BigIntStats {
  constructor() {
    const nanos = TIMES.map(
      (_, index) => signed[10 + index * 2] * 1_000_000_000n + signed[11 + index * 2],
    );
    Object.assign(
      this,
      Object.fromEntries([
        ...COUNTS.map((name, index) => [name, unsigned[index]]),
        ...TIMES.map((name, index) => [`${name}Ms`, nanos[index] / 1_000_000n]),
        ...TIMES.map((name, index) => [`${name}Ns`, nanos[index]]),
      ]),
    );
  }
}

const shared = {
  _checkModeProperty(format: number): boolean {
    return (Number(Reflect.get(this, 'mode')) & constants.S_IFMT) === format;
  },
};
for (const [question, format] of KINDS) {
  Reflect.set(shared, question, function (this: typeof shared) {
    return this._checkModeProperty(format);
  });
}
for (const time of TIMES) {
  const settle = (holder: object, value: unknown) => {
    Reflect.defineProperty(holder, time, {
      value,
      writable: true,
      configurable: true,
      enumerable: true,
    });
    return value;
  };
  Object.defineProperties(shared, {
    [time]: {
      configurable: true,
      enumerable: true,
      get(this: Stats) {
        return settle(this, new Date(Math.round(Number(this[`${time}Ms`]))));
      },
      set(this: Stats, value: unknown) {
        settle(this, value);
      },
    },
    [`${time}Instant`]: {
      configurable: true,
      get(this: Stats) {
        const Instant = Reflect.get(globalThis, 'Temporal')?.Instant;
        if (!Instant)
          throw plainError('ERR_NO_TEMPORAL', 'Temporal is not supported in this environment');
        return new Instant(
          Reflect.get(this, `${time}Ns`) ?? BigInt(Math.round(this[`${time}Ms`] * 1e3)) * 1000n,
        );
      },
    },
  });
}
Object.setPrototypeOf(Stats.prototype, shared);
Object.setPrototypeOf(BigIntStats.prototype, shared);

const millis = (at: number) => numbers[at] * 1e3 + numbers[at + 1] / 1e6;

export function latestStats(bigint: unknown): Stats {
  if (bigint === true) return new BigIntStats() as Stats;
  const n = numbers;
  return new Stats(
    n[0],
    n[1],
    n[2],
    n[3],
    n[4],
    n[5],
    n[6],
    n[7],
    n[8],
    n[9],
    millis(10),
    millis(12),
    millis(14),
    millis(16),
  );
}

/** What stands for a file that does not exist. */
export function emptyStats(bigint: unknown): Stats {
  new Uint8Array(memory).fill(0);
  return latestStats(bigint);
}

class StatFs {}

export function latestStatFs(bigint: unknown): object {
  const names = ['type', 'bsize', 'frsize', 'blocks', 'bfree', 'bavail', 'files', 'ffree'];
  const source = bigint ? unsigned : numbers;
  return Object.assign(
    new StatFs(),
    Object.fromEntries(names.map((name, index) => [name, source[index]])),
  );
}
