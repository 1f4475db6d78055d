// Turns a server's stream into the request and response of HTTP/1's API.
import type { EventEmitter } from '#events/emitter';
import type { Headers } from './headers';
import type { SessionOptions } from './options';
import { Http2ServerRequest } from './request';
import { Http2ServerResponse } from './response';
import type { ServerHttp2Stream } from './server_stream';

function refuse(response: Http2ServerResponse, status: number): void {
  response.statusCode = status;
  response.end();
}

export function serveStream(
  server: EventEmitter,
  options: SessionOptions,
  stream: ServerHttp2Stream,
  headers: Headers,
  rawHeaders: string[],
): void {
  const Request = (options.Http2ServerRequest ?? Http2ServerRequest) as typeof Http2ServerRequest;
  const Response = (options.Http2ServerResponse ??
    Http2ServerResponse) as typeof Http2ServerResponse;
  const request = new Request(stream, headers, undefined, rawHeaders);
  const response = new Response(stream);
  const { expect } = headers;
  if (headers[':method'] === 'CONNECT') {
    if (!server.emit('connect', request, response)) refuse(response, 405);
  } else if (expect === undefined) {
    server.emit('request', request, response);
  } else if (expect !== '100-continue') {
    if (!server.emit('checkExpectation', request, response)) refuse(response, 417);
  } else if (!server.emit('checkContinue', request, response)) {
    response.writeContinue();
    server.emit('request', request, response);
  }
}
