import { channel } from '#diagnostics_channel/index';
import { checkInteger, checkObject } from '#internal/arguments';
import { callableClass } from '#internal/callable_class';
import { invalidArgValue, plainError, rangeError } from '#internal/errors';
import { interned } from '#internal/interned';
import type { Done } from '#net/socket';
import { hasInvalidChar, headersSent, invalidChar, shown } from './header_checks';
import type { IncomingMessage } from './incoming';
import {
  emitClose,
  type HttpSocket,
  kOnFinish,
  kSink,
  OutgoingMessage,
  type OutgoingOptions,
} from './outgoing';
import { linkHeader } from './early_hints';
import { kHeaders, linesOf } from './outgoing_headers';
import type { ServerConnection } from './server_connection';
import { STATUS_CODES } from './status_codes';

/** The connection that the request came on, if it came to a server. */
export const kConnection: unique symbol = Symbol('kConnection');

const createdResponses = channel('http.server.response.created');

const invalidStatus = (status: unknown): Error =>
  rangeError('ERR_HTTP_INVALID_STATUS_CODE', `Invalid status code: ${shown(status)}`);

// The line last used with each status: its reason is nearly always the same one.
const lastReasons: unknown[] = new Array(1000).fill(undefined);
const lastLines: string[] = new Array(1000).fill('');

function statusLine(status: number, reason: unknown): string {
  if (lastReasons[status] === reason) return lastLines[status];
  const text = `${reason}`;
  if (hasInvalidChar(text)) throw invalidChar('statusMessage');
  lastReasons[status] = text;
  lastLines[status] = interned(`HTTP/1.1 ${status} ${text}\r\n`);
  return lastLines[status];
}

function mergeHeaders(response: ServerResponse, headers: object): void {
  if (!Array.isArray(headers)) {
    for (const name of Object.keys(headers))
      if (name) response.setHeader(name, headers[name as never]);
    return;
  }
  if (headers.length % 2 !== 0) throw invalidArgValue('headers', headers);
  for (let at = 0; at < headers.length; at += 2) response.removeHeader(headers[at]);
  for (let at = 0; at < headers.length; at += 2) {
    if (headers[at]) response.appendHeader(headers[at], headers[at + 1]);
  }
}

function closeWithSocket(this: HttpSocket): void {
  if (this._httpMessage) emitClose(this._httpMessage);
}

class ServerResponseMembers extends OutgoingMessage {
  declare [kConnection]: ServerConnection | null;
  declare req: IncomingMessage;
  declare statusCode: number;
  declare statusMessage: string | undefined;
  declare _sent100: boolean;
  declare _expect_continue: boolean;

  override [kOnFinish](isAfter: boolean): void {
    if (isAfter) this[kConnection]?.afterFinish(this);
    else this[kConnection]?.beforeFinish(this);
  }

  assignSocket(socket: HttpSocket): void {
    if (socket._httpMessage) {
      throw plainError('ERR_HTTP_SOCKET_ASSIGNED', 'ServerResponse has an already assigned socket');
    }
    socket._httpMessage = this;
    if (this[kSink] === null) socket.on('close', closeWithSocket);
    this.socket = socket;
    this.emit('socket', socket);
    this._flush();
  }

  detachSocket(socket: HttpSocket): void {
    if (this[kSink] === null) socket.removeListener('close', closeWithSocket);
    socket._httpMessage = null;
    this[kSink] = null;
    this.socket = null;
  }

  writeInformation(status: unknown, headers?: object | null, callback?: Done): boolean {
    if (this._header) throw headersSent('write');
    checkInteger(status, 'statusCode', 100, 199);
    if (status === 101) throw invalidStatus(status);
    if (headers != null && !Array.isArray(headers)) checkObject(headers, 'headers');
    const lines = headers ? linesOf(this, headers) : '';
    const head = `${statusLine(status, STATUS_CODES[status] ?? 'unknown')}${lines}\r\n`;
    return this._writeRaw(head, 'latin1', callback);
  }

  writeContinue(callback?: Done): void {
    this.writeInformation(100, null, callback);
    this._sent100 = true;
  }

  writeProcessing(callback?: Done): void {
    this.writeInformation(102, null, callback);
  }

  writeEarlyHints(hints: Record<string, unknown>, callback?: Done): void {
    checkObject(hints, 'hints');
    const { link, ...others } = hints;
    if (link == null) return;
    const Link = linkHeader(link);
    if (Link !== '') this.writeInformation(103, { Link, ...others }, callback);
  }

  override _implicitHeader(): void {
    this.writeHead(this.statusCode);
  }

  writeHead(given: number, reason?: string | object | null, last?: object | null): this {
    if (this._header) throw headersSent('write');
    const status = given | 0;
    if (status < 100 || status > 999) throw invalidStatus(given);
    let headers = last;
    if (typeof reason === 'string') this.statusMessage = reason;
    else {
      this.statusMessage ||= STATUS_CODES[status] || 'unknown';
      headers ??= reason;
    }
    this.statusCode = status;
    if (this[kHeaders]) {
      if (headers) mergeHeaders(this, headers);
      headers = this[kHeaders];
    }
    const line = statusLine(status, this.statusMessage);
    if (status === 204 || status === 304 || status < 200) this._hasBody = false;
    // The client may or may not send the body that was never asked for.
    if (this._expect_continue && !this._sent100) this.shouldKeepAlive = false;
    this._storeHeader(line, headers);
    return this;
  }
}

Object.assign(ServerResponseMembers.prototype, {
  statusCode: 200,
  sendDate: true,
  statusMessage: undefined,
  _sent100: false,
  _expect_continue: false,
});

export type ServerResponse = ServerResponseMembers;

export const ServerResponse = callableClass(function ServerResponse(
  this: ServerResponseMembers,
  request: IncomingMessage,
  options?: OutgoingOptions,
) {
  OutgoingMessage.call(this, options);
  this.req = request;
  this.statusCode = 200;
  this[kConnection] = null;
  if (request.method === 'HEAD') this._hasBody = false;
  if ((request.httpVersionMajor as number) < 1 || (request.httpVersionMinor as number) < 1) {
    this.useChunkedEncodingByDefault = /\bchunked\b/i.test(`${request.headers?.te}`);
    this.shouldKeepAlive = false;
  }
  if (createdResponses.hasSubscribers) createdResponses.publish({ request, response: this });
}, ServerResponseMembers);
