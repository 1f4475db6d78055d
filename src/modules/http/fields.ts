// Turns fields as the parser packs them (`Parser::fields`) into the objects that scripts read.
import { knownNames } from '#binding/http';
import { asKey } from '#internal/interned';

export type Headers = Record<string, string | string[] | undefined>;

const PREFIX = 6;
const KNOWN_NAMES = knownNames();

/** A second one of these is dropped. */
const SINGLE = new Set(
  `age authorization content-length content-type etag expires from host if-modified-since
  if-unmodified-since last-modified location max-forwards proxy-authorization referer retry-after
  server user-agent`.split(/\s+/),
);

// For each known name, the last unpacking that met it. Asking the object itself is far slower.
const lastMet = new Float64Array(KNOWN_NAMES.length);
const SET_COOKIE = KNOWN_NAMES.indexOf('set-cookie');
let unpackings = 0;

const nameLength = (packed: string, at: number): number =>
  packed.charCodeAt(at + 1) | (packed.charCodeAt(at + 2) << 8);
const valueLength = (packed: string, at: number): number =>
  packed.charCodeAt(at + 3) | (packed.charCodeAt(at + 4) << 8) | (packed.charCodeAt(at + 5) << 16);

/** `key` is in lower case. With `joinsAll`, no repeated field is dropped. */
export function addField(headers: Headers, key: string, value: string, joinsAll: boolean): void {
  const old = headers[key];
  if (key === 'set-cookie') {
    if (old === undefined) headers[key] = [value];
    else (old as string[]).push(value);
  } else if (typeof old !== 'string') headers[key] = value;
  else if (key === 'cookie') headers[key] = `${old}; ${value}`;
  else if (joinsAll || !SINGLE.has(key)) headers[key] = `${old}, ${value}`;
}

export function unpackMerged(packed: string, joinsAll: boolean): Headers {
  const headers: Headers = {};
  const turn = ++unpackings;
  for (let at = 0; at < packed.length; ) {
    const id = packed.charCodeAt(at);
    const valueAt = at + PREFIX + nameLength(packed, at);
    const key = id > 0 ? KNOWN_NAMES[id] : asKey(packed.slice(at + PREFIX, valueAt).toLowerCase());
    at = valueAt + valueLength(packed, at);
    const value = packed.slice(valueAt, at);
    if (id > 0 && id !== SET_COOKIE && lastMet[id] !== turn) headers[key] = value;
    else addField(headers, key, value, joinsAll);
    lastMet[id] = turn;
  }
  return headers;
}

/** Names and values in turn, as they were sent. */
export function unpackRaw(packed: string): string[] {
  const list = [];
  for (let at = 0; at < packed.length; ) {
    const valueAt = at + PREFIX + nameLength(packed, at);
    const end = valueAt + valueLength(packed, at);
    list.push(packed.slice(at + PREFIX, valueAt), packed.slice(valueAt, end));
    at = end;
  }
  return list;
}

export function distinctOf(raw: string[]): Record<string, string[]> {
  const lists: Record<string, string[]> = Object.create(null);
  for (let at = 0; at < raw.length; at += 2) {
    const key = raw[at].toLowerCase();
    lists[key] ??= [];
    lists[key].push(raw[at + 1]);
  }
  return lists;
}
