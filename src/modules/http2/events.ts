// Where a native session (protocols/http2/session.h) reports what happens on it.
import { enterRequest } from '#http/request_frame';
import { setFrame } from '#internal/async_frame';
import { receivedBytes } from '#net/handle';
import { now } from '#perf_hooks/entries';
import { setImmediate } from '#timers/index';
import type { Connection, Question } from './connection';
import { http2Error, NO_ERROR, REFUSED_STREAM } from './errors';
import {
  CLOSED,
  END_AFTER_HEADERS,
  type Exchange,
  HEAD_REQUEST,
  HEADERS_SENT,
  kExchange,
  TRAILERS_READY,
} from './exchange';
import { authorityOf, fieldOf, type Headers, headersFrom } from './headers';
import { clientChannels } from './observation';
import { announceStream, ServerHttp2Stream } from './server_stream';
import { originsOf } from './session';
import { ClientHttp2Stream } from './stream';

// By `Event::Kind`. Those up to `LAST_FRAME` concern one stream.
const HEADERS = 0;
const DATA = 1;
const END = 2;
const WRITTEN = 3;
const WANT_TRAILERS = 4;
const STREAM_CLOSED = 5;
const LAST_FRAME = 6;
const FRAME_ERROR = 7;
const SETTINGS = 8;
const SETTINGS_ACK = 9;
const PING = 10;
const PING_ACK = 11;
const GOAWAY = 12;
const ALT_SVC = 13;
const ORIGIN = 14;
const FAILED = 15;
const WOUND_DOWN = 16;
const OUTPUT = 17;

// By `nghttp2_headers_category`.
const OF_REQUEST = 0;
const OF_RESPONSE = 1;
const OF_PUSHED_RESPONSE = 2;

const END_STREAM = 1;
const MISDIRECTED = 421;

function onRequest(
  connection: Connection,
  id: number,
  flags: number,
  headers: Headers,
  raw: unknown,
) {
  if (connection.isClosed) {
    connection.handle?.reset(id, REFUSED_STREAM);
    return;
  }
  const { isServer } = connection;
  if (isServer) enterRequest({ method: headers[':method'], url: headers[':path'] ?? '' });
  const stream = isServer ? new ServerHttp2Stream(connection) : new ClientHttp2Stream(connection);
  const exchange = stream[kExchange];
  exchange.begin(id);
  exchange.times?.noteHeaders();
  if (isServer) {
    exchange.requestHeaders = headers;
    if (headers[':method'] === 'HEAD') {
      exchange.flags |= HEAD_REQUEST;
      exchange.endWithHeaders();
    }
    if (flags & END_STREAM) {
      exchange.flags |= END_AFTER_HEADERS;
      stream.push(null);
    }
    announceStream(stream, headers);
  } else {
    exchange.flags |= HEADERS_SENT;
    exchange.endWithHeaders();
    for (const channel of [clientChannels.created, clientChannels.start])
      if (channel.hasSubscribers) channel.publish({ stream, headers });
  }
  connection.session.emit('stream', stream, headers, flags, raw);
}

function onHeaders(
  exchange: Exchange,
  kind: number,
  flags: number,
  headers: Headers,
  raw: unknown,
) {
  const { stream, connection, sentFields } = exchange;
  const status = headers[':status'] as number | undefined;
  const isLast = (flags & END_STREAM) !== 0;
  let name = isLast ? 'trailers' : 'headers';
  if (kind === OF_PUSHED_RESPONSE) name = 'push';
  else if (status !== undefined && (status >= 200 || (kind === OF_RESPONSE && isLast)))
    name = 'response';
  if (status === MISDIRECTED && connection.encrypted && sentFields) {
    const origin = `${fieldOf(sentFields, ':scheme')}://${authorityOf(sentFields)}`;
    originsOf(connection).delete(origin);
  }
  exchange.times?.noteHeaders();
  if (name === 'push' || name === 'response') {
    if (isLast) exchange.flags |= END_AFTER_HEADERS;
    if (clientChannels.finish.hasSubscribers)
      clientChannels.finish.publish({ stream, headers, flags });
  }
  if (status === 100) stream.emit('continue');
  try {
    stream.emit(name, headers, flags, raw);
  } finally {
    if (isLast) exchange.endInput();
  }
}

function onStreamEvent(exchange: Exchange, kind: number, code: number, payload: unknown): void {
  const { stream } = exchange;
  if (kind === DATA) exchange.onData(receivedBytes(payload));
  else if (kind === WRITTEN) exchange.finishWrite();
  else if (kind === STREAM_CLOSED) exchange.onNativeClose(code);
  else if (kind === LAST_FRAME) exchange.afterLastFrame();
  else if (kind === END) {
    exchange.endInput();
    stream.read(0);
  } else if (kind === WANT_TRAILERS && (exchange.flags & CLOSED) === 0) {
    exchange.flags |= TRAILERS_READY;
    if (!stream.emit('wantTrailers')) stream.sendTrailers({});
  }
}

function onFrameError(connection: Connection, id: number, type: number, code: number): void {
  const stream = connection.exchanges.get(id)?.stream;
  (stream ?? connection.session).emit('frameError', type, code, id);
  setImmediate(() => {
    stream?.close(code);
    connection.session.close();
  });
}

function onGoaway(connection: Connection, code: number, lastId: number, data: Uint8Array): void {
  const { session } = connection;
  connection.goawayCode = code;
  connection.goawayLastStreamID = lastId;
  session.emit('goaway', code, lastId, data.length > 0 ? data : undefined);
  if (code === NO_ERROR) session.close();
  else session.destroy(http2Error('SESSION_ERROR', code), NO_ERROR);
}

function onOrigins(connection: Connection, origins: string[]): void {
  if (!connection.encrypted) return;
  const known = originsOf(connection);
  const limit = connection.options.maxOriginSetSize ?? 128;
  for (const origin of origins) {
    if (known.add(origin).size <= limit) continue;
    connection.session.destroy(http2Error('TOO_MANY_ORIGINS', limit));
    return;
  }
  connection.session.emit('origin', origins);
}

function onSessionEvent(connection: Connection, kind: number, id: number, payload: unknown): void {
  const { session } = connection;
  if (kind === SETTINGS) {
    connection.remoteSettings = undefined;
    if (session.listenerCount('remoteSettings'))
      session.emit('remoteSettings', session.remoteSettings);
  } else if (kind === SETTINGS_ACK) {
    const { askedAt, onAnswer } = connection.settingsChanges.shift() as Question;
    connection.localSettings = undefined;
    const settings = session.localSettings;
    onAnswer?.(null, settings, now() - askedAt);
    session.emit('localSettings', settings);
  } else if (kind === PING_ACK) {
    const { askedAt, onAnswer } = connection.pings.shift() as Question;
    connection.pingRTT = now() - askedAt;
    onAnswer?.(null, connection.pingRTT, receivedBytes(payload));
  } else if (kind === OUTPUT) {
    const { socket, handle } = connection;
    // As with a socket, a write is done no sooner than the peer could have seen it.
    const onDone = () => setImmediate(() => handle?.outputDone());
    if (socket?.writable) socket.write(receivedBytes(payload), onDone);
  } else if (kind === ALT_SVC) {
    const [origin, value] = payload as string[];
    session.emit('altsvc', value, origin, id);
  } else if (kind === PING) session.emit('ping', receivedBytes(payload));
  else if (kind === ORIGIN) onOrigins(connection, payload as string[]);
  else if (kind === FAILED) session.destroy(payload);
  else if (kind === WOUND_DOWN) session.destroy();
}

export function onEvent(
  connection: Connection,
  kind: number,
  id: number,
  code: number,
  detail: number,
  payload: unknown,
  merged: [string[], string[]] | undefined,
): void {
  if (kind !== OUTPUT) connection.timer?.refresh();
  if (kind === HEADERS && detail === OF_REQUEST) {
    onRequest(connection, id, code, headersFrom(payload as string[], merged), payload);
  } else if (kind <= LAST_FRAME) {
    const exchange = connection.exchanges.get(id);
    if (exchange === undefined) return;
    exchange.timer?.refresh();
    setFrame(exchange.frame);
    if (kind === HEADERS)
      onHeaders(exchange, detail, code, headersFrom(payload as string[], merged), payload);
    else onStreamEvent(exchange, kind, code, payload);
  } else if (kind === FRAME_ERROR) onFrameError(connection, id, detail, code);
  else if (kind === GOAWAY) onGoaway(connection, code, detail, receivedBytes(payload));
  else onSessionEvent(connection, kind, id, payload);
}
