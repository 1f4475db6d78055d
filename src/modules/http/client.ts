// ClientRequest. client_exchange.ts follows it once it has a socket.
import { Buffer } from '#buffer/index';
import { channel } from '#diagnostics_channel/index';
import { EventEmitter } from '#events/emitter';
import { type AbortSignalLike, checkString } from '#internal/arguments';
import { currentFrame, runInFrame, tracking } from '#internal/async_frame';
import { callableClass } from '#internal/callable_class';
import { invalidArgType, typeError } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import net from '#net/index';
import { checkTimeout } from '#net/socket_state';
import { isObserved, now } from '#perf_hooks/entries';
import { type Agent, agents, kProxy, merge, type OnSocket } from './agent';
import { beginExchange, listenForTimeout } from './client_exchange';
import { type ClientState, kClient } from './client_state';
import {
  headersSent,
  invalidToken,
  isHttpToken,
  parseUniqueHeadersOption,
  shown,
} from './header_checks';
import type { IncomingMessage } from './incoming';
import { type HttpSocket, OutgoingMessage } from './outgoing';
import { kHeaders, kStrictness, kUniqueHeaders } from './outgoing_headers';
import { adoptParserOptions, type ParserOptions, strictnessOf } from './parser';

export interface RequestOptions extends ParserOptions {
  agent?: Agent | false | null;
  _defaultAgent?: Agent;
  auth?: string;
  createConnection?: (options: RequestOptions, done: OnSocket) => HttpSocket | undefined;
  defaultPort?: number;
  headers?: object;
  host?: string | null;
  hostname?: string | null;
  method?: string | null;
  path?: string | null;
  port?: number | string | null;
  protocol?: string;
  signal?: AbortSignalLike;
  socketPath?: string;
  timeout?: number;
  [other: string]: unknown;
}

const UNESCAPED = /[^\u0021-\u00ff]/;
const BODILESS_METHODS = new Set(['GET', 'HEAD', 'DELETE', 'OPTIONS', 'TRACE', 'CONNECT']);
const createdRequests = channel('http.client.request.created');
const startedRequests = channel('http.client.request.start');

function checkPath(path: string): string {
  if (!UNESCAPED.test(path)) return path;
  throw typeError('ERR_UNESCAPED_CHARACTERS', 'Request path contains unescaped characters');
}

/** Calls `action` when the request has a socket that can be written to. */
function whenWritable(request: ClientRequest, action: (socket: HttpSocket) => void): void {
  const onSocket = (socket: HttpSocket) => {
    if (socket.writable && !socket.connecting) action(socket);
    else socket.once('connect', () => action(socket));
  };
  if (request.socket) onSocket(request.socket);
  else request.once('socket', onSocket);
}

const newState = (path: string): ClientState => ({
  path,
  authority: '',
  frame: currentFrame(),
  schedule: tracking.wrap?.('HTTPCLIENTREQUEST', nextTick) ?? nextTick,
  failure: undefined,
  isReleased: false,
  startedAt: undefined,
});

class ClientRequestMembers extends OutgoingMessage {
  declare [kClient]: ClientState;
  declare agent: Agent | undefined;
  declare method: string;
  declare host: string;
  declare protocol: string;
  declare socketPath: string | undefined;
  declare timeout: number | undefined;
  declare timeoutCb: AnyFunction | null;
  declare res: IncomingMessage | null;
  declare aborted: boolean;
  declare reusedSocket: boolean;
  declare upgradeOrConnect: boolean;
  declare parser: unknown;
  declare _ended: boolean;

  get path(): string {
    return this[kClient]?.path;
  }
  set path(path: unknown) {
    // A mocking library may inherit from this class without calling its constructor.
    this[kClient] ??= newState('/');
    this[kClient].path = checkPath(String(path));
  }

  override _implicitHeader(): void {
    if (this._header) throw headersSent('render');
    this._storeHeader(`${this.method} ${this.path} HTTP/1.1\r\n`, this[kHeaders]);
  }

  override _finish(): void {
    super._finish();
    if (isObserved('http')) this[kClient].startedAt = now();
    if (startedRequests.hasSubscribers) startedRequests.publish({ request: this });
  }

  onSocket(socket: HttpSocket | undefined, error?: Error | null): void {
    // Its error may come before our tick does.
    const early: Error[] = [];
    const keep = (failure: Error) => early.push(failure);
    socket?.on('error', keep);
    const begin = () => {
      socket?.removeListener('error', keep);
      beginExchange(this, socket, error, early[0]);
    };
    runInFrame(this[kClient].frame, this[kClient].schedule, undefined, [begin]);
  }

  abort(): void {
    if (!this.aborted) nextTick(() => this.emit('abort'));
    this.aborted = true;
    this.destroy();
  }

  override destroy(error?: Error): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    this[kClient].failure = error;
    this.res?._dump();
    // An exchange that is over on the wire has nothing to cut short, and its socket can be used again.
    if (!this.res?.complete || !this.writableFinished) this.socket?.destroy(error);
    return this;
  }

  override setTimeout(milliseconds: number, callback?: AnyFunction): this {
    if (this._ended) return this;
    listenForTimeout(this);
    const delay = checkTimeout(milliseconds, 'msecs');
    if (callback) this.once('timeout', callback);
    whenWritable(this, (socket) => socket.setTimeout(delay));
    return this;
  }

  clearTimeout(callback?: AnyFunction): void {
    this.setTimeout(0, callback);
  }

  setNoDelay(noDelay?: boolean): void {
    whenWritable(this, (socket) => socket.setNoDelay(noDelay));
  }

  setSocketKeepAlive(enable?: boolean, initialDelay?: number): void {
    whenWritable(this, (socket) => socket.setKeepAlive(enable, initialDelay));
  }
}

interface ClientRequestMembers extends ParserOptions {}
export type ClientRequest = ClientRequestMembers;

function agentFor(options: RequestOptions, usual: Agent): Agent | undefined {
  const { agent } = options;
  if (agent === false) return new (usual.constructor as typeof Agent)();
  if (agent == null) return typeof options.createConnection === 'function' ? undefined : usual;
  if (typeof agent.addRequest === 'function') return agent;
  throw invalidArgType('options.agent', ['Agent-like Object', 'undefined', 'false'], agent);
}

function hostIn(options: RequestOptions, name: 'host' | 'hostname'): string | null | undefined {
  const host = options[name];
  if (host == null || typeof host === 'string') return host;
  throw invalidArgType(`options.${name}`, ['string', 'undefined', 'null'], host);
}

function methodIn({ method }: RequestOptions): string {
  if (method != null) checkString(method, 'options.method');
  if (method && !isHttpToken(method)) throw invalidToken('Method', method);
  return method ? method.toUpperCase() : 'GET';
}

function setFirstHeaders(request: ClientRequest, options: RequestOptions): void {
  const { headers, auth } = options;
  const setDefaultHeaders = options.setDefaultHeaders !== false;
  if (!setDefaultHeaders)
    request._removedConnection = request._removedContLen = request._removedTE = true;
  const { agent } = request;
  const route = agent?.protocol === 'http:' ? agent[kProxy] : undefined;
  const added = route?.carries(options) ? Object.entries(route.rewrite(request, options)) : [];
  if (Array.isArray(headers)) {
    const all = [...headers, ...(Array.isArray(headers[0]) ? added : added.flat())];
    request._storeHeader(`${request.method} ${request.path} HTTP/1.1\r\n`, all);
    return;
  }
  for (const [name, value] of Object.entries(headers ?? {})) request.setHeader(name, value);
  if (
    (options.setHost === undefined ? setDefaultHeaders : options.setHost) &&
    !request.getHeader('host')
  ) {
    const target = request.method === 'CONNECT' && options.path ? request.path : undefined;
    request.setHeader('Host', target ?? request[kClient].authority);
  }
  if (auth && !request.getHeader('Authorization')) {
    request.setHeader('Authorization', `Basic ${Buffer.from(auth).toString('base64')}`);
  }
  for (const [name, value] of added) request.setHeader(name, value);
  if (request.getHeader('expect')) request._implicitHeader();
}

function connectAlone(request: ClientRequest, given: RequestOptions): void {
  const options = merge(given, { path: given.socketPath });
  let isSettled = false;
  const settle: OnSocket = (error, socket) => {
    if (!isSettled) request.onSocket(socket, error);
    isSettled = true;
  };
  try {
    const socket = (options.createConnection ?? net.createConnection)(options, settle);
    if (socket) settle(null, socket);
  } catch (error) {
    settle(error as Error);
  }
}

export const ClientRequest = callableClass(function ClientRequest(
  this: ClientRequestMembers,
  input?: unknown,
  second?: unknown,
  third?: unknown,
) {
  const url = (
    typeof input === 'string' ? new (require('#url/index').URL)(input) : input
  ) as RequestOptions;
  const isAddress = Boolean(url?.href) && require('#url/file').isURL(url);
  const options: RequestOptions = isAddress
    ? merge(require('#url/http_options').urlToHttpOptions(url) as RequestOptions, second as object)
    : merge(url);
  OutgoingMessage.call(this, { highWaterMark: options.highWaterMark as number | undefined });
  EventEmitter.call(this);
  const onResponse =
    [input, second, third].find((argument) => typeof argument === 'function') ??
    (isAddress ? third : second);
  const usual = options._defaultAgent ?? agents.globalAgent;
  const agent = agentFor(options, usual);
  this.agent = agent;
  this[kClient] = newState(checkPath(String(options.path || '/')));
  this.protocol = options.protocol || usual.protocol;
  const expected = agent?.protocol ?? usual.protocol;
  if (this.protocol !== expected) {
    throw typeError(
      'ERR_INVALID_PROTOCOL',
      `Protocol "${shown(this.protocol)}" not supported. Expected "${expected}"`,
    );
  }
  const defaultPort = options.defaultPort || agent?.defaultPort;
  options.port ||= defaultPort || 80;
  options.host = hostIn(options, 'hostname') || hostIn(options, 'host') || 'localhost';
  this.host = options.host;
  this.socketPath = options.socketPath;
  this.timeout =
    options.timeout === undefined ? undefined : checkTimeout(options.timeout, 'timeout');
  this.method = methodIn(options);
  adoptParserOptions(this, options);
  this[kStrictness] = strictnessOf(this);
  this[kUniqueHeaders] = parseUniqueHeadersOption(options.uniqueHeaders);
  this.useChunkedEncodingByDefault = !BODILESS_METHODS.has(this.method);
  this.res = this.timeoutCb = this.parser = this.maxHeadersCount = null;
  this._ended = this.aborted = this.upgradeOrConnect = this.reusedSocket = false;
  this.shouldKeepAlive =
    agent !== undefined && (agent.keepAlive || Number.isFinite(agent.maxSockets));
  this._last = !this.shouldKeepAlive;
  if (options.signal) {
    require('#stream/abort').addAbortSignal(options.signal, this);
    delete options.signal; // The socket may outlive this request.
  }
  if (onResponse) this.once('response', onResponse as AnyFunction);
  const host = /^[^[].*:.*:|^:.*:/.test(this.host) ? `[${this.host}]` : this.host;
  this[kClient].authority = Number(options.port) === defaultPort ? host : `${host}:${options.port}`;
  setFirstHeaders(this, options);
  if (agent) agent.addRequest(this, options);
  else connectAlone(this, options);
  if (createdRequests.hasSubscribers) createdRequests.publish({ request: this });
}, ClientRequestMembers);
