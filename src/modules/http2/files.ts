// Responses whose body is read from a file.
import { Buffer } from '#buffer/index';
import { FileHandle } from '#fs/file_handle';
import fs from '#fs/index';
import { invalidArgType, invalidArgValue } from '#internal/errors';
import { ignore } from '#stream/state';
import { http2Error, INTERNAL_ERROR } from './errors';
import { AFTER_BODY, type Exchange, kExchange, OUTPUT_SETTLED, WITH_TRAILERS } from './exchange';
import { asObject, completeResponse, copyFields, type Headers, isBodiless } from './headers';
import { copyOptional } from './options';
import { type RespondOptions, sendResponse, unanswered } from './server_stream';
import type { Http2Stream } from './stream';

interface FileOptions extends RespondOptions {
  offset?: number;
  length?: number;
  statCheck?: AnyFunction;
  onError?: AnyFunction;
}

interface Stats {
  size: number;
  isFile(): boolean;
  isDirectory(): boolean;
}

/** What to send. A negative offset reads from where the file is, and a negative length to its end. */
interface Source {
  fd: number;
  offset: number;
  length: number;
  /** Called once, when nothing more will be read. */
  release(): void;
}

const CHUNK_SIZE = 128 * 1024;
const files = fs as unknown as Record<'open' | 'fstat' | 'read' | 'close', AnyFunction>;

function readOptions(given: unknown): FileOptions {
  const options = copyOptional<FileOptions>(given, 'options');
  for (const [name, type] of Object.entries({
    offset: 'number',
    length: 'number',
    statCheck: 'function',
  })) {
    const value = options[name as keyof FileOptions];
    if (value !== undefined && typeof value !== type)
      throw invalidArgValue(`options.${name}`, value);
  }
  return options;
}

function readHeaders(stream: Http2Stream, given: unknown, options: FileOptions): Headers {
  const headers = asObject(copyFields(given));
  const status = completeResponse(headers, options.sendDate);
  if (isBodiless(status) || stream.headRequest) throw http2Error('PAYLOAD_FORBIDDEN', status);
  return headers;
}

/** One chunk is read while the one before it is being sent. */
function pump(exchange: Exchange, source: Source): void {
  const { stream, connection, id } = exchange;
  let { offset } = source;
  let left = source.length < 0 ? Number.POSITIVE_INFINITY : source.length;
  const finish = (error?: unknown) => {
    source.release();
    if (error) exchange.close(INTERNAL_ERROR);
    else if (!stream.closed) connection.handle?.end(id);
  };
  const send = (chunk: Uint8Array) => {
    if (stream.closed) return finish();
    exchange.transmit(chunk, false, ignore);
    left -= chunk.length;
    if (offset >= 0) offset += chunk.length;
    readNext();
  };
  const readNext = (): unknown => {
    if (left < 1) return finish();
    const chunk = Buffer.allocUnsafeSlow(Math.floor(Math.min(left, CHUNK_SIZE)));
    return files.read(source.fd, chunk, 0, chunk.length, offset, (error: unknown, size: number) => {
      if (error || size === 0) finish(error);
      else if (exchange.onWritten) exchange.onWritten = () => send(chunk.subarray(0, size));
      else send(chunk.subarray(0, size));
    });
  };
  try {
    readNext();
  } catch (error) {
    finish(error);
  }
}

function begin(stream: Http2Stream, headers: Headers, options: FileOptions, source: Source): void {
  const exchange = stream[kExchange];
  const ending = options.waitForTrailers ? WITH_TRAILERS : AFTER_BODY;
  try {
    sendResponse(exchange, headers, ending);
  } catch (error) {
    source.release();
    stream.destroy(error);
    return;
  }
  exchange.flags |= OUTPUT_SETTLED;
  stream.end();
  pump(exchange, source);
}

/** The script's `statCheck` may call it off, or give a response of its own. */
function isWanted(stream: Http2Stream, options: FileOptions, stats: Stats, headers: Headers) {
  const { statCheck, offset = 0, length = -1 } = options;
  if (stream.closed) return false;
  if (statCheck?.call(stream, stats, headers, { offset, length }) === false) return false;
  return !stream.headersSent && !stream.closed;
}

const wholeOr = (value: number | undefined, fallback: number): number =>
  value !== undefined && value >= 0 ? Math.min(Math.floor(value), 2 ** 53 - 1) : fallback;

export function respondWithFD(stream: Http2Stream, file: unknown, given: unknown, last: unknown) {
  unanswered(stream);
  const options = readOptions(last);
  const fd = file instanceof FileHandle ? file.fd : file;
  if (typeof fd !== 'number') throw invalidArgType('fd', ['number', 'FileHandle'], fd);
  const headers = readHeaders(stream, given, options);
  const offset = wholeOr(options.offset, options.offset === undefined ? 0 : -1);
  const source = { fd, offset, length: wholeOr(options.length, -1), release: ignore };
  if (options.statCheck === undefined) {
    begin(stream, headers, options, source);
    return;
  }
  files.fstat(fd, (error: Error | null, stats: Stats) => {
    if (error) stream.destroy(error);
    else if (isWanted(stream, options, stats, headers)) begin(stream, headers, options, source);
  });
}

function sendOpenFile(
  stream: Http2Stream,
  headers: Headers,
  options: FileOptions,
  stats: Stats,
  source: Source,
): void {
  let isSent = false;
  try {
    isSent = isWanted(stream, options, stats, headers);
  } finally {
    if (!isSent) source.release();
  }
  if (!isSent) return;
  if (stats.isFile()) {
    source.offset = wholeOr(options.offset, 0);
    const rest = Math.max(stats.size - source.offset, 0);
    source.length = Math.min(rest, wholeOr(options.length, rest));
    for (const name in headers) if (name.toLowerCase() === 'content-length') delete headers[name];
    headers['content-length'] = source.length;
  }
  begin(stream, headers, options, source);
}

export function respondWithFile(stream: Http2Stream, path: unknown, given: unknown, last: unknown) {
  unanswered(stream);
  const options = readOptions(last);
  const headers = readHeaders(stream, given, options);
  const fail = (error: Error) => (options.onError ? options.onError(error) : stream.destroy(error));
  files.open(path, 'r', (openError: Error | null, fd: number) => {
    if (openError) return fail(openError);
    const release = () => files.close(fd, ignore);
    files.fstat(fd, (statError: Error | null, stats: Stats) => {
      const seeks = Boolean(options.offset) || wholeOr(options.length, -1) >= 0;
      let error = statError;
      if (!error && stats.isDirectory()) error = http2Error('SEND_FILE');
      if (!error && seeks && !stats.isFile()) error = http2Error('SEND_FILE_NOSEEK');
      if (error) {
        release();
        fail(error);
      } else sendOpenFile(stream, headers, options, stats, { fd, offset: -1, length: -1, release });
    });
  });
}
