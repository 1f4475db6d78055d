import { newEventTable } from '#events/emitter';
import { linkHeader } from '#http/early_hints';
import { checkFunction, checkObject, checkString } from '#internal/arguments';
import { invalidArgValue } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { writeAfterEnd } from '#stream/errors';
import { Stream } from '#stream/legacy';
import type { Done } from '#stream/state';
import { companionsOf, kOnClose } from './companions';
import { http2Error } from './errors';
import { kExchange } from './exchange';
import { asObject, type Headers } from './headers';
import type { Http2ServerRequest } from './request';
import { appendField, checkValue, keyOf, setField, warnOfStatusMessage } from './response_fields';
import type { ServerHttp2Stream } from './server_stream';
import { streamSocketView } from './socket_views';

const kState: unique symbol = Symbol('kState');

class ResponseState {
  declare stream: ServerHttp2Stream;
  headers = newEventTable() as Headers;
  trailers: Headers | undefined = undefined;
  statusCode = 200;
  sendDate = true;
  isEnded = false;
  isClosed = false;
  isDestroyed = false;
  hearsDrain = false;

  constructor(stream: ServerHttp2Stream) {
    this.stream = stream;
  }
}

function unsentHeaders(response: Http2ServerResponse, name: unknown): Headers {
  checkString(name, 'name');
  if (response.headersSent) throw http2Error('HEADERS_SENT');
  return response[kState].headers;
}

/** A list may be of pairs, or of names and values in turn. It replaces what it names. */
function mergeList(headers: Headers, list: unknown[]): void {
  const flat = Array.isArray(list[0])
    ? list.flatMap((pair) => (pair as unknown[]).slice(0, 2))
    : list;
  if (flat.length % 2 !== 0) throw invalidArgValue('headers', list);
  for (let at = 0; at < flat.length; at += 2) delete headers[keyOf(flat[at])];
  for (let at = 0; at < flat.length; at += 2) appendField(headers, flat[at], flat[at + 1]);
}

/** The stream is asked to wait for trailers only once there is one. */
function trailersOf(state: ResponseState): Headers {
  if (state.trailers) return state.trailers;
  const { stream } = state;
  const { connection, id } = stream[kExchange];
  state.trailers = { __proto__: null };
  connection.handle?.expectTrailers(id);
  stream.once('wantTrailers', () => stream.sendTrailers(state.trailers));
  return state.trailers;
}

function forwardDrain(response: Http2ServerResponse): void {
  const state = response[kState];
  if (!state.hearsDrain) state.stream.on('drain', () => response.emit('drain'));
  state.hearsDrain = true;
}

export class Http2ServerResponse extends Stream {
  declare [kState]: ResponseState;
  declare writable: boolean;
  declare req: Http2ServerRequest | null;

  constructor(stream: ServerHttp2Stream, options?: object) {
    super(options);
    this[kState] = new ResponseState(stream);
    const companions = companionsOf(stream);
    companions.response = this;
    this.writable = true;
    this.req = companions.request ?? null;
  }

  get stream(): ServerHttp2Stream {
    forwardDrain(this); // The script may write to it directly.
    return this[kState].stream;
  }
  get socket(): object | undefined {
    return this[kState].isClosed ? undefined : streamSocketView(this[kState].stream);
  }
  get connection(): object | undefined {
    return this.socket;
  }
  get headersSent(): boolean {
    return this[kState].stream.headersSent;
  }
  get _header(): boolean {
    return this.headersSent;
  }
  get finished(): boolean {
    return this[kState].isEnded;
  }
  get writableEnded(): boolean {
    return this[kState].isEnded;
  }
  get sendDate(): boolean {
    return this[kState].sendDate;
  }
  set sendDate(sends: unknown) {
    this[kState].sendDate = Boolean(sends);
  }
  get statusCode(): number {
    return this[kState].statusCode;
  }
  set statusCode(given: number) {
    const status = given | 0;
    if (status >= 100 && status < 200) throw http2Error('INFO_STATUS_NOT_ALLOWED');
    if (status < 100 || status > 599) throw http2Error('STATUS_INVALID', status);
    this[kState].statusCode = status;
  }
  get statusMessage(): string {
    warnOfStatusMessage();
    return '';
  }
  set statusMessage(_message: unknown) {
    warnOfStatusMessage();
  }

  getHeader(name: unknown): unknown {
    return this[kState].headers[keyOf(name)];
  }
  getHeaderNames(): string[] {
    return Object.keys(this[kState].headers);
  }
  getHeaders(): Headers {
    return asObject(this[kState].headers);
  }
  hasHeader(name: unknown): boolean {
    return keyOf(name) in this[kState].headers;
  }
  setHeader(name: unknown, value: unknown): void {
    setField(unsentHeaders(this, name), name, value);
  }
  appendHeader(name: unknown, value: unknown): void {
    appendField(unsentHeaders(this, name), name, value);
  }
  removeHeader(name: unknown): void {
    const key = keyOf(name);
    delete unsentHeaders(this, name)[key];
    if (key === 'date') this[kState].sendDate = false;
  }

  setTrailer(name: unknown, value: unknown): void {
    const key = keyOf(name);
    checkValue(key, value);
    trailersOf(this[kState])[key] = value;
  }
  addTrailers(trailers: Headers): void {
    for (const name of Object.keys(trailers)) this.setTrailer(name, trailers[name]);
  }

  flushHeaders(): void {
    if (!this.headersSent) this.writeHead(this.statusCode);
  }

  writeHead(status: number, reason?: unknown, last?: unknown): this {
    const state = this[kState];
    const { stream, headers } = state;
    if (stream.destroyed || stream.closed) return this;
    if (stream.headersSent) throw http2Error('HEADERS_SENT');
    if (typeof reason === 'string') warnOfStatusMessage();
    const given = (last === undefined && typeof reason === 'object' ? reason : last) as Headers;
    if (Array.isArray(given)) mergeList(headers, given);
    else if (typeof given === 'object' && given !== null)
      for (const name of Object.keys(given)) setField(headers, name, given[name]);
    const code = status | 0 || 200;
    if (code < 200 || code > 599) throw http2Error('STATUS_INVALID', code);
    state.statusCode = code;
    headers[':status'] = state.statusCode;
    const endStream = state.isEnded && state.trailers === undefined;
    const { sendDate } = state;
    stream.respond(headers, endStream || !sendDate ? { endStream, sendDate } : undefined);
    return this;
  }

  write(chunk: unknown, encoding?: unknown, last?: unknown): boolean {
    const state = this[kState];
    const { stream } = state;
    const callback = typeof encoding === 'function' ? encoding : last;
    if (state.isEnded || state.isClosed) {
      const error = state.isEnded ? writeAfterEnd() : http2Error('INVALID_STREAM');
      if (typeof callback === 'function') nextTick(callback as Done, error);
      this.destroy(error);
      return false;
    }
    if (state.isDestroyed) return false;
    if (!stream.headersSent) this.writeHead(state.statusCode);
    if (stream.write(chunk, encoding, last)) return true;
    forwardDrain(this);
    return false;
  }

  end(first?: unknown, second?: unknown, third?: unknown): this {
    const state = this[kState];
    const { stream } = state;
    const chunk = typeof first === 'function' ? undefined : first;
    const callback = chunk !== first ? first : typeof second === 'function' ? second : third;
    if (state.isEnded || state.isClosed) {
      if (typeof callback === 'function') nextTick(callback as Done);
      return this;
    }
    if (chunk != null && !stream.headRequest)
      this.write(chunk, second === callback ? undefined : second);
    state.isEnded = true;
    if (typeof callback === 'function')
      (stream.writableEnded ? this : stream).once('finish', callback as Done);
    if (!stream.headersSent) this.writeHead(state.statusCode);
    if (stream.destroyed) this[kOnClose]();
    else stream.end();
    return this;
  }

  /** The answer to HEAD ends the stream at once, yet is not over until the script ends it. */
  [kOnClose](): void {
    const state = this[kState];
    if (state.isClosed || (state.stream.headRequest && !state.isEnded)) return;
    state.isClosed = true;
    this.emit('finish');
    this.emit('close');
  }

  destroy(error?: unknown): void {
    const state = this[kState];
    if (state.isDestroyed) return;
    state.isDestroyed = true;
    state.stream.destroy(error);
  }

  cork(): void {
    this[kState].stream.cork();
  }
  uncork(): void {
    this[kState].stream.uncork();
  }

  setTimeout(milliseconds: unknown, callback?: unknown): this {
    this[kState].stream.setTimeout(milliseconds, callback);
    return this;
  }

  createPushResponse(headers: unknown, callback: unknown): void {
    checkFunction(callback, 'callback');
    if (this[kState].isClosed) {
      nextTick(callback, http2Error('INVALID_STREAM'));
      return;
    }
    this[kState].stream.pushStream(headers, (error: Error | null, pushed: ServerHttp2Stream) => {
      if (error) callback(error);
      else callback(null, new Http2ServerResponse(pushed));
    });
  }

  writeInformation(status: unknown, headers?: object): boolean {
    if (typeof status !== 'number' || status < 100 || status > 199 || status === 101)
      throw http2Error('STATUS_INVALID', status);
    const { stream } = this[kState];
    if (stream.headersSent || stream.closed) return false;
    stream.additionalHeaders({ ...headers, ':status': status });
    return true;
  }

  writeContinue(): boolean {
    return this.writeInformation(100);
  }

  writeEarlyHints(hints: unknown): boolean {
    checkObject(hints, 'hints');
    const { link, ...others } = hints as Headers;
    for (const name of Object.keys(others)) checkValue(keyOf(name), others[name]);
    const Link = linkHeader(link);
    return Link !== '' && this.writeInformation(103, { ...others, Link });
  }
}

for (const name of [
  'writableCorked',
  'writableFinished',
  'writableHighWaterMark',
  'writableLength',
  'writableNeedDrain',
  'writableObjectMode',
] as const) {
  Object.defineProperty(Http2ServerResponse.prototype, name, {
    configurable: true,
    get(this: Http2ServerResponse) {
      return this[kState].stream[name];
    },
  });
}
