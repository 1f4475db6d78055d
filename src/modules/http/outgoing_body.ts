// How an outgoing message's body is framed, held back while corked, and put on the wire.
import { gather } from '#binding/net';
import { LATIN1, UTF8 } from '#buffer/encodings';
import { Buffer } from '#buffer/index';
import { plainError } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { type Chunk, type Encoding, idOf, sendable } from '#net/chunks';
import type { Done } from '#net/socket';
import { streamDestroyed } from '#stream/errors';
import type { MessageSink, OutgoingMessage } from './outgoing';
import { FOLLOWS_BODY_ENCODING } from './outgoing_headers';

export type { Chunk };

export interface Write {
  data: Chunk;
  encoding: Encoding;
  callback: Done | null | undefined;
}

export const kStreaming: unique symbol = Symbol('kStreaming');
/** `FOLLOWS_BODY_ENCODING`, and these. */
export const kProgress: unique symbol = Symbol('kProgress');
export const NEEDS_DRAIN = 1 << 0;
export const FLUSHED = 1 << 1;

/** What a message needs only if it is not sent in one go. */
export class Streaming {
  /** Framed, and waiting for a socket. */
  writes: Write[] = [];
  /** Not framed yet: what is written while corked makes one chunk. */
  held: Write[] = [];
  heldSize = 0;
  corks = 0;
  bodySize = 0;
  failure: Error | null = null;
  endCallbacks: Done[] = [];
}

export function streamingOf(message: OutgoingMessage): Streaming {
  message[kStreaming] ??= new Streaming();
  return message[kStreaming];
}

export const sizeOf = (chunk: Chunk, encoding?: Encoding): number =>
  typeof chunk === 'string' ? Buffer.byteLength(chunk, encoding as string) : chunk.byteLength;

const sizeLine = (size: number): string => `${size.toString(16)}\r\n`;

const sharesUtf8 = (message: OutgoingMessage, id: number | undefined): boolean =>
  id === UTF8 && (message[kProgress] & FOLLOWS_BODY_ENCODING) !== 0;

/** Whether the head can go in one string with `data`. */
export function joinsHead(message: OutgoingMessage, data: Chunk, encoding: Encoding): boolean {
  const id = idOf(data, encoding);
  if (id === LATIN1 || sharesUtf8(message, id)) return true;
  return id === UTF8 && !/[\x80-\xff]/.test(message._header as string);
}

export function enforceLength(message: OutgoingMessage, added: number, isEnd: boolean): void {
  const streaming = streamingOf(message);
  const promised = Number(/\r\ncontent-length: *(\d+)/i.exec(message._header ?? '')?.[1]);
  const size = streaming.bodySize + added;
  if (
    message._hasBody &&
    !message.chunkedEncoding &&
    (size > promised || (isEnd && size < promised))
  ) {
    throw plainError(
      'ERR_HTTP_CONTENT_LENGTH_MISMATCH',
      `Response body's content-length of ${size} byte(s) does not match the content-length of ${promised} byte(s) set in header`,
    );
  }
  streaming.bodySize = size;
}

export function hold(
  message: OutgoingMessage,
  chunk: Chunk,
  encoding: Encoding,
  callback?: Done,
): void {
  const streaming = streamingOf(message);
  const id = idOf(chunk, encoding);
  const data = sendable(chunk, id, encoding);
  const plain = id === LATIN1 ? 'latin1' : 'utf8';
  streaming.heldSize += sizeOf(data, plain);
  streaming.held.push({
    data,
    encoding: plain,
    callback: typeof callback === 'function' ? callback : null,
  });
}

/** How many bytes `sendHeld` would write. */
export function heldLength(message: OutgoingMessage): number {
  const streaming = message[kStreaming];
  if (!streaming?.held.length) return 0;
  const { heldSize } = streaming;
  const framing = message.chunkedEncoding && heldSize > 0 ? sizeLine(heldSize).length + 2 : 0;
  return heldSize + framing + (message._headerSent ? 0 : (message._header?.length ?? 0));
}

export function dropHeld(message: OutgoingMessage): void {
  const streaming = streamingOf(message);
  streaming.heldSize = 0;
  for (const { callback } of streaming.held.splice(0))
    if (callback) nextTick(callback, streamDestroyed('write'));
}

/** Sends what is held as one chunk. Returns whether there is room for more. */
export function sendHeld(message: OutgoingMessage): boolean {
  const streaming = message[kStreaming];
  if (!streaming?.held.length) return true;
  if (message.socket?.destroyed) {
    dropHeld(message);
    return false;
  }
  const { held, heldSize } = streaming;
  streaming.held = [];
  streaming.heldSize = 0;
  const isFramed = message.chunkedEncoding && heldSize > 0;
  if (isFramed) message._send(sizeLine(heldSize), 'latin1');
  let hasRoom = true;
  for (const { data, encoding, callback } of held)
    hasRoom = message._send(data, encoding, callback);
  return isFramed ? message._send('\r\n', 'latin1') : hasRoom;
}

/** Whether the rest of the message can go to the sink in one call. */
export function canSendDirectly(message: OutgoingMessage, sink: MessageSink): boolean {
  return sink.isDirect && message.outputSize === 0 && !message[kStreaming]?.held.some(hasCallback);
}
const hasCallback = (write: Write): boolean => write.callback !== null;

/** Sends the head if it has not gone, what is held, `chunk`, and `ending`. */
export function sendDirectly(
  message: OutgoingMessage,
  sink: MessageSink,
  chunk: Chunk,
  encoding: Encoding,
  ending: string,
): void {
  const id = idOf(chunk, encoding);
  const body = sendable(chunk, id, encoding);
  const streaming = message[kStreaming];
  let before = message._headerSent ? '' : (message._header as string);
  let after = ending;
  message._headerSent = true;
  const size = message.chunkedEncoding ? sizeOf(body, encoding) + (streaming?.heldSize ?? 0) : 0;
  if (size > 0) {
    before += sizeLine(size);
    after = `\r\n${ending}`;
  }
  if (streaming?.held.length) {
    gather(before, true);
    for (const write of streaming.held.splice(0)) gather(write.data, write.encoding === 'latin1');
    streaming.heldSize = 0;
    sink.sendWhole(message, '', body, id === LATIN1, after);
  } else if (size === 0 && body.length > 0 && sharesUtf8(message, id)) {
    sink.sendWhole(message, '', before + body, false, after);
  } else {
    sink.sendWhole(message, before, body, id === LATIN1, after);
  }
}
