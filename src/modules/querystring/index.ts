// node:querystring. Splitting stays here: a slice costs less than a string made in C++.
import { asKey } from '#internal/interned';
import { decodeBytes, decodeText } from '#binding/url';
import { Buffer } from '#buffer/index';
import { codedError } from '#internal/errors';

type Codec = (text: string) => string;

// Undefined for a character that stands as it is.
const ASCII_ESCAPES = Array.from({ length: 0x80 }, (_, code) => {
  const escaped = encodeURIComponent(String.fromCharCode(code));
  return escaped.length > 1 ? escaped : undefined;
});

function escapeText(value: unknown): string {
  const text = typeof value === 'object' ? String(value) : `${value}`;
  let escaped = '';
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 0x80) return escapeBeyondAscii(text);
    if (ASCII_ESCAPES[code] === undefined) continue;
    escaped += text.slice(start, at) + ASCII_ESCAPES[code];
    start = at + 1;
  }
  return start === 0 ? text : escaped + text.slice(start);
}

function escapeBeyondAscii(text: string): string {
  if (text.isWellFormed()) return encodeURIComponent(text);
  // Node pairs a stray surrogate with whatever follows it.
  const paired = text.replace(/[\ud800-\udfff](.?)/gs, (pair, next) => {
    if (next === '') throw codedError(URIError, 'ERR_INVALID_URI', 'URI malformed');
    return String.fromCharCode(
      0xd800 | (pair.charCodeAt(0) & 0x3ff),
      0xdc00 | (next.charCodeAt(0) & 0x3ff),
    );
  });
  return encodeURIComponent(paired);
}

function unescapeText(text: string, plusIsSpace?: boolean): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return querystring.unescapeBuffer(text, plusIsSpace).toString();
  }
}

function primitiveText(value: unknown): string {
  if (typeof value === 'string') return value;
  return Number.isFinite(value) || typeof value === 'bigint' || typeof value === 'boolean'
    ? `${value}`
    : '';
}

function stringify(
  object?: unknown,
  separator?: string | null,
  equals?: string | null,
  options?: { encodeURIComponent?: unknown },
): string {
  if (typeof object !== 'object' || object === null) return '';
  const custom = options?.encodeURIComponent;
  const encode = typeof custom === 'function' ? custom : querystring.escape;
  let query = '';
  for (const key of Object.keys(object)) {
    const value = (object as Record<string, unknown>)[key];
    const start = encode(key) + (equals || '=');
    const isList = Array.isArray(value);
    for (let index = 0; index < (isList ? value.length : 1); index++) {
      if (query !== '') query += separator || '&';
      query += start + encode(primitiveText(isList ? value[index] : value));
    }
  }
  return query;
}

function decodePlain(text: string): string {
  let spaced = '';
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 0x25) return decodeText(text, true);
    if (code !== 0x2b) continue;
    spaced += `${text.slice(start, at)} `;
    start = at + 1;
  }
  return start === 0 ? text : spaced + text.slice(start);
}

const unchanged: Codec = (text) => text;

function decoderFor(query: string, custom: unknown): Codec {
  const decode = typeof custom === 'function' ? custom : querystring.unescape;
  if (decode === unescapeText)
    return query.includes('%') || query.includes('+') ? decodePlain : unchanged;
  return (text) => {
    const spaced = text.replaceAll('+', '%20');
    try {
      return text && decode(spaced);
    } catch {
      return unescapeText(spaced, true);
    }
  };
}

function parse(
  query?: unknown,
  separator?: unknown,
  equals?: unknown,
  options?: { maxKeys?: unknown; decodeURIComponent?: unknown },
) {
  const result: Record<string, string | string[]> = Object.create(null);
  if (typeof query !== 'string' || query === '') return result;
  const between = separator ? String(separator) : '&';
  const within = equals ? String(equals) : '=';
  const decode = decoderFor(query, options?.decodeURIComponent);
  const maxKeys = typeof options?.maxKeys === 'number' ? options.maxKeys : 1000;
  let left = maxKeys > 0 ? maxKeys : Infinity;
  let split = -1;
  for (let start = 0, end = 0; start < query.length && left-- > 0; start = end + between.length) {
    end = between === '' ? -1 : query.indexOf(between, start);
    if (end < 0) end = query.length;
    if (end === start) continue;
    if (split < start) split = query.indexOf(within, start);
    if (split < 0) split = query.length;
    const hasValue = split + within.length <= end;
    const key = asKey(`${decode(query.slice(start, hasValue ? split : end))}`);
    const value = hasValue ? decode(query.slice(split + within.length, end)) : '';
    const earlier = result[key];
    if (earlier === undefined) result[key] = value;
    else if (Array.isArray(earlier)) earlier.push(value);
    else result[key] = [earlier, value];
  }
  return result;
}

const querystring = {
  unescapeBuffer: (text: string, plusIsSpace?: boolean): Buffer =>
    decodeBytes(Buffer.from(text, 'latin1'), Boolean(plusIsSpace)),
  unescape: unescapeText,
  escape: escapeText,
  stringify,
  encode: stringify,
  parse,
  decode: parse,
};

export default querystring;
