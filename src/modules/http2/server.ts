// What plain and secure servers share: a session for each connection, and their streams as events.
import { captureRejectionSymbol } from '#events/emitter';
import { checkFunction } from '#internal/arguments';
import { Server as NetServer } from '#net/server';
import { serveStream } from './compatibility';
import { kConnection, type SessionSocket } from './connection';
import { readServerOptions, type SessionOptions } from './options';
import type { Http2ServerResponse } from './response';
import { ServerHttp2Session } from './server_session';
import type { ServerHttp2Stream } from './server_stream';
import { type Settings, toPairs } from './settings';

export const kSessions: unique symbol = Symbol('kSessions');

/** Asks for no more requests, and closes once those that were already on their way are answered. */
function retire(session: ServerHttp2Session): void {
  const connection = session[kConnection];
  if (session.closed || session.destroyed) return;
  connection.handle?.announceShutdown();
  session.ping(() => session.close());
}

/** The sessions of one server. */
export class Sessions {
  declare server: Http2Server;
  declare options: SessionOptions;
  open = new Set<ServerHttp2Session>();
  isDraining = false;

  constructor(server: Http2Server, options: SessionOptions, onRequest: unknown) {
    this.server = server;
    this.options = options;
    server.timeout = 0;
    // Requests and responses are made only for a server that has asked for them.
    const watch = (name: unknown) => {
      if (name !== 'request') return;
      server.off('newListener', watch).on('stream', (stream, headers, _flags, raw) => {
        serveStream(server, options, stream, headers, raw);
      });
    };
    server.on('newListener', watch);
    if (typeof onRequest === 'function') server.on('request', onRequest as AnyFunction);
  }

  serve(socket: SessionSocket): void {
    const { server, open } = this;
    const session = new ServerHttp2Session(this.options, socket, server);
    open.add(session);
    session.on('stream', (stream, headers, flags, raw) => {
      server.emit('stream', stream, headers, flags, raw);
    });
    session.on('error', (error) => server.emit('sessionError', error, session));
    session.on('close', () => open.delete(session));
    if (server.timeout) {
      session.setTimeout(server.timeout).on('timeout', () => {
        if (!session.closed && !server.emit('timeout', session)) session.destroy();
      });
    }
    socket.server = server;
    server.emit('session', session);
    if (this.isDraining) retire(session);
  }

  close(): void {
    for (const session of this.open) session.close();
  }

  /** For the supervisor. */
  drain(): void {
    this.isDraining = true;
    for (const session of this.open) retire(session);
  }

  get isAnswering(): boolean {
    return this.open.values().some((session) => session[kConnection].exchanges.size > 0);
  }
}

/** A handler's promise was rejected. Returns whether the event was one of HTTP/2's. */
export function answerRejection(error: Error, event: unknown, args: unknown[]): boolean {
  if (event === 'stream') {
    const stream = args[0] as ServerHttp2Stream;
    if (stream.headersSent || stream.closed) stream.destroy(error);
    else {
      stream.respond({ ':status': 500 });
      stream.end();
    }
  } else if (event === 'request') {
    const response = args[1] as Http2ServerResponse;
    if (response.headersSent || response.finished) response.destroy();
    else {
      for (const name of response.getHeaderNames()) response.removeHeader(name);
      response.statusCode = 500;
      response.end('Internal Server Error');
    }
  }
  return event === 'stream' || event === 'request';
}

export class Http2Server extends NetServer {
  declare [kSessions]: Sessions;
  declare timeout: number;

  constructor(given: unknown, onRequest: unknown) {
    const options = readServerOptions(given);
    super(options as object, (socket: SessionSocket) => this[kSessions].serve(socket));
    this[kSessions] = new Sessions(this, options, onRequest);
  }

  setTimeout(milliseconds: number, callback?: unknown): this {
    this.timeout = milliseconds;
    if (callback === undefined) return this;
    checkFunction(callback, 'callback');
    return this.on('timeout', callback);
  }

  updateSettings(settings?: Settings): void {
    toPairs(settings);
    const { options } = this[kSessions];
    options.settings = { ...options.settings, ...settings };
  }

  override close(callback?: unknown): this {
    super.close(callback);
    this[kSessions].close();
    return this;
  }

  [Symbol.for('nodejs.rejection')](error: Error, event: unknown, ...args: unknown[]): void {
    if (!answerRejection(error, event, args))
      super[captureRejectionSymbol]?.(error, event, ...args);
  }
}

export const createServer = (options?: unknown, onRequest?: unknown): Http2Server =>
  typeof options === 'function'
    ? new Http2Server({}, options)
    : new Http2Server(options, onRequest);
