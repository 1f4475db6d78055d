// The headers of a message that has not been sent yet, and how they become its head.
import { completeHead, headFlags } from '#binding/http';
import { checkString } from '#internal/arguments';
import { invalidArgType, invalidArgValue, plainError } from '#internal/errors';
import { checkValueFor, type HeaderName, headerName, headersSent, keyOf } from './header_checks';
import type { OutgoingMessage } from './outgoing';

/** Each `HeaderName` is followed by its value. */
export type HeaderList = unknown[];

export const kHeaders: unique symbol = Symbol('kOutHeaders');
export const kStrictness: unique symbol = Symbol('kStrictness');
export const kUniqueHeaders: unique symbol = Symbol('kUniqueHeaders');

// The bits of `http1::Outgoing`.
const KEEPS_ALIVE = 1 << 0;
const IS_CHUNKED = 1 << 1;
const SENDS_DATE = 1 << 2;
const MAY_CHUNK = 1 << 3;
const HAS_BODY = 1 << 4;
const HAS_AGENT = 1 << 5;
const OFFERS_KEEP_ALIVE_HINT = 1 << 6;
const REACHED_REQUEST_LIMIT = 1 << 7;
const FORBIDS_CHUNKS = 1 << 8;
const OMITS_CONNECTION = 1 << 9;
const OMITS_LENGTH = 1 << 10;
const OMITS_ENCODING = 1 << 11;
const IS_LAST = 1 << 12;
export const EXPECTS = 1 << 13;
const PROMISES_TRAILERS = 1 << 14;
export const FOLLOWS_BODY_ENCODING = 1 << 15;

const nameAt = (list: HeaderList, at: number) => list[at] as HeaderName;

function indexOf(list: HeaderList | null, key: string): number {
  if (list === null) return -1;
  for (let at = 0; at < list.length; at += 2) if (nameAt(list, at).key === key) return at;
  return -1;
}

function find(message: OutgoingMessage, name: unknown): number {
  checkString(name, 'name');
  const list = message[kHeaders];
  return list ? indexOf(list, keyOf(name)) : -1;
}

function namesOf(message: OutgoingMessage): HeaderName[] {
  return (message[kHeaders] ?? []).filter((_, at) => at % 2 === 0) as HeaderName[];
}

const NOTED_REMOVALS: Record<string, string | undefined> = {
  __proto__: null as never,
  connection: '_removedConnection',
  'content-length': '_removedContLen',
  'transfer-encoding': '_removedTE',
};

export const headerMethods = {
  setHeader(this: OutgoingMessage, text: string, value: unknown): OutgoingMessage {
    if (this._header) throw headersSent('set');
    const name = headerName(text);
    checkValueFor(name, value, this[kStrictness]);
    const list = this[kHeaders];
    if (!list) {
      this[kHeaders] = [name, value];
      return this;
    }
    const at = indexOf(list, name.key);
    if (at < 0) list.push(name, value);
    else {
      list[at] = name;
      list[at + 1] = value;
    }
    return this;
  },

  setHeaders(this: OutgoingMessage, headers: Map<string, unknown>): OutgoingMessage {
    if (this._header) throw headersSent('set');
    if (
      !headers ||
      Array.isArray(headers) ||
      typeof headers.keys !== 'function' ||
      typeof headers.get !== 'function'
    ) {
      throw invalidArgType('headers', ['Headers', 'Map'], headers);
    }
    const cookies = [];
    for (const [name, value] of headers) {
      if (name === 'set-cookie') cookies.push(value);
      else this.setHeader(name, value);
    }
    return cookies.length > 0 ? this.setHeader('set-cookie', cookies.flat()) : this;
  },

  appendHeader(this: OutgoingMessage, text: string, value: unknown): OutgoingMessage {
    if (this._header) throw headersSent('append');
    const list = this[kHeaders] ?? [];
    const name = headerName(text);
    const at = indexOf(list, name.key);
    checkValueFor(name, value, this[kStrictness]);
    if (at < 0) return this.setHeader(text, value);
    list[at + 1] = [list[at + 1], value].flat();
    return this;
  },

  getHeader(this: OutgoingMessage, name: string): unknown {
    const at = find(this, name);
    return at < 0 ? undefined : this[kHeaders]?.[at + 1];
  },

  hasHeader(this: OutgoingMessage, name: string): boolean {
    return find(this, name) >= 0;
  },

  getHeaderNames(this: OutgoingMessage): string[] {
    return namesOf(this).map((name) => name.key);
  },

  getRawHeaderNames(this: OutgoingMessage): string[] {
    return namesOf(this).map((name) => name.text);
  },

  getHeaders(this: OutgoingMessage): Record<string, unknown> {
    const headers = Object.create(null);
    const list = this[kHeaders] ?? [];
    for (let at = 0; at < list.length; at += 2) headers[nameAt(list, at).key] = list[at + 1];
    return headers;
  },

  removeHeader(this: OutgoingMessage, name: string): void {
    const at = find(this, name);
    if (this._header) throw headersSent('remove');
    if (at >= 0) this[kHeaders]?.splice(at, 2);
    const key = keyOf(name);
    const note = NOTED_REMOVALS[key];
    if (note !== undefined) Reflect.set(this, note, true);
    else if (key === 'date') this.sendDate = false;
  },

  _renderHeaders(this: OutgoingMessage): Record<string, unknown> {
    if (this._header) throw headersSent('render');
    return Object.fromEntries(namesOf(this).map(({ text }) => [text, this.getHeader(text)]));
  },
};

/** Checks the value, since an array or an object may have changed since it was set. */
export function linesFor(message: OutgoingMessage, name: HeaderName, value: unknown): string {
  if (!Array.isArray(value)) {
    const text = value === undefined || typeof value === 'number' ? value : `${value}`;
    checkValueFor(name, text, message[kStrictness]);
    return `${name.prefix}${text}\r\n`;
  }
  const isJoined =
    (name.key === 'cookie' && value.length > 1) || message[kUniqueHeaders]?.has(name.key);
  if (isJoined) return linesFor(message, name, value.join('; '));
  let lines = '';
  for (const item of value) lines += linesFor(message, name, `${item}`);
  return lines;
}

/** From an object, a list of pairs, or a list of names and values in turn. */
export function linesOf(message: OutgoingMessage, headers: object): string {
  let lines = '';
  if (!Array.isArray(headers)) {
    for (const name in headers) {
      if (!Object.hasOwn(headers, name)) continue;
      lines += linesFor(message, headerName(name), (headers as Record<string, unknown>)[name]);
    }
  } else if (Array.isArray(headers[0])) {
    for (const [name, value] of headers) lines += linesFor(message, headerName(name), value);
  } else {
    if (headers.length % 2 !== 0) throw invalidArgValue('headers', headers);
    for (let at = 0; at < headers.length; at += 2) {
      lines += linesFor(message, headerName(headers[at]), headers[at + 1]);
    }
  }
  return lines;
}

function storedLines(message: OutgoingMessage, list: HeaderList): string {
  let lines = '';
  for (let at = 0; at < list.length; at += 2) {
    const name = nameAt(list, at);
    const value = list[at + 1];
    lines +=
      typeof value === 'string' ? `${name.prefix}${value}\r\n` : linesFor(message, name, value);
  }
  return lines;
}

const wholeNumber = (value: unknown): number =>
  (value as number) > 0 ? (value as number) >>> 0 : 0;

/** Sets `_header` and what follows from it. Returns the bits that were decided. */
export function buildHead(
  message: OutgoingMessage,
  startLine: string,
  headers?: object | null,
): number {
  let lines = startLine;
  if (headers === message[kHeaders] && headers)
    lines += storedLines(message, headers as HeaderList);
  else if (headers) lines += linesOf(message, headers);

  const { statusCode, _contentLength: size, _keepAliveTimeout: keepAlive } = message;
  const given =
    (message.shouldKeepAlive ? KEEPS_ALIVE : 0) |
    (message.chunkedEncoding ? IS_CHUNKED : 0) |
    (message.sendDate ? SENDS_DATE : 0) |
    (message.useChunkedEncodingByDefault ? MAY_CHUNK : 0) |
    (message._hasBody ? HAS_BODY : 0) |
    (message.agent ? HAS_AGENT : 0) |
    (keepAlive && message._defaultKeepAlive ? OFFERS_KEEP_ALIVE_HINT : 0) |
    (message.maxRequestsOnConnectionReached ? REACHED_REQUEST_LIMIT : 0) |
    (statusCode === 204 || statusCode === 304 ? FORBIDS_CHUNKS : 0) |
    (message._removedConnection ? OMITS_CONNECTION : 0) |
    (message._removedContLen ? OMITS_LENGTH : 0) |
    (message._removedTE ? OMITS_ENCODING : 0);
  const head = completeHead(
    lines,
    given,
    typeof size === 'number' && size >= 0 ? size : -1,
    wholeNumber(keepAlive / 1000),
    wholeNumber(message._maxRequestsPerSocket),
  );
  const decided = headFlags();
  if ((decided & (IS_CHUNKED | PROMISES_TRAILERS)) === PROMISES_TRAILERS) {
    throw plainError(
      'ERR_HTTP_TRAILER_INVALID',
      'Trailers are invalid with this transfer encoding',
    );
  }
  message.shouldKeepAlive = (decided & KEEPS_ALIVE) !== 0;
  message.chunkedEncoding = (decided & IS_CHUNKED) !== 0;
  if ((decided & IS_LAST) !== 0) message._last = true;
  message._header = head;
  return decided;
}
