// One request's time on a socket: reads its response, and gives the socket back or up.
import { channel } from '#diagnostics_channel/index';
import { nextTick } from '#internal/ticks';
import { debugLogOf } from '#net/debug';
import { claimEvents } from '#net/handle';
import { Socket } from '#net/socket';
import { diallerOf } from '#net/socket_state';
import { publishEntry } from '#perf_hooks/entries';
import type { ClientRequest } from './client';
import { kClient } from './client_state';
import { connectionReset } from './header_checks';
import { completeMessage, fillHead, IncomingMessage } from './incoming';
import { emitClose, emitDrain, type HttpSocket } from './outgoing';
import {
  createParser,
  feed,
  HAS_FRAMING,
  IS_WHOLE,
  KEEPS_ALIVE,
  methodOrStatusOf,
  type ParseError,
  type Parser,
} from './parser';

type ClientSocket = HttpSocket & { _httpMessage: ClientRequest; parser: Exchange | null };

const debug = debugLogOf('http');
const failedRequests = channel('http.client.request.error');
const finishedResponses = channel('http.client.response.finish');

function emitError(request: ClientRequest, error: Error): void {
  debug?.('request failed: %s %s', request.host, error.message);
  if (failedRequests.hasSubscribers) failedRequests.publish({ request, error });
  request.emit('error', error);
}

function reportHangUp(socket: ClientSocket, request: ClientRequest): void {
  if (request.res || socket._hadError) return;
  socket._hadError = true;
  emitError(request, connectionReset('socket hang up'));
}

// These are the socket's listeners, shared by all exchanges.
function onData(this: ClientSocket, chunk: Uint8Array): void {
  const exchange = this.parser;
  if (!exchange) {
    this.destroy(); // These bytes answer nothing, and must not pass for the next response.
    return;
  }
  feed(exchange.parser, exchange, chunk);
  if (this.parser !== exchange || !exchange.request.res?.complete) return;
  exchange.close(); // Or a socket in a pool would keep its last request alive.
  this.removeListener('end', onEnd); // The response is to be read before its request closes.
}

function onDrain(this: ClientSocket): void {
  if (this._httpMessage) emitDrain(this._httpMessage);
}

function onEnd(this: ClientSocket): void {
  if (this._httpMessage) reportHangUp(this, this._httpMessage);
  this.parser?.finish();
  this.destroy();
}

function onError(this: ClientSocket, error: Error): void {
  const request = this._httpMessage;
  this._hadError = true;
  if (request) emitError(request, error);
  this.parser?.finish();
  this.destroy();
}

function onClose(this: ClientSocket): void {
  const request = this._httpMessage;
  const response = request.res;
  this.parser?.finish();
  request.destroyed = true;
  if (response?.readable && !response.complete) {
    response.destroy(connectionReset('aborted'));
  }
  reportHangUp(this, request);
  emitClose(request);
}

function onTimeout(this: ClientSocket): void {
  this._httpMessage?.emit('timeout');
}

function onResponseTimeout(this: ClientSocket): void {
  this._httpMessage?.res?.emit('timeout');
}

export function listenForTimeout(request: ClientRequest): void {
  if (request.timeoutCb) return;
  request.timeoutCb = onTimeout;
  if (request.socket) request.socket.once('timeout', onTimeout);
  else request.once('socket', (socket: HttpSocket) => socket.once('timeout', onTimeout));
}

function stopListening(socket: HttpSocket): void {
  socket
    .removeListener('data', onData)
    .removeListener('end', onEnd)
    .removeListener('drain', onDrain);
  socket.removeListener('close', onClose).removeListener('timeout', onResponseTimeout);
  socket.removeListener('timeout', onTimeout);
}

function freeSocket(request: ClientRequest, socket: HttpSocket): void {
  request._closed = true;
  request.emit('close');
  socket.removeListener('error', onError);
  socket.emit('free');
}

/** Once the response has been read and the request written, the socket can serve another. */
function releaseIfDone(request: ClientRequest): void {
  const { socket, res } = request;
  if (!socket || !res?.readableEnded || !request.writableFinished) return;
  if (request[kClient].isReleased || (request.destroyed && socket.destroyed)) return;
  request[kClient].isReleased = true;
  if (request.timeoutCb) socket.setTimeout?.(0);
  request.timeoutCb = null;
  stopListening(socket);
  request.destroyed = true;
  res.socket = null;
  nextTick(freeSocket, request, socket);
}

function onResponseEnd(this: IncomingMessage): void {
  const request = this.req as ClientRequest;
  const { socket } = request;
  request._ended = true;
  socket?.removeListener('timeout', onTimeout);
  if (!request.shouldKeepAlive) {
    if (socket?.writable)
      typeof socket.destroySoon === 'function' ? socket.destroySoon() : socket.end();
  } else if (request.writableFinished) {
    if (!this.aborted) releaseIfDone(request);
  } else {
    request.once('finish', () => releaseIfDone(request));
  }
}

function observe(request: ClientRequest, response: IncomingMessage): void {
  if (finishedResponses.hasSubscribers) finishedResponses.publish({ request, response });
  const { startedAt } = request[kClient];
  if (startedAt === undefined) return;
  const { statusCode, statusMessage, headers } = response;
  const url = `${request.protocol}//${request[kClient].authority}${request.path}`;
  publishEntry('http', 'HttpClient', startedAt, {
    req: { method: request.method, url, headers: request.getHeaders() },
    res: { statusCode, statusMessage, headers },
  });
}

/** Not after a head that only a close could end, even if it answers HEAD and so has no body. */
function keepsAlive(summary: number): boolean {
  const status = methodOrStatusOf(summary);
  const isFramed = (summary & HAS_FRAMING) !== 0 || [101, 204, 304].includes(status);
  return isFramed && (summary & KEEPS_ALIVE) !== 0;
}

class Exchange {
  declare request: ClientRequest;
  declare socket: ClientSocket;
  declare parser: Parser;
  /** The response whose body is being read. */
  declare incoming: IncomingMessage | null;
  declare isFinishing: boolean;

  constructor(request: ClientRequest, socket: ClientSocket) {
    this.request = request;
    this.socket = socket;
    this.parser = createParser(false, request);
    this.incoming = null;
    this.isFinishing = false;
    if (request.method === 'HEAD') this.parser.skipBody();
  }

  get outgoing(): ClientRequest {
    return this.request;
  }

  onHead(summary: number, reason: string, fields: string): void {
    const { request, socket } = this;
    if (request.res) {
      this.close(); // A second response answers nothing.
      socket.destroy();
      return;
    }
    const response = new IncomingMessage(socket);
    const status = methodOrStatusOf(summary);
    debug?.('response: %s %d', request.host, status);
    response.statusCode = status;
    response.statusMessage = reason;
    response.joinDuplicateHeaders = Boolean(request.joinDuplicateHeaders);
    fillHead(response, summary, fields);
    // The socket may belong to the domain of the request that opened it.
    const domain = Reflect.get(request, 'domain');
    if (domain) Reflect.set(response, 'domain', domain);
    if (request.method === 'CONNECT') response.upgrade = true;
    if (response.upgrade) {
      request.res = response;
      completeMessage(response, '');
      this.parser.upgrade(false);
    } else if (status < 200 && status >= 100 && status !== 101) {
      this.inform(response);
    } else {
      this.incoming = response;
      try {
        this.respond(response, keepsAlive(summary));
      } finally {
        if ((summary & IS_WHOLE) !== 0) this.onComplete('');
      }
    }
  }

  inform(interim: IncomingMessage): void {
    if (interim.statusCode === 100) this.request.emit('continue');
    const {
      statusCode,
      statusMessage,
      httpVersion,
      httpVersionMajor,
      httpVersionMinor,
      headers,
      rawHeaders,
    } = interim;
    this.request.emit('information', {
      statusCode,
      statusMessage,
      httpVersion,
      httpVersionMajor,
      httpVersionMinor,
      headers,
      rawHeaders,
    });
  }

  respond(response: IncomingMessage, isReusable: boolean): void {
    const { request } = this;
    if (!isReusable) request.shouldKeepAlive = false;
    request.res = response;
    response.req = request;
    observe(request, response);
    response.on('end', onResponseEnd);
    this.socket.on('timeout', onResponseTimeout);
    if (request.aborted || !request.emit('response', response)) response._dump();
  }

  onBody(chunk: Uint8Array): void {
    const response = this.incoming;
    if (response && !response._dumped && !response.push(chunk)) this.socket.pause();
  }

  onComplete(trailers: string): void {
    const response = this.incoming;
    this.incoming = null;
    if (response) completeMessage(response, trailers);
    if (this.socket.readable) this.socket.resume();
  }

  onFault(error: ParseError): void {
    if (this.isFinishing) return; // The close that follows tells the story.
    if (this.request.res?.statusCode === 101) return; // What follows one is not HTTP.
    this.close();
    this.socket.removeListener('data', onData).removeListener('end', onEnd);
    this.socket._hadError = true;
    this.socket.destroy();
    emitError(this.request, error);
  }

  onSwitched(rest: Uint8Array): void {
    const { request, socket } = this;
    const event = request.method === 'CONNECT' ? 'connect' : 'upgrade';
    this.close();
    if (request.listenerCount(event) === 0) {
      socket.destroy();
      return;
    }
    request.upgradeOrConnect = true;
    socket.emit('agentRemove');
    stopListening(socket);
    socket.removeListener('error', onError);
    (socket as HttpSocket)._httpMessage = null;
    socket.readableFlowing = null;
    request.emit(event, request.res, socket, rest);
    emitClose(request);
  }

  /** No more bytes will come. */
  finish(): void {
    this.isFinishing = true;
    this.parser.end(this);
    this.close();
  }

  close(): void {
    this.parser.close();
    this.request.parser = this.socket.parser = null;
  }
}

function abandonUnstarted(
  request: ClientRequest,
  socket: HttpSocket | undefined,
  error?: Error | null,
): void {
  request.destroyed = true;
  if (socket && !error && request.agent && !socket.destroyed) {
    socket._httpMessage = request; // The agent asks it whether the socket is worth keeping.
    socket.emit('free');
  } else socket?.on('error', () => {}).destroy();
  const failure = request[kClient].failure ?? error;
  if (failure || !request.aborted) emitError(request, failure ?? connectionReset('socket hang up'));
  emitClose(request);
}

/** `failure` is why there is no socket; `earlyError` is what the socket has already reported. */
export function beginExchange(
  request: ClientRequest,
  given: HttpSocket | undefined,
  failure?: Error | null,
  earlyError?: Error,
): void {
  if (!given || failure || request.destroyed || earlyError) {
    abandonUnstarted(request, given, failure ?? earlyError);
    return;
  }
  const socket = given as ClientSocket;
  const exchange = new Exchange(request, socket);
  debug?.('request: %s %s%s', request.method, request[kClient].authority, request.path);
  request.socket = socket;
  request.parser = socket.parser = exchange;
  socket._httpMessage = request;
  // A socket from a pool must report in this request's async context, not in its first one's.
  if (socket instanceof Socket && socket._handle) claimEvents(socket._handle, diallerOf(socket));
  socket
    .on('error', onError)
    .on('data', onData)
    .on('end', onEnd)
    .on('close', onClose)
    .on('drain', onDrain);
  if (request.timeout !== undefined || request.agent?.options?.timeout) listenForTimeout(request);
  request.emit('socket', socket);
  request._flush();
}
