// The operations that move contents, each described once (see call.ts).
import { knownEncodingId } from '#buffer/encodings';
import { Buffer } from '#buffer/index';
import { asBuffer } from '#buffer/raw';
import {
  checkBoolean,
  checkInt32,
  checkInteger,
  checkObject,
  checkView,
} from '#internal/arguments';
import { invalidArgType, invalidArgValue, outOfRange } from '#internal/errors';
import { type Options, toFd, toFlags, toMode, toOptions, toPathOrFd } from './arguments';
import { type Call, call, known } from './call';

const CURRENT = -1;
const WHOLE = Number.MAX_SAFE_INTEGER;
/** The largest double that fits a file offset. */
const FARTHEST = 2 ** 63 - 1024;

interface Range {
  offset?: unknown;
  length?: unknown;
  position?: unknown;
}

function readPosition(position: unknown, length: number): number {
  if (position == null) return CURRENT;
  if (typeof position === 'number') {
    checkInteger(position, 'position', -1);
    return position;
  }
  if (typeof position !== 'bigint')
    throw invalidArgType('position', ['bigint', 'integer'], position);
  const most = 2n ** 63n - 1n - BigInt(length);
  if (position < -1n || position > most)
    throw outOfRange('position', `>= -1 && <= ${most}`, position);
  return Math.min(Number(position), FARTHEST - Math.ceil(length / 1024) * 1024);
}

const loosePosition = (position: unknown): number =>
  Number.isSafeInteger(position) || typeof position === 'bigint'
    ? Math.min(Number(position), FARTHEST)
    : CURRENT;

function checkLength(length: number, room: number): void {
  if (length > room) throw outOfRange('length', `<= ${room}`, length);
  if (length < 0) throw outOfRange('length', '>= 0', length);
}

export function read(
  fd: unknown,
  buffer: unknown,
  offset: unknown,
  length: unknown,
  position: unknown,
): Call<number> {
  checkView(buffer, 'buffer');
  const start = offset ?? 0;
  checkInteger(start, 'offset', 0);
  const count = (length as number) | 0;
  const from = readPosition(position, count);
  const number = toFd(fd);
  if (count === 0) return known(0);
  if (buffer.byteLength === 0)
    throw invalidArgValue('buffer', buffer, 'is empty and cannot be written');
  checkLength(count, buffer.byteLength - start);
  if (!(buffer.buffer as ArrayBuffer).resizable)
    return call('read', [number, buffer, start, count, from]);
  // It could shrink under the thread that fills it.
  const spare = Buffer.allocUnsafeSlow(count);
  return call('read', [number, spare, 0, count, from], (got) =>
    spare.copy(asBuffer(buffer), start, 0, got),
  );
}

export function readByOptions(fd: unknown, buffer: unknown, options: unknown): Call<number> {
  checkView(buffer, 'buffer');
  if (options != null) checkObject(options, 'options');
  const { offset = 0, length, position }: Range = options ?? {};
  return read(fd, buffer, offset, length ?? buffer.byteLength - (offset as number), position);
}

/** The buffer of a read that was given only options, or nothing. */
export function bufferOfOptions(options: unknown): unknown {
  if (options != null) checkObject(options, 'options');
  const { buffer = Buffer.alloc(16384) }: Options = (options ?? {}) as Options;
  return buffer;
}

/** C++ takes a string as UTF-8. */
function toData(data: unknown, encoding: unknown, name: string): string | ArrayBufferView {
  if (ArrayBuffer.isView(data)) return data;
  if (typeof data !== 'string')
    throw invalidArgType(name, ['string', 'Buffer', 'TypedArray', 'DataView'], data);
  return !encoding || encoding === 'utf8' ? data : Buffer.from(data, encoding);
}

const PIECE = 512 * 1024;

/** The data in writes that are short enough for an abort to be seen between them. */
export function piecesOf(data: unknown, encoding: unknown): Uint8Array[] {
  const given = toData(data, encoding, 'data');
  const bytes = typeof given === 'string' ? Buffer.from(given) : asBuffer(given);
  return Array.from({ length: Math.ceil(bytes.length / PIECE) }, (_, index) =>
    bytes.subarray(index * PIECE, (index + 1) * PIECE),
  );
}

/** For a string, the third and fourth arguments are the position and the encoding. */
export function write(
  fd: unknown,
  data: unknown,
  third: unknown,
  fourth: unknown,
  fifth: unknown,
): Call<number> {
  const number = toFd(fd);
  if (!ArrayBuffer.isView(data)) {
    if (typeof data === 'string' && fourth === 'hex' && data.length % 2 === 1) {
      throw invalidArgValue('encoding', fourth, `is invalid for data of length ${data.length}`);
    }
    const encoding = Buffer.isEncoding(fourth) ? fourth : undefined;
    return call('write', [
      number,
      toData(data, encoding, 'buffer'),
      0,
      WHOLE,
      loosePosition(third),
    ]);
  }
  const range: Range =
    typeof third === 'object' ? (third ?? {}) : { offset: third, length: fourth, position: fifth };
  const offset = range.offset ?? 0;
  checkInteger(offset, 'offset', 0);
  if (offset > data.byteLength) throw outOfRange('offset', `<= ${data.byteLength}`, offset);
  const length = typeof range.length === 'number' ? range.length : data.byteLength - offset;
  checkLength(length, data.byteLength - offset);
  checkInt32(length, 'length', 0);
  return call('write', [number, data, offset, length, loosePosition(range.position)]);
}

function checkViews(buffers: unknown): asserts buffers is ArrayBufferView[] {
  if (!Array.isArray(buffers) || !buffers.every(ArrayBuffer.isView)) {
    throw invalidArgType('buffers', 'ArrayBufferView[]', buffers);
  }
}

export function readv(fd: unknown, buffers: unknown, position: unknown): Call<number> {
  const number = toFd(fd);
  checkViews(buffers);
  return call('readVector', [number, buffers, loosePosition(position)]);
}

export function writev(fd: unknown, buffers: unknown, position: unknown): Call<number> {
  const number = toFd(fd);
  checkViews(buffers);
  return buffers.length === 0
    ? known(0)
    : call('writeVector', [number, buffers, loosePosition(position)]);
}

function deliverInto(given: unknown, contents: Buffer): Buffer {
  const isMade = typeof given === 'function';
  const name = isMade ? 'options.buffer()' : 'options.buffer';
  const room: unknown = isMade ? given(contents.length) : given;
  checkView(room, name);
  if (room.byteLength < contents.length) {
    throw invalidArgValue(
      `${name}.byteLength`,
      room.byteLength,
      `is smaller than the file size of ${contents.length} bytes`,
    );
  }
  return asBuffer(room).subarray(0, contents.copy(asBuffer(room)));
}

export function readFile(file: unknown, options: unknown): Call<string | Buffer> {
  const { encoding, flag, signal, buffer } = toOptions(options);
  const id = encoding ? knownEncodingId(encoding) : undefined;
  const source = toPathOrFd(file);
  if (buffer === undefined)
    return call('readAll', [source, toFlags(flag, 'options.flag'), id], undefined, signal);
  if (typeof buffer !== 'function' && !ArrayBuffer.isView(buffer)) {
    throw invalidArgType(
      'options.buffer',
      ['function', 'Buffer', 'TypedArray', 'DataView'],
      buffer,
    );
  }
  const finish = (contents: string | Buffer) => {
    const filled = deliverInto(buffer, contents as Buffer);
    return encoding ? filled.toString(encoding) : filled;
  };
  return call('readAll', [source, toFlags(flag, 'options.flag'), undefined], finish, signal);
}

export function writeOptions(options: unknown, usualFlag: string) {
  const { encoding, flag, mode, signal, flush: flushOption } = toOptions(options);
  const flush = flushOption ?? false;
  checkBoolean(flush, 'options.flush');
  return { encoding, signal, flush, flag: flag || usualFlag, mode };
}

export function writeWhole(
  file: unknown,
  data: unknown,
  options: ReturnType<typeof writeOptions>,
): Call<void> {
  const { encoding, flag, mode, flush, signal } = options;
  const bytes = toData(data, encoding, 'data');
  return call(
    'writeAll',
    [toPathOrFd(file), bytes, toFlags(flag, 'options.flag'), toMode(mode, 0o666), flush],
    undefined,
    signal,
  );
}
