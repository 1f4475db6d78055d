// `connect`, and the requests of the session that it makes.
import { addAbortListener } from '#events/abort_listener';
import {
  type AbortSignalLike,
  checkAbortSignal,
  checkBoolean,
  checkNumber,
} from '#internal/arguments';
import { runInFrame } from '#internal/async_frame';
import { warnOnce } from '#internal/deprecate';
import { abortedBy, invalidArgType } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { isIP } from '#net/addresses';
import { URL } from '#url/url';
import { kConnection, type SessionSocket } from './connection';
import { http2Error } from './errors';
import {
  AFTER_BODY,
  type Exchange,
  HEAD_REQUEST,
  HEADERS_SENT,
  kExchange,
  WITH_HEADERS,
  WITH_TRAILERS,
} from './exchange';
import { addTo, copyFields, draft, type Fields, fieldOf, REQUEST } from './headers';
import { clientChannels } from './observation';
import { copyOptional, readSessionOptions, type SessionOptions } from './options';
import { Http2Session } from './session';
import { ClientHttp2Stream } from './stream';

interface RequestOptions {
  endStream?: boolean;
  waitForTrailers?: boolean;
  signal?: AbortSignalLike;
  highWaterMark?: number;
  [other: string]: unknown;
}

function readRequestOptions(given: unknown): RequestOptions {
  const options = copyOptional<RequestOptions>(given, 'options');
  if (given === undefined) return options;
  if (options.weight !== undefined)
    warnOnce('DEP0194', 'Priority signaling has been deprecated as of RFC 9113.');
  if (options.parent !== undefined) checkNumber(options.parent, 'options.parent', 0);
  for (const name of ['exclusive', 'silent', 'endStream']) {
    if (options[name] !== undefined) checkBoolean(options[name], `options.${name}`);
  }
  if (options.signal) checkAbortSignal(options.signal, 'options.signal');
  return options;
}

/** Fills in the pseudo-headers that are missing, and returns the method. */
function completeRequest(fields: Fields, scheme: string, authority: string): unknown {
  const lacks = (name: string) => fieldOf(fields, name) === undefined;
  const given = Array.isArray(fields) ? fields.length : 0;
  if (lacks(':method')) addTo(fields, ':method', 'GET');
  const method = fieldOf(fields, ':method');
  if (method === 'CONNECT' && lacks(':protocol')) {
    if (lacks(':authority')) throw http2Error('CONNECT_AUTHORITY');
    if (!lacks(':scheme')) throw http2Error('CONNECT_SCHEME');
    if (!lacks(':path')) throw http2Error('CONNECT_PATH');
    return method;
  }
  if (lacks(':authority') && lacks('host')) addTo(fields, ':authority', authority);
  if (lacks(':scheme')) addTo(fields, ':scheme', scheme);
  if (lacks(':path')) addTo(fields, ':path', '/');
  if (Array.isArray(fields)) fields.unshift(...fields.splice(given));
  return method;
}

/** Its headers must have been drafted just before. */
function submit(exchange: Exchange, ending: number): void {
  const { connection, stream } = exchange;
  if (connection.handle === undefined || connection.isClosed) {
    const error = http2Error(connection.isDestroyed ? 'INVALID_SESSION' : 'GOAWAY_SESSION');
    nextTick(() => stream.destroy(error));
    return;
  }
  try {
    exchange.begin(connection.handle.request(ending));
  } catch (error) {
    stream.destroy(error);
    return;
  }
  connection.waiting.delete(exchange);
}

function announceStart(stream: ClientHttp2Stream): void {
  if (clientChannels.start.hasSubscribers && !stream.pending)
    clientChannels.start.publish({ stream, headers: stream.sentHeaders });
}

function abortWith(stream: ClientHttp2Stream, signal: AbortSignalLike): void {
  const abort = () => stream.destroy(abortedBy(signal));
  if (signal.aborted) abort();
  else {
    const listening = addAbortListener(signal, abort);
    stream.once('close', () => listening[Symbol.dispose]());
  }
}

export class ClientHttp2Session extends Http2Session {
  #scheme: string;
  #authority: string;
  /** The requests that were made before the socket connected, with how each ends. */
  #early: Array<[Exchange, number]> = [];

  constructor(options: SessionOptions, socket: SessionSocket, scheme: string, authority: string) {
    super(false, options, socket);
    this.#scheme = scheme;
    this.#authority = authority;
  }

  request(headers?: unknown, given?: unknown): ClientHttp2Stream {
    const connection = this[kConnection];
    const fields = copyFields(headers);
    const method = completeRequest(fields, this.#scheme, this.#authority);
    const options = readRequestOptions(given);
    const isEmpty = options.endStream ?? ['GET', 'HEAD', 'DELETE'].includes(method as string);
    const ending = isEmpty ? WITH_HEADERS : options.waitForTrailers ? WITH_TRAILERS : AFTER_BODY;
    const stream = new ClientHttp2Stream(connection, options.highWaterMark);
    const exchange = stream[kExchange];
    draft(fields, REQUEST, connection.isStrict);
    exchange.sentFields = fields;
    exchange.flags |= method === 'HEAD' ? HEADERS_SENT | HEAD_REQUEST : HEADERS_SENT;
    exchange.touch();
    if (this.connecting && !this.destroyed) this.#postpone(exchange, ending);
    else if (!options.signal?.aborted) submit(exchange, ending);
    if (isEmpty) exchange.endWithHeaders();
    if (options.signal) abortWith(stream, options.signal);
    if (clientChannels.created.hasSubscribers)
      clientChannels.created.publish({ stream, headers: stream.sentHeaders });
    announceStart(stream);
    return stream;
  }

  #postpone(exchange: Exchange, ending: number): void {
    this[kConnection].waiting.add(exchange);
    exchange.stream.cork();
    if (this.#early.push([exchange, ending]) === 1) this.once('connect', () => this.#submitEarly());
  }

  #submitEarly(): void {
    for (const [exchange, ending] of this.#early.splice(0)) {
      const { stream, connection } = exchange;
      if (stream.destroyed) continue;
      draft(exchange.sentFields as Fields, REQUEST, connection.isStrict);
      submit(exchange, ending);
      if (stream.pending) continue;
      announceStart(stream);
      stream.uncork();
      runInFrame(exchange.frame, stream.emit, stream, ['ready']);
    }
  }
}

interface Authority {
  protocol?: string;
  hostname?: string;
  host?: string;
  port?: string | number;
}

function openSocket(protocol: string, host: string, port: string, options: SessionOptions) {
  if (protocol === 'http:')
    return require('#net/index').default.connect({ port, host, ...options });
  if (protocol !== 'https:') throw http2Error('UNSUPPORTED_PROTOCOL', protocol);
  const secure: SessionOptions = { ...options };
  if (!secure.ALPNCallback) secure.ALPNProtocols = options.allowHTTP1 ? ['h2', 'http/1.1'] : ['h2'];
  if (!isIP(host)) secure.servername ??= host;
  return require('#tls/index').default.connect(port, host, secure);
}

export function connect(target: unknown, given?: unknown, last?: unknown): ClientHttp2Session {
  const listener = typeof given === 'function' ? given : last;
  const options = readSessionOptions(typeof given === 'function' ? undefined : given);
  if (options.maxOriginSetSize != null)
    checkNumber(options.maxOriginSetSize, 'options.maxOriginSetSize', 0);
  const url = (typeof target === 'string' ? new URL(target) : target) as Authority;
  if (typeof url !== 'object' || url === null || Array.isArray(url))
    throw invalidArgType('authority', ['string', 'URL', 'Object'], url);
  const protocol = url.protocol || (options.protocol as string) || 'https:';
  const port = `${url.port || (protocol === 'http:' ? 80 : 443)}`;
  const host = url.hostname?.replace(/^\[(.*)\]$/, '$1') || url.host || 'localhost';
  const socket =
    typeof options.createConnection === 'function'
      ? options.createConnection(url, options)
      : openSocket(protocol, host, port, options);
  const name = `${options.servername || host}`;
  const authority = `${isIP(name) === 6 ? `[${name}]` : name}:${port}`;
  const session = new ClientHttp2Session(options, socket, protocol.slice(0, -1), authority);
  if (typeof listener === 'function') session.once('connect', listener as AnyFunction);
  return session;
}

Object.defineProperty(connect, Symbol.for('nodejs.util.promisify.custom'), {
  value: (target: unknown, options?: unknown) =>
    new Promise((resolve, reject) => {
      const session = connect(target, options, () => resolve(session.off('error', reject)));
      session.once('error', reject);
    }),
});
