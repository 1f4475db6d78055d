import {
  connectionListener,
  Server as HttpServer,
  type HttpServerOptions,
  httpServerPreClose,
  setupConnectionsTracking,
  storeHTTPOptions,
} from '#http/server';
import { checkObject } from '#internal/arguments';
import { callableClass } from '#internal/callable_class';
import { closeAndWait } from '#net/server';
import { Server as TlsServer } from '#tls/server';
import type { TLSSocket } from '#tls/socket';

class ServerMembers extends TlsServer {
  override close(...args: [callback?: unknown]): this {
    httpServerPreClose(this as unknown as HttpServer);
    return super.close(...args);
  }
}
const { closeAllConnections, closeIdleConnections, setTimeout } = HttpServer.prototype;
Object.assign(ServerMembers.prototype, {
  closeAllConnections,
  closeIdleConnections,
  setTimeout,
  [Symbol.asyncDispose]: closeAndWait,
});

function onHandshakeFailure(this: ServerMembers, error: Error, socket: TLSSocket): void {
  if (!this.emit('clientError', error, socket)) socket.destroy(error);
}

export const Server = callableClass(function Server(
  this: ServerMembers,
  given?: unknown,
  listener?: unknown,
): unknown {
  if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
  const chosen = typeof given === 'function' ? {} : (given ?? {});
  checkObject(chosen, 'options');
  const ALPNProtocols = Reflect.get(chosen, 'ALPNCallback') ? undefined : ['http/1.1'];
  const options: HttpServerOptions = { noDelay: true, ALPNProtocols, ...chosen };
  storeHTTPOptions.call(this as unknown as HttpServer, options);
  TlsServer.call(this, options, connectionListener);
  const onRequest = typeof given === 'function' ? given : listener;
  if (onRequest) this.on('request', onRequest as AnyFunction);
  this.on('tlsClientError', onHandshakeFailure).on('listening', setupConnectionsTracking);
  return undefined;
}, ServerMembers);
