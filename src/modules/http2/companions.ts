// A stream's request and response, and how they hear of its events.
import { ignore } from '#stream/state';
import type { Http2ServerRequest } from './request';
import type { Http2ServerResponse } from './response';
import type { ServerHttp2Stream } from './server_stream';

export const kOnClose: unique symbol = Symbol('kOnClose');
const kCompanions: unique symbol = Symbol('kCompanions');

// Not a literal: V8 may decide to make all of those old, and then they keep their streams alive.
class Companions {
  request: Http2ServerRequest | undefined = undefined;
  response: Http2ServerResponse | undefined = undefined;
}

type Accompanied = ServerHttp2Stream & { [kCompanions]: Companions };

function onClose(this: Accompanied): void {
  const { request, response } = this[kCompanions];
  request?.[kOnClose]();
  response?.[kOnClose]();
}

function onAborted(this: Accompanied): void {
  this[kCompanions].request?.emit('aborted');
}

function onTimeout(this: Accompanied): void {
  const { request, response } = this[kCompanions];
  request?.emit('timeout');
  response?.emit('timeout');
}

/** As over HTTP/1, a stream's failure shows only as the end of its request and response. */
export function companionsOf(given: ServerHttp2Stream): Companions {
  const stream = given as Accompanied;
  if (stream[kCompanions] === undefined) {
    stream[kCompanions] = new Companions();
    stream.on('close', onClose).on('error', ignore);
    stream.on('aborted', onAborted).on('timeout', onTimeout);
  }
  return stream[kCompanions];
}
