import { checkFunction } from '#internal/arguments';
import { nextTick } from '#internal/ticks';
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
import {
  asObject,
  authorityOf,
  completeResponse,
  copyFields,
  draft,
  type Fields,
  type Headers,
  isBodiless,
  REQUEST,
  RESPONSE,
} from './headers';
import { serverChannels } from './observation';
import { copyOptional } from './options';
import { Http2Stream, openExchange } from './stream';

export interface RespondOptions {
  endStream?: boolean;
  waitForTrailers?: boolean;
  sendDate?: boolean;
}

const NO_OPTIONS: RespondOptions = {};

/** The stream's exchange, if a response can still be begun. */
export function unanswered(stream: Http2Stream): Exchange {
  const exchange = openExchange(stream);
  if (exchange.flags & HEADERS_SENT) throw http2Error('HEADERS_SENT');
  return exchange;
}

export function sendResponse(exchange: Exchange, fields: Fields, ending: number): void {
  const { connection, stream } = exchange;
  draft(fields, RESPONSE, connection.isStrict);
  connection.handle?.respond(exchange.id, ending);
  exchange.flags |= HEADERS_SENT;
  exchange.sentFields = fields;
  if (ending === WITH_HEADERS) exchange.endWithHeaders();
  if (serverChannels.finish.hasSubscribers) {
    const flags = ending === WITH_HEADERS ? 1 : ending === WITH_TRAILERS ? 2 : 0;
    serverChannels.finish.publish({ stream, headers: stream.sentHeaders, flags });
  }
}

export function announceStream(stream: Http2Stream, headers: Headers): void {
  const { created, start } = serverChannels;
  if (created.hasSubscribers) created.publish({ stream, headers });
  if (start.hasSubscribers) start.publish({ stream, headers });
}

export class ServerHttp2Stream extends Http2Stream {
  get pushAllowed(): boolean {
    const { connection } = this[kExchange];
    if (this.destroyed || this.closed || connection.isClosed || connection.isDestroyed)
      return false;
    return connection.session.remoteSettings.enablePush === true;
  }

  override respond(headers?: unknown, given?: unknown): void {
    const exchange = unanswered(this);
    const options =
      given === undefined ? NO_OPTIONS : copyOptional<RespondOptions>(given, 'options');
    const fields = copyFields(headers);
    const status = completeResponse(fields, options.sendDate);
    const isEmpty = options.endStream || isBodiless(status) || exchange.flags & HEAD_REQUEST;
    const isOver = this.writableEnded && this.writableLength === 0;
    const ending = options.waitForTrailers ? WITH_TRAILERS : isOver ? WITH_HEADERS : AFTER_BODY;
    sendResponse(exchange, fields, isEmpty ? WITH_HEADERS : ending);
  }

  respondWithFD(fd: unknown, headers?: unknown, options?: unknown): void {
    require('#http2/files').respondWithFD(this, fd, headers, options);
  }

  respondWithFile(path: unknown, headers?: unknown, options?: unknown): void {
    require('#http2/files').respondWithFile(this, path, headers, options);
  }

  additionalHeaders(headers?: unknown): void {
    const exchange = openExchange(this);
    if (this.headersSent) throw http2Error('HEADERS_AFTER_RESPOND');
    const fields = asObject(copyOptional<Headers>(headers, 'headers'));
    if (fields[':status'] != null) {
      const status = (fields[':status'] as number) | 0;
      if (status === 101) throw http2Error('STATUS_101');
      if (status < 100 || status >= 200) throw http2Error('INVALID_INFO_STATUS', status);
      fields[':status'] = status;
    }
    draft(fields, RESPONSE, exchange.connection.isStrict);
    exchange.connection.handle?.inform(exchange.id);
    exchange.sentInfoHeaders = [...(exchange.sentInfoHeaders ?? []), fields];
  }

  pushStream(headers: unknown, given?: unknown, last?: unknown): void {
    if (!this.pushAllowed) throw http2Error('PUSH_DISABLED');
    const { connection, id, requestHeaders = {} } = openExchange(this);
    if (id % 2 === 0) throw http2Error('NESTED_PUSH');
    const callback = typeof given === 'function' ? given : last;
    checkFunction(callback, 'callback');
    const options = copyOptional<RespondOptions>(given === callback ? undefined : given, 'options');
    const fields = asObject(copyOptional<Headers>(headers, 'headers'));
    fields[':method'] ??= 'GET';
    if (authorityOf(fields) === undefined) fields[':authority'] = authorityOf(requestHeaders);
    fields[':scheme'] ??= requestHeaders[':scheme'];
    fields[':path'] ??= '/';
    draft(fields, REQUEST, connection.isStrict);
    let promisedId: number;
    try {
      promisedId = connection.handle?.promise(id) ?? 0;
    } catch (error) {
      nextTick(callback, error);
      return;
    }
    const pushed = new ServerHttp2Stream(connection);
    const exchange = pushed[kExchange];
    exchange.begin(promisedId);
    exchange.sentFields = fields;
    pushed.push(null);
    if (fields[':method'] === 'HEAD') exchange.flags |= HEAD_REQUEST;
    if (options.endStream || pushed.headRequest) pushed.end();
    announceStream(pushed, fields);
    nextTick(callback, null, pushed, fields, 0);
  }
}
