// A script's options, checked and turned into what a codec needs (codec.h).
import { isAnyArrayBuffer } from '#binding/types';
import type { convertSync } from '#binding/zlib';
import * as constants from '#binding/zlib_constants';
import buffer from '#buffer/index';
import { checkBoolean, checkInteger, checkNumber } from '#internal/arguments';
import { invalidArgType, outOfRange, rangeError, typeError } from '#internal/errors';

export type Options = Record<string, unknown> | null | undefined;

const { kMaxLength } = buffer;

interface Family {
  finish: number;
  /** What `flush()` does unless told. */
  fullFlush: number;
  lastFlush: number;
}

const ZLIB: Family = {
  finish: constants.Z_FINISH,
  fullFlush: constants.Z_FULL_FLUSH,
  lastFlush: constants.Z_BLOCK,
};
const BROTLI: Family = {
  finish: constants.BROTLI_OPERATION_FINISH,
  fullFlush: constants.BROTLI_OPERATION_FLUSH,
  lastFlush: constants.BROTLI_OPERATION_EMIT_METADATA,
};
const ZSTD: Family = {
  finish: constants.ZSTD_e_end,
  fullFlush: constants.ZSTD_e_flush,
  lastFlush: constants.ZSTD_e_end,
};

export const isZlib = (mode: number): boolean => mode <= constants.UNZIP;

/** Undefined and NaN mean `usual`. */
export function inRange<Usual>(
  value: unknown,
  name: string,
  least: number,
  most: number,
  usual: Usual,
): number | Usual {
  if (value === undefined || Number.isNaN(value)) return usual;
  checkNumber(value, name);
  if (!Number.isFinite(value)) throw outOfRange(name, 'a finite number', value);
  if (value >= least && value <= most) return Math.trunc(value);
  throw outOfRange(name, most === Infinity ? `>= ${least}` : `>= ${least} and <= ${most}`, value);
}

export const toLevel = <Usual>(value: unknown, name: string, usual: Usual) =>
  inRange(value, name, constants.Z_MIN_LEVEL, constants.Z_MAX_LEVEL, usual);
export const toStrategy = <Usual>(value: unknown, name: string, usual: Usual) =>
  inRange(value, name, constants.Z_DEFAULT_STRATEGY, constants.Z_FIXED, usual);

function zlibParameters(mode: number, options: Options): number[] {
  const readsHeader =
    mode === constants.INFLATE || mode === constants.GUNZIP || mode === constants.UNZIP;
  const leastBits = constants.Z_MIN_WINDOWBITS + Number(mode === constants.GZIP);
  const given = options?.windowBits;
  return [
    // Zero takes the size from the header.
    readsHeader && (given === 0 || (given == null && options))
      ? 0
      : inRange(
          given,
          'options.windowBits',
          leastBits,
          constants.Z_MAX_WINDOWBITS,
          constants.Z_DEFAULT_WINDOWBITS,
        ),
    toLevel(options?.level, 'options.level', constants.Z_DEFAULT_COMPRESSION),
    inRange(
      options?.memLevel,
      'options.memLevel',
      constants.Z_MIN_MEMLEVEL,
      constants.Z_MAX_MEMLEVEL,
      constants.Z_DEFAULT_MEMLEVEL,
    ),
    toStrategy(options?.strategy, 'options.strategy', constants.Z_DEFAULT_STRATEGY),
  ];
}

function keyedParameters(mode: number, params: unknown): number[] {
  const isBrotli = mode <= constants.BROTLI_ENCODE;
  const lastZstdKey =
    mode === constants.ZSTD_COMPRESS ? constants.ZSTD_c_overlapLog : constants.ZSTD_d_windowLogMax;
  const seen = new Set<number>();
  return Object.entries(params ?? {}).flatMap(([name, value]) => {
    const key = +name;
    if (
      !(
        Number.isInteger(key) &&
        key >= 0 &&
        key <= (isBrotli ? constants.BROTLI_PARAM_NDIRECT : lastZstdKey)
      ) ||
      seen.has(key)
    ) {
      throw isBrotli
        ? rangeError('ERR_BROTLI_INVALID_PARAM', `${name} is not a valid Brotli parameter`)
        : rangeError('ERR_ZSTD_INVALID_PARAM', `${name} is not a valid zstd parameter`);
    }
    seen.add(key);
    if (typeof value !== 'number' && typeof value !== 'boolean')
      throw invalidArgType('options.params[key]', 'number', value);
    return [key, +value | 0];
  });
}

export const isBinary = (value: unknown): value is ArrayBufferView =>
  ArrayBuffer.isView(value) || isAnyArrayBuffer(value);

export function planFor(mode: number, options: Options) {
  const family = isZlib(mode) ? ZLIB : mode <= constants.BROTLI_ENCODE ? BROTLI : ZSTD;
  const { dictionary, rejectGarbageAfterEnd = false } = options ?? {};
  const pledgedSrcSize = family === ZSTD ? options?.pledgedSrcSize : undefined;
  if (dictionary !== undefined && !isBinary(dictionary)) {
    throw invalidArgType(
      'options.dictionary',
      ['Buffer', 'TypedArray', 'DataView', 'ArrayBuffer'],
      dictionary,
    );
  }
  if (pledgedSrcSize !== undefined) checkInteger(pledgedSrcSize, 'options.pledgedSrcSize', 0);
  checkBoolean(rejectGarbageAfterEnd, 'options.rejectGarbageAfterEnd');
  return {
    family,
    settings: {
      mode,
      parameters: isZlib(mode)
        ? zlibParameters(mode, options)
        : keyedParameters(mode, options?.params),
      dictionary: dictionary ?? '',
      pledgedSize: pledgedSrcSize,
      stopsAtFirstEnd: rejectGarbageAfterEnd,
    },
    chunkSize: inRange(
      options?.chunkSize,
      'options.chunkSize',
      constants.Z_MIN_CHUNK,
      Infinity,
      constants.Z_DEFAULT_CHUNK,
    ),
    flush: inRange(options?.flush, 'options.flush', 0, family.lastFlush, 0),
    finishFlush: inRange(
      options?.finishFlush,
      'options.finishFlush',
      0,
      family.lastFlush,
      family.finish,
    ),
    maxOutputLength: inRange(
      options?.maxOutputLength,
      'options.maxOutputLength',
      1,
      kMaxLength,
      kMaxLength,
    ),
  };
}

export type Plan = ReturnType<typeof planFor>;

export const trailingJunk = (): Error =>
  typeError(
    'ERR_TRAILING_JUNK_AFTER_STREAM_END',
    'Trailing junk found after the end of the compressed stream',
  );

export type Output = ReturnType<typeof convertSync>;

/** Checks the result of converting all of an input of `size` bytes. */
export function checkComplete(plan: Plan, [made, consumed, , failure]: Output, size: number): void {
  if (failure) throw failure;
  if (made.length > plan.maxOutputLength) {
    throw rangeError(
      'ERR_BUFFER_TOO_LARGE',
      `Cannot create a Buffer larger than ${plan.maxOutputLength} bytes`,
    );
  }
  if (plan.settings.stopsAtFirstEnd && consumed < size) throw trailingJunk();
}
