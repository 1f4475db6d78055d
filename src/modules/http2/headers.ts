// Blocks of headers as scripts see them. The native side checks, packs and merges the fields.
import { addField, beginFields } from '#binding/http2';
import { checkArray } from '#internal/arguments';
import { invalidArgType } from '#internal/errors';
import { http2Error } from './errors';

export const sensitiveHeaders: unique symbol = Symbol('sensitiveHeaders');

export interface Headers {
  [name: string]: unknown;
  [sensitiveHeaders]?: unknown;
}

/** By name, or as names and values in turn. */
export type Fields = Headers | (unknown[] & { [sensitiveHeaders]?: unknown });

// By `FieldWriter::Block`.
export const REQUEST = 0;
export const RESPONSE = 1;
export const TRAILERS = 2;

function add(name: string, value: unknown, secrets: string[] | undefined): void {
  const isSensitive = secrets?.includes(name.toLowerCase()) === true;
  if (typeof value === 'string') addField(name, value, isSensitive);
  else if (Array.isArray(value))
    for (const item of value) addField(name, String(item), isSensitive);
  else if (value !== undefined) addField(name, String(value), isSensitive);
}

/** Hands `fields` to the native side, for the command that comes next. */
export function draft(fields: Fields, block: number, isStrict: boolean): void {
  const listed = fields[sensitiveHeaders] || undefined;
  if (listed !== undefined) checkArray(listed, 'headers[http2.sensitiveHeaders]');
  const secrets = listed?.map((name) => String(name).toLowerCase());
  beginFields(block, isStrict);
  if (Array.isArray(fields)) {
    for (let at = 0; at < fields.length; at += 2) add(String(fields[at]), fields[at + 1], secrets);
  } else {
    for (const name in fields) add(name, fields[name], secrets);
  }
}

/** A copy that the script cannot change any more. */
export function copyFields(given: unknown): Fields {
  if (Array.isArray(given)) {
    const pairs = given.length % 2 === 0 ? [...given] : [...given, undefined];
    return Object.assign(pairs, { [sensitiveHeaders]: (given as Fields)[sensitiveHeaders] });
  }
  if (given !== undefined && (typeof given !== 'object' || given === null))
    throw invalidArgType('headers', ['Array', 'Object'], given);
  return { ...given };
}

/** `name` is in lower case. */
export function fieldOf(fields: Fields, name: string): unknown {
  if (!Array.isArray(fields)) return fields[name];
  const at = fields.findIndex((item, index) => index % 2 === 0 && `${item}`.toLowerCase() === name);
  return at < 0 ? undefined : fields[at + 1];
}

export function addTo(fields: Fields, name: string, value: unknown): void {
  if (Array.isArray(fields)) fields.push(name, value);
  else fields[name] = value;
}

/** The form in which scripts are shown what was sent. */
export function asObject(fields: Fields): Headers {
  const headers: Headers = { __proto__: null };
  if (!Array.isArray(fields)) return Object.assign(headers, fields);
  for (let at = 0; at < fields.length; at += 2) {
    const name = fields[at] as string;
    headers[name] = name in headers ? [headers[name], fields[at + 1]].flat() : fields[at + 1];
  }
  if (fields[sensitiveHeaders]) headers[sensitiveHeaders] = fields[sensitiveHeaders];
  return headers;
}

// Unlike `{ __proto__: null }`, an object that loses its prototype later has fast properties.
const { setPrototypeOf } = Object;

/** From the `HeaderLists` of header_lists.h. */
export function headersFrom(raw: string[], merged: [string[], string[]] | undefined): Headers {
  const headers: Headers = setPrototypeOf({}, null);
  const list = merged === undefined ? raw : merged[0];
  for (let at = 0; at < list.length; at += 2) {
    const name = list[at];
    headers[name] = name === ':status' ? Number(list[at + 1]) : list[at + 1];
  }
  headers[sensitiveHeaders] = merged === undefined ? [] : merged[1];
  return headers;
}

export const authorityOf = (fields: Fields): unknown =>
  fieldOf(fields, ':authority') ?? fieldOf(fields, 'host');

export const isBodiless = (status: number): boolean =>
  status === 204 || status === 205 || status === 304;

const { now } = Date;
const today = { second: 0, text: '' };

function currentDate(): string {
  const second = Math.floor(now() / 1000);
  if (second !== today.second) {
    today.second = second;
    today.text = new Date(1000 * second).toUTCString();
  }
  return today.text;
}

/** Fills in a response's status and date, and returns the status. */
export function completeResponse(fields: Fields, sendsDate: unknown): number {
  const given = fieldOf(fields, ':status');
  const status = (given as number) | 0 || 200;
  if (status < 200 || status > 599) throw http2Error('STATUS_INVALID', status);
  if (given === undefined || !Array.isArray(fields)) addTo(fields, ':status', status);
  if ((sendsDate ?? true) && fieldOf(fields, 'date') == null) addTo(fields, 'date', currentDate());
  return status;
}
