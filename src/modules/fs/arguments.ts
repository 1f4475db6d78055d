// The kinds of argument that file operations share.
import * as constants from '#binding/fs_constants';
import { isEncoding } from '#buffer/encodings';
import { Buffer } from '#buffer/index';
import { asBuffer, isUint8Array } from '#buffer/raw';
import {
  type AbortSignalLike,
  checkAbortSignal,
  checkInt32,
  checkUint32,
} from '#internal/arguments';
import { invalidArgType, invalidArgValue } from '#internal/errors';

export type Path = string | Uint8Array;
/** A name from C++: a Buffer only when it is not UTF-8. */
export type Name = string | Buffer;

export interface Options {
  encoding?: string | null;
  signal?: AbortSignalLike;
  [name: string]: unknown;
}

export function toPath(value: unknown, name = 'path'): Path {
  let path = value;
  if (typeof path !== 'string' && !isUint8Array(path)) {
    const { isURL, fileURLToPath } = require('#url/file');
    if (!isURL(path)) throw invalidArgType(name, ['string', 'Buffer', 'URL'], path);
    path = fileURLToPath(path);
  }
  if (typeof path === 'string' ? path.includes('\0') : (path as Uint8Array).includes(0)) {
    throw invalidArgValue(name, path, 'must be a string, Uint8Array, or URL without null bytes');
  }
  return path as Path;
}

export const pathText = (path: Path): string =>
  typeof path === 'string' ? path : asBuffer(path).toString();

export function toFd(value: unknown): number {
  checkInt32(value, 'fd', 0);
  return value;
}

export const toPathOrFd = (value: unknown): Path | number =>
  typeof value === 'number' && value === (value | 0) ? toFd(value) : toPath(value);

export function toMode(value: unknown, fallback?: number, name = 'mode'): number {
  let mode = value ?? fallback;
  if (typeof mode === 'string') {
    if (!/^[0-7]+$/.test(mode))
      throw invalidArgValue(name, mode, 'must be a 32-bit unsigned integer or an octal string');
    mode = Number.parseInt(mode, 8);
  }
  checkUint32(mode, name);
  return mode;
}

/** The `mode` of access and copyFile. */
export function toThreeBits(value: unknown): number {
  if (value == null) return 0;
  if (typeof value !== 'number') {
    throw Object.assign(new TypeError('mode must be int32 or null/undefined'), {
      code: 'ERR_INVALID_ARG_TYPE',
    });
  }
  if (value > -1 && value < 8) return value | 0;
  const range = Number.isFinite(value) ? ': >= 0 && <= 7' : '';
  throw Object.assign(new RangeError(`mode is out of range${range}`), { code: 'ERR_OUT_OF_RANGE' });
}

const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND, O_EXCL, O_SYNC } = constants;
const FLAGS = new Map<unknown, number>();
for (const [spellings, flags] of [
  ['r', 0],
  ['rs sr', O_SYNC],
  ['w', O_CREAT | O_TRUNC],
  ['wx xw', O_CREAT | O_TRUNC | O_EXCL],
  ['a', O_CREAT | O_APPEND],
  ['ax xa', O_CREAT | O_APPEND | O_EXCL],
  ['as sa', O_CREAT | O_APPEND | O_SYNC],
] as const) {
  for (const spelling of spellings.split(' ')) {
    FLAGS.set(spelling, flags | (flags & O_CREAT ? O_WRONLY : O_RDONLY));
    FLAGS.set(`${spelling}+`, flags | O_RDWR);
  }
}

export function toFlags(value: unknown, name = 'flags'): number {
  if (typeof value === 'number') {
    checkInt32(value, name);
    return value;
  }
  const flags = FLAGS.get(value ?? 'r');
  if (flags === undefined) throw invalidArgValue('flags', value);
  return flags;
}

const NO_OPTIONS: Options = Object.freeze({});

/** A string stands for the encoding. */
export function toOptions(value: unknown): Options {
  if (value == null || typeof value === 'function') return NO_OPTIONS;
  if (typeof value !== 'string' && typeof value !== 'object') {
    throw invalidArgType('options', ['string', 'Object'], value);
  }
  const options = typeof value === 'string' ? { encoding: value } : (value as Options);
  const { encoding } = options;
  if (encoding && encoding !== 'buffer' && !isEncoding(encoding)) {
    throw invalidArgValue('encoding', encoding, 'is invalid encoding');
  }
  checkAbortSignal(options.signal, 'options.signal');
  return options;
}

export function encodeName(name: Name, encoding: Options['encoding']): Name {
  if (!encoding || encoding === 'utf8') return name.toString();
  const bytes = Buffer.from(name);
  return encoding === 'buffer' ? bytes : bytes.toString(encoding);
}

export function toUnixTimestamp(time: unknown, name = 'time'): number {
  if (typeof time === 'string' && !Number.isNaN(+time)) return +time;
  if (Number.isFinite(time)) return (time as number) < 0 ? Date.now() / 1000 : (time as number);
  if (Object.prototype.toString.call(time) === '[object Date]')
    return (time as Date).getTime() / 1000;
  throw invalidArgType(name, ['Date', 'Time in seconds'], time);
}
