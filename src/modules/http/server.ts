import { checkBoolean, checkFunction, checkInteger, checkObject } from '#internal/arguments';
import { callableClass } from '#internal/callable_class';
import { outOfRange } from '#internal/errors';
import type { StreamHandle } from '#net/handle';
import {
  closeAndWait,
  isWatchedForSockets,
  kServe,
  Server as NetServer,
  type ServerOptions,
} from '#net/server';
import type { Socket } from '#net/socket';
import { clearInterval, setInterval, type Timeout } from '#timers/index';
import { parseUniqueHeadersOption } from './header_checks';
import { IncomingMessage } from './incoming';
import { adoptParserOptions, type ParserOptions } from './parser';
import { ServerResponse } from './response';
import { kSettings, ServerConnection } from './server_connection';
import { STATUS_CODES } from './status_codes';

export interface HttpServerOptions extends ServerOptions, ParserOptions {
  IncomingMessage?: typeof IncomingMessage;
  ServerResponse?: typeof ServerResponse;
  uniqueHeaders?: string[];
  [other: string]: unknown;
}

/** What a server keeps to itself. */
class Settings {
  IncomingMessage = IncomingMessage;
  ServerResponse = ServerResponse;
  uniqueHeaders: Set<string> | null = null;
  optimizesEmptyRequests = false;
  /** Each response is its connection's last. */
  isDraining = false;
  onUpgrade: ((request: IncomingMessage, socket: Socket) => void) | undefined;
  connections = new Set<ServerConnection>();
}

export const kConnectionsCheckingInterval: unique symbol = Symbol(
  'http.server.connectionsCheckingInterval',
);

/** Serves HTTP on a socket, or on any Duplex. It is a listener for 'connection', or the like. */
export function connectionListener(this: Server, socket: Socket): void {
  // Packages borrow this function for servers of other kinds.
  this[kSettings] ??= new Settings();
  const connection = new ServerConnection(this);
  connection.startOn(socket);
  if (this.timeout) connection.setTimeout(this.timeout);
}

function dropOverdue(server: Server): void {
  const requestLimit = Number(server.requestTimeout);
  const headLimit = Number(server.headersTimeout);
  for (const connection of server[kSettings].connections) {
    if (connection.parser.hasExpired(headLimit, requestLimit)) connection.onOverdue();
  }
}

/** A listener for 'listening'. */
export function setupConnectionsTracking(this: Server): void {
  clearInterval(this[kConnectionsCheckingInterval]);
  this[kConnectionsCheckingInterval] = setInterval(
    dropOverdue,
    this.connectionsCheckingInterval,
    this,
  ).unref();
}

/** What `close` does before the listener itself is closed. */
export function httpServerPreClose(server: Server): void {
  server.closeIdleConnections();
  clearInterval(server[kConnectionsCheckingInterval]);
}

/** Gives a server of any kind the properties of an HTTP server. */
export function storeHTTPOptions(this: Server, options: HttpServerOptions): void {
  const duration = (name: string, fallback: number): number => {
    const value = options[name] === undefined ? fallback : options[name];
    checkInteger(value, name, 0);
    return value;
  };
  const choice = (name: string, fallback: boolean): boolean => {
    const value = options[name] === undefined ? fallback : options[name];
    checkBoolean(value, `options.${name}`);
    return value;
  };
  const settings = new Settings();
  settings.IncomingMessage = options.IncomingMessage || IncomingMessage;
  settings.ServerResponse = options.ServerResponse || ServerResponse;
  settings.uniqueHeaders = parseUniqueHeadersOption(options.uniqueHeaders);
  settings.optimizesEmptyRequests = choice('optimizeEmptyRequests', false);
  this[kSettings] = settings;
  adoptParserOptions(this, options);
  this.requestTimeout = duration('requestTimeout', 300_000);
  this.headersTimeout = duration('headersTimeout', Math.min(60_000, this.requestTimeout));
  if (this.requestTimeout > 0 && this.headersTimeout > this.requestTimeout) {
    throw outOfRange('headersTimeout', '<= requestTimeout', this.headersTimeout);
  }
  this.keepAliveTimeout = duration('keepAliveTimeout', 5000);
  this.keepAliveTimeoutBuffer = duration('keepAliveTimeoutBuffer', 1000);
  this.connectionsCheckingInterval = duration('connectionsCheckingInterval', 30_000);
  this.requireHostHeader = choice('requireHostHeader', true);
  this.rejectNonStandardBodyWrites = choice('rejectNonStandardBodyWrites', false);
  const { shouldUpgradeCallback = () => this.listenerCount('upgrade') > 0 } = options;
  checkFunction(shouldUpgradeCallback, 'options.shouldUpgradeCallback');
  this.shouldUpgradeCallback = shouldUpgradeCallback;
  this.httpAllowHalfOpen = false;
  this.timeout = 0;
  this.maxHeadersCount = null;
  this.maxRequestsPerSocket = 0;
}

const { emit } = NetServer.prototype;
const kRejection: unique symbol = Symbol.for('nodejs.rejection');

class ServerMembers extends NetServer {
  declare [kSettings]: Settings;
  declare [kConnectionsCheckingInterval]: Timeout | undefined;
  declare requestTimeout: number;
  declare headersTimeout: number;
  declare keepAliveTimeout: number;
  declare keepAliveTimeoutBuffer: number;
  declare connectionsCheckingInterval: number;
  declare requireHostHeader: boolean;
  declare rejectNonStandardBodyWrites: boolean;
  declare shouldUpgradeCallback: (request: IncomingMessage) => unknown;
  declare httpAllowHalfOpen: boolean;
  declare timeout: number;
  declare maxRequestsPerSocket: number | null;

  /** Where nobody else would see the 'connection' event, no Socket is made for it. */
  override [kServe](handle: StreamHandle): void {
    const isSeen = this._events.connection !== connectionListener || this.emit !== emit;
    if (isSeen || this.pauseOnConnect || isWatchedForSockets()) {
      super[kServe](handle);
      return;
    }
    const connection = new ServerConnection(this);
    connection.startBare(handle);
    if (this.timeout) connection.setTimeout(this.timeout);
  }

  override close(...args: [callback?: unknown]): this {
    httpServerPreClose(this);
    return super.close(...args);
  }

  /** Unlike a plain server's, it fails if the server is not running. */
  override [Symbol.asyncDispose](): Promise<void> {
    return closeAndWait.call(this);
  }

  closeAllConnections(): void {
    for (const connection of this[kSettings].connections) connection.destroy();
  }

  closeIdleConnections(): void {
    for (const connection of this[kSettings].connections) {
      if (connection.isIdle) connection.destroy();
    }
  }

  setTimeout(milliseconds: number, callback?: AnyFunction): this {
    this.timeout = milliseconds;
    return callback ? this.on('timeout', callback) : this;
  }

  [kRejection](error: Error, event: unknown, ...args: unknown[]): void {
    const response = args[1] as ServerResponse;
    if (event !== 'request')
      Reflect.apply(Reflect.get(NetServer.prototype, kRejection), this, [error, event, ...args]);
    else if (response.headersSent || response.writableEnded) response.destroy();
    else {
      for (const name of response.getHeaderNames()) response.removeHeader(name);
      response.statusCode = 500;
      response.end(STATUS_CODES[500]);
    }
  }
}

interface ServerMembers extends ParserOptions {}
export type Server = ServerMembers;

export const Server = callableClass(function Server(
  this: ServerMembers,
  given?: HttpServerOptions | AnyFunction | null,
  listener?: AnyFunction,
): unknown {
  if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
  const options = typeof given === 'function' ? {} : (given ?? {});
  checkObject(options, 'options');
  storeHTTPOptions.call(this, options);
  const { noDelay, keepAlive, keepAliveInitialDelay, highWaterMark, blockList } =
    options as HttpServerOptions;
  NetServer.call(this, {
    allowHalfOpen: true,
    noDelay: noDelay ?? true,
    keepAlive,
    keepAliveInitialDelay,
    highWaterMark,
    blockList,
  });
  const onRequest = typeof given === 'function' ? given : listener;
  if (onRequest) this.on('request', onRequest);
  this.on('connection', connectionListener).on('listening', setupConnectionsTracking);
  return undefined;
}, ServerMembers);
