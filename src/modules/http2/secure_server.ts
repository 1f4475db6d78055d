// HTTP/2 over TLS, chosen by ALPN, with HTTP/1 beside it if that is allowed.
import { captureRejectionSymbol } from '#events/emitter';
import {
  connectionListener,
  Server as HttpServer,
  type HttpServerOptions,
  httpServerPreClose,
  setupConnectionsTracking,
  storeHTTPOptions,
} from '#http/server';
import { clearTimeout, setUnrefTimeout } from '#timers/index';
import { Server as TlsServer } from '#tls/server';
import type { SessionSocket } from './connection';
import { readServerOptions } from './options';
import { answerRejection, Http2Server, kSessions, Sessions } from './server';

const REFUSAL =
  'HTTP/1.0 403 Forbidden\r\nContent-Type: text/plain\r\n\r\n' +
  'Missing ALPN Protocol, expected `h2` to be available.\n' +
  'If this is a HTTP request: The server was not configured with the `allowHTTP1` option or a ' +
  'listener for the `unknownProtocol` event.\n';

const asHttp1 = (server: Http2SecureServer) => server as unknown as HttpServer;

function onSecureConnection(this: Http2SecureServer, socket: SessionSocket): void {
  const { allowHTTP1, unknownProtocolTimeout = 10_000 } = this[kSessions].options;
  if (socket.alpnProtocol !== false && socket.alpnProtocol !== 'http/1.1') {
    this[kSessions].serve(socket);
  } else if (allowHTTP1 === true) {
    connectionListener.call(asHttp1(this), socket);
  } else if (!this.emit('unknownProtocol', socket)) {
    const timer = setUnrefTimeout(() => socket.destroy(), unknownProtocolTimeout || 1);
    socket.once('close', () => clearTimeout(timer)).on('error', () => socket.destroy());
    socket.end(REFUSAL);
  }
}

function onHandshakeFailure(this: Http2SecureServer, error: Error, socket: SessionSocket): void {
  if (!this.emit('clientError', error, socket)) socket.destroy(error);
}

class Http2SecureServer extends TlsServer {
  declare [kSessions]: Sessions;

  constructor(given: unknown, onRequest: unknown) {
    const options = readServerOptions(given);
    const allowsHttp1 = options.allowHTTP1 === true;
    if (!options.ALPNCallback) options.ALPNProtocols = allowsHttp1 ? ['h2', 'http/1.1'] : ['h2'];
    super(options, onSecureConnection);
    if (allowsHttp1) {
      storeHTTPOptions.call(asHttp1(this), {
        ...options,
        IncomingMessage: options.Http1IncomingMessage,
        ServerResponse: options.Http1ServerResponse,
        ...(options.http1Options as object),
      } as HttpServerOptions);
      this.on('listening', setupConnectionsTracking);
    }
    this[kSessions] = new Sessions(this as unknown as Http2Server, options, onRequest);
    this.on('tlsClientError', onHandshakeFailure);
  }

  override close(callback?: unknown): this {
    if (this[kSessions].options.allowHTTP1 === true) httpServerPreClose(asHttp1(this));
    super.close(callback);
    this[kSessions].close();
    return this;
  }

  closeIdleConnections(): void {
    if (this[kSessions].options.allowHTTP1 === true)
      HttpServer.prototype.closeIdleConnections.call(asHttp1(this));
  }

  [Symbol.for('nodejs.rejection')](error: Error, event: unknown, ...args: unknown[]): void {
    if (!answerRejection(error, event, args))
      super[captureRejectionSymbol]?.(error, event, ...args);
  }
}
const { setTimeout, updateSettings } = Http2Server.prototype;
Object.assign(Http2SecureServer.prototype, { setTimeout, updateSettings });

export const createSecureServer = (options?: unknown, onRequest?: unknown): Http2SecureServer =>
  new Http2SecureServer(options, onRequest);
