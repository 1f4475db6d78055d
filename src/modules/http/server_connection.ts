// One client of a server: its requests come up, and their responses take turns going down.
import { tracking } from '#internal/async_frame';
import { Buffer } from '#buffer/index';
import { channel } from '#diagnostics_channel/index';
import { plainError } from '#internal/errors';
import { HAS_TICKS, schedule } from '#internal/schedule_state';
import { nextTick, queueMicrotask } from '#internal/ticks';
import { debugLogOf } from '#net/debug';
import { isObserved, now, publishEntry } from '#perf_hooks/entries';
import { connectionReset } from './header_checks';
import {
  abandon,
  completeMessage,
  fillHead,
  IncomingMessage,
  isBeingRead,
  isWatched,
  kSource,
} from './incoming';
import {
  emitClose,
  emitDrain,
  type HttpSocket,
  kHighWaterMark,
  kRejectsBody,
  kSink,
  type OutgoingMessage,
  settle,
} from './outgoing';
import { type Chunk, sendHeld } from './outgoing_body';
import { kStrictness, kUniqueHeaders } from './outgoing_headers';
import {
  HAS_EXPECT,
  HAS_FRAMING,
  HAS_HOST,
  IS_WHOLE,
  KEEPS_ALIVE,
  METHOD_NAMES,
  methodOrStatusOf,
  strictnessOf,
} from './parser';
import { enterRequest } from './request_frame';
import { kConnection, ServerResponse } from './response';
import type { Server } from './server';
import { ServerLink } from './server_link';
import { STATUS_CODES } from './status_codes';
import type { UpgradeStream } from './upgrade_stream';

export const kSettings: unique symbol = Symbol('kSettings');

/** With so many pipelined requests unanswered, no more are read. */
const MOST_WAITING = 1024;

const REFUSALS: Record<string, number | undefined> = {
  HPE_HEADER_OVERFLOW: 431,
  HPE_CHUNK_EXTENSIONS_OVERFLOW: 413,
  ERR_HTTP_REQUEST_TIMEOUT: 408,
};

const debug = debugLogOf('http');
const startedRequests = channel('http.server.request.start');
const finishedResponses = channel('http.server.response.finish');

function observe(request: IncomingMessage, response: ServerResponse): void {
  const startedAt = now();
  response.once('prefinish', () => {
    const { method, url, headers } = request;
    const { statusCode, statusMessage } = response;
    publishEntry('http', 'HttpRequest', startedAt, {
      req: { method, url, headers },
      res: { statusCode, statusMessage, headers: response.getHeaders() },
    });
  });
}

function closeExchange(response: ServerResponse): void {
  emitClose(response);
  if (!isBeingRead(response.req)) response.req._dump();
}

export class ServerConnection extends ServerLink {
  /** The request whose body is being read. */
  declare incoming: IncomingMessage | null;
  /** The response whose turn it is, and those that wait behind it. */
  declare active: ServerResponse | null;
  declare waiting: ServerResponse[] | null;
  declare waitingBytes: number;
  /** Reading has stopped because the client is not taking its responses, or asks too far ahead. */
  declare isFlooded: boolean;
  declare isKeptAlive: boolean;
  declare isDispatching: boolean;
  /** Sent whole by the handler that is still running, and not yet told so. */
  declare sent: OutgoingMessage | null;
  declare requests: number;
  declare hasFailed: boolean;
  declare wasOverdue: boolean;
  /** The last request asked for another protocol. */
  declare wasAskedToSwitch: boolean;
  declare upgrade: { request: IncomingMessage; stream?: UpgradeStream } | null;

  constructor(server: Server) {
    super(server);
    this.incoming = this.active = this.waiting = this.sent = this.upgrade = null;
    this.waitingBytes = this.requests = 0;
    this.isFlooded =
      this.isKeptAlive =
      this.isDispatching =
      this.hasFailed =
      this.wasOverdue =
      this.wasAskedToSwitch =
        false;
    server[kSettings].connections.add(this);
    debug?.('server: new connection');
  }

  onHead(summary: number, url: string, fields: string): void {
    const { server } = this;
    const settings = server[kSettings];
    if (this.isKeptAlive) {
      this.isKeptAlive = false;
      this.setTimeout(server.timeout || 0);
    }
    const Request = settings.IncomingMessage;
    const request = Request === IncomingMessage ? new IncomingMessage() : new Request(this.socket);
    request[kSource] = this;
    request.url = url;
    request.method = METHOD_NAMES[methodOrStatusOf(summary)];
    if (server.joinDuplicateHeaders) request.joinDuplicateHeaders = true;
    fillHead(request, summary, fields);
    this.incoming = request;
    enterRequest(request);
    this.wasAskedToSwitch = request.upgrade === true;
    if (request.upgrade && this.tryUpgrade(request, summary)) return;

    const response = this.createResponse(request, summary);
    if (settings.optimizesEmptyRequests && (summary & HAS_FRAMING) === 0)
      request._dumpAndCloseReadable();
    this.isDispatching = true;
    try {
      const dispatch = tracking.wrap?.('HTTPINCOMINGMESSAGE', this.dispatch, {}, true);
      if (dispatch) dispatch.call(this, request, response, summary);
      else this.dispatch(request, response, summary);
      this.isDispatching = false;
    } finally {
      const hasThrown = this.isDispatching;
      this.isDispatching = false;
      if ((summary & IS_WHOLE) !== 0) this.onComplete('');
      // With no tick queued, ours would be the next thing to run, so it need not be queued either.
      if (this.sent !== null && (schedule[HAS_TICKS] !== 0 || this.incoming !== null || hasThrown))
        this.settleLater();
    }
    const { sent } = this;
    this.sent = null;
    if (sent !== null) settle(sent);
  }

  createResponse(request: IncomingMessage, summary: number): ServerResponse {
    const { server } = this;
    const settings = server[kSettings];
    const Response = settings.ServerResponse;
    const highWaterMark = this.madeSocket?.writableHighWaterMark ?? server.highWaterMark;
    const response =
      Response === ServerResponse
        ? new ServerResponse(request)
        : new Response(request, {
            highWaterMark,
            rejectNonStandardBodyWrites: server.rejectNonStandardBodyWrites,
          });
    response[kConnection] = this;
    if (response[kHighWaterMark] !== highWaterMark) response[kHighWaterMark] = highWaterMark;
    response._keepAliveTimeout = server.keepAliveTimeout;
    response.shouldKeepAlive = (summary & KEEPS_ALIVE) !== 0 && !settings.isDraining;
    if (server.rejectNonStandardBodyWrites) response[kRejectsBody] = true;
    if (settings.uniqueHeaders !== null) response[kUniqueHeaders] = settings.uniqueHeaders;
    const strictness = strictnessOf(server);
    if (strictness !== 0) response[kStrictness] = strictness;
    if (startedRequests.hasSubscribers)
      startedRequests.publish({ request, response, socket: this.socket, server });
    if (isObserved('http')) observe(request, response);

    if (this.active === null) this.giveTurn(response);
    else {
      response._onPendingData = (change) => this.countWaiting(change);
      this.waiting ??= [];
      this.waiting.push(response);
      if (this.isBackedUp()) {
        this.isFlooded = true;
        this.pause();
      }
    }
    return response;
  }

  dispatch(request: IncomingMessage, response: ServerResponse, summary: number): void {
    const { server } = this;
    if (request.httpVersion !== '1.1') {
      server.emit('request', request, response);
      return;
    }
    const limit = server.maxRequestsPerSocket;
    const isLimited = typeof limit === 'number' && limit > 0;
    if (isLimited) {
      response._maxRequestsPerSocket = limit;
      response.maxRequestsOnConnectionReached = ++this.requests >= limit;
    }
    if ((summary & HAS_HOST) === 0 && server.requireHostHeader) {
      response.writeHead(400, ['Connection', 'close']).end();
    } else if (isLimited && this.requests > limit) {
      server.emit('dropRequest', request, this.socket);
      response.writeHead(503).end();
    } else if ((summary & HAS_EXPECT) === 0) {
      server.emit('request', request, response);
    } else if (!/\b100-continue\b/i.test(`${request.headers.expect}`)) {
      if (!server.emit('checkExpectation', request, response)) response.writeHead(417).end();
    } else {
      response._expect_continue = true;
      if (server.emit('checkContinue', request, response)) return;
      response.writeContinue();
      server.emit('request', request, response);
    }
  }

  onBody(chunk: Uint8Array): void {
    const request = this.incoming;
    if (request === null || request._dumped) return;
    enterRequest(request);
    if (!request.push(chunk)) this.pause();
  }

  onComplete(trailers: string): void {
    const request = this.incoming;
    this.incoming = null;
    if (request !== null) {
      enterRequest(request);
      completeMessage(request, trailers);
    }
    if (this.isPaused || this.handle === null) this.resumeBody();
  }

  resumeBody(): void {
    if (!this.isFlooded && !this.isClosed) this.resume();
  }

  giveTurn(response: ServerResponse): void {
    this.active = response;
    response[kSink] = this;
    if (this.madeSocket !== null) response.assignSocket(this.madeSocket);
  }

  onSocketMade(socket: HttpSocket): void {
    socket._httpMessage = this.active;
    if (this.active === null) return;
    this.active.socket = socket;
    // On a socket, only a chunked body is held back.
    if (!this.active.chunkedEncoding) sendHeld(this.active);
  }

  sendWhole(
    response: OutgoingMessage,
    before: string,
    body: Chunk,
    isLatin1: boolean,
    after: string,
  ): void {
    if (!this.writeDirectly(before, body, isLatin1, after)) {
      const { socket } = this;
      if (!socket.destroyed)
        socket.write('', 'latin1', (error?: Error | null) => settle(response, error));
      return;
    }
    this.sent = response;
    // After the last response, the rest of what has been read may yet turn out to be a fault.
    if (!this.isDispatching || response._eventsCount > 0 || response._last) this.settleLater();
  }

  settleLater(): void {
    nextTick(settle, this.sent as OutgoingMessage);
    this.sent = null;
  }

  beforeFinish(response: ServerResponse): void {
    const request = response.req;
    if (finishedResponses.hasSubscribers) {
      finishedResponses.publish({ request, response, socket: this.socket, server: this.server });
    }
    if (isWatched(request) && !isBeingRead(request)) request._dump();
    if (this.active !== response) return;
    this.parser.responseEnded(response.statusCode | 0, response._last === true);
    this.active = null;
    if (this.madeSocket !== null) response.detachSocket(this.madeSocket);
    response[kSink] = null;
    if (response._last) {
      if (this.madeSocket !== null) this.destroySoon();
      return;
    }
    const next = this.waiting?.shift();
    if (next !== undefined) {
      nextTick(closeExchange, response); // Before anything that the next one has written is reported.
      void this.socket; // What it has written so far is waiting for one.
      this.giveTurn(next);
    } else this.keepAlive();
    if (this.isFlooded) this.onDrain();
  }

  afterFinish(response: ServerResponse): void {
    // A bare connection outlasts the ticks and promises that follow, which may ask for its address.
    if (response._last && this.isBare) queueMicrotask(() => nextTick(() => this.destroySoon()));
    else if (response._last && !this.madeSocket?.writableEnded) this.destroySoon();
    if (schedule[HAS_TICKS] === 0 && response._eventsCount === 0) closeExchange(response);
    else nextTick(closeExchange, response);
  }

  keepAlive(): void {
    const { keepAliveTimeout: timeout, keepAliveTimeoutBuffer: buffer } = this.server;
    if (!(timeout > 0 && timeout < Number.POSITIVE_INFINITY)) return;
    this.isKeptAlive = true;
    this.setTimeout(timeout + (Number.isFinite(buffer) && buffer >= 0 ? buffer : 1000));
  }

  /** No request is being read, and no response is unwritten or unsent. */
  get isIdle(): boolean {
    const { active } = this;
    if (active === null) return this.parser.isIdle();
    const isSent = active.finished && active.writableLength === 0 && !this.handle?.queued();
    return isSent && !this.waiting?.length && this.incoming === null;
  }

  isBackedUp(): boolean {
    const socket = this.madeSocket;
    return (
      (this.waiting?.length ?? 0) >= MOST_WAITING ||
      Boolean(socket?.writableNeedDrain) ||
      this.waitingBytes >= (socket?.writableHighWaterMark ?? this.highWaterMark)
    );
  }

  countWaiting(change: number): void {
    this.waitingBytes += change;
    if (change < 0) this.relieve();
  }

  relieve(): void {
    if (!this.isFlooded || (this.isBackedUp() && this.waiting?.length)) return;
    this.isFlooded = false;
    this.resumeBody();
  }

  onDrain(): void {
    this.relieve();
    if (this.active !== null && !this.madeSocket?.writableNeedDrain) emitDrain(this.active);
  }

  tryUpgrade(request: IncomingMessage, summary: number): boolean {
    const isConnect = request.method === 'CONNECT';
    request.upgrade = isConnect || Boolean(this.server.shouldUpgradeCallback(request));
    if (!request.upgrade) return false;
    const hasBody = !isConnect && (summary & IS_WHOLE) === 0;
    this.parser.upgrade(hasBody);
    this.upgrade = { request };
    if (hasBody) nextTick(() => this.upgradeEarly(request));
    else this.onComplete('');
    return true;
  }

  /** For a body that did not all come with its head. */
  upgradeEarly(request: IncomingMessage): void {
    if (this.isClosed) return;
    const stream = new (require('#http/upgrade_stream').UpgradeStream)(this.socket, request);
    this.upgrade = { request, stream };
    this.announceUpgrade(request, stream, Buffer.alloc(0));
  }

  announceUpgrade(
    request: IncomingMessage,
    stream: { destroy(): unknown },
    head: Uint8Array,
  ): void {
    const event = request.method === 'CONNECT' ? 'connect' : 'upgrade';
    this.server[kSettings].onUpgrade?.(request, this.socket);
    if (!this.server.emit(event, request, stream, head)) stream.destroy();
  }

  onSwitched(rest: Uint8Array): void {
    const { request, stream } = this.upgrade as NonNullable<ServerConnection['upgrade']>;
    const socket = this.release();
    if (stream) stream.open(rest);
    else this.announceUpgrade(request, socket, rest);
  }

  override release(): HttpSocket {
    const socket = super.release();
    this.isClosed = true;
    this.server[kSettings].connections.delete(this);
    return socket;
  }

  letGo(): void {
    const socket = this.release();
    this.parser.close();
    this.active?.detachSocket(socket);
  }

  onError(error: Error): void {
    // The first failure is enough: this may be the error that we destroyed the socket with.
    if (!this.hasFailed) this.fail(error);
  }

  onOverdue(): void {
    if (this.wasOverdue) return;
    this.wasOverdue = true;
    this.fail(plainError('ERR_HTTP_REQUEST_TIMEOUT', 'Request timeout'));
  }

  onFault(error: Error): void {
    // An ordinary handler may switch protocols by itself, and what follows is then not HTTP.
    if (this.wasAskedToSwitch && this.incoming === null && this.isOverheard) this.parser.close();
    else this.fail(error);
  }

  fail(error: Error & { code?: string }): void {
    const { socket } = this;
    if (this.hasFailed && socket.destroyed) return;
    this.hasFailed = true;
    debug?.('server: client error: %s', error.message);
    if (this.server.emit('clientError', error, socket)) return;
    if (socket.writable && !socket._httpMessage?._headerSent && !this.upgrade?.stream) {
      const status = REFUSALS[`${error.code}`] ?? 400;
      socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
    }
    socket.destroy(error);
  }

  onTimeout(): void {
    const { socket } = this;
    const heard = [this.incoming, this.active, this.server].map((party) =>
      party?.emit('timeout', socket),
    );
    if (!heard.includes(true)) socket.destroy();
  }

  onPeerEnd(): void {
    const { socket, hasFailed } = this;
    this.parser.end(this);
    if (this.hasFailed && !hasFailed) return;
    const last = this.waiting?.at(-1) ?? this.active;
    if (this.server.httpAllowHalfOpen && last) last._last = true;
    else socket.end();
  }

  onClose(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.parser.close();
    this.server[kSettings].connections.delete(this);
    const { active, incoming, waiting, madeSocket } = this;
    if (madeSocket !== null) madeSocket.parser = null;
    if (active === null && incoming === null && !waiting?.length) return;
    this.incoming = this.waiting = null;
    const responses = [active ?? [], waiting ?? []].flat();
    for (const { req } of responses) {
      req.destroy(connectionReset('aborted'));
      abandon(req);
    }
    if (incoming?.upgrade) incoming.destroy(connectionReset('aborted'));
    for (const response of responses) emitClose(response);
  }
}
