import { isFieldValue, isToken } from '#binding/http';
import { plainError, typeError } from '#internal/errors';
import { interned } from '#internal/interned';

/** A header's name as it was spelt, with the forms of it that sending needs. */
export interface HeaderName {
  text: string;
  key: string;
  prefix: string;
  /** The last short value that passed the strict check, since most headers repeat theirs. */
  goodValue: string;
}

// Names may come from peers, so the memory of them is bounded.
const MOST_REMEMBERED = 1024;
const LONGEST_REMEMBERED = 64;
const remembered = new Map<unknown, HeaderName>();

export const isHttpToken = (text: unknown): boolean => isToken(`${text}`);
export const hasInvalidChar = (value: unknown, strictness = 0): boolean =>
  !isFieldValue(`${value}`, strictness);

/** Any value, as a message shows it. */
export const shown = (value: unknown): string => require('#util/inspect').format('%s', value);

export const invalidToken = (label: string, text: unknown): Error =>
  typeError('ERR_INVALID_HTTP_TOKEN', `${label} must be a valid HTTP token ["${shown(text)}"]`);
export const invalidChar = (where: string, name?: unknown): Error =>
  typeError(
    'ERR_INVALID_CHAR',
    `Invalid character in ${where}${name === undefined ? '' : ` ["${name}"]`}`,
  );
export const headersSent = (verb: string): Error =>
  plainError('ERR_HTTP_HEADERS_SENT', `Cannot ${verb} headers after they are sent to the client`);
export const connectionReset = (message: string): Error =>
  Object.assign(new Error(message), { code: 'ECONNRESET' });

function learnName(text: unknown, label: string): HeaderName {
  if (typeof text !== 'string' || !isToken(text)) throw invalidToken(label, text);
  const name = {
    text,
    key: interned(text.toLowerCase()),
    prefix: interned(`${text}: `),
    goodValue: '',
  };
  if (remembered.size === MOST_REMEMBERED) remembered.clear();
  if (text.length <= LONGEST_REMEMBERED) remembered.set(interned(text), name);
  return name;
}

/** Throws unless `text` is a token. */
export const headerName = (text: unknown, label = 'Header name'): HeaderName =>
  remembered.get(text) ?? learnName(text, label);

export const keyOf = (text: string): string =>
  remembered.get(text)?.key ?? (isToken(text) ? learnName(text, '').key : text.toLowerCase());

function checkHeaderValue(name: unknown, value: unknown, strictness = 0): void {
  if (typeof value === 'number') return;
  if (value === undefined) {
    throw typeError(
      'ERR_HTTP_INVALID_HEADER_VALUE',
      `Invalid value "undefined" for header "${name}"`,
    );
  }
  if (!isFieldValue(`${value}`, strictness)) throw invalidChar('header content', name);
}

export function checkValueFor(name: HeaderName, value: unknown, strictness = 0): void {
  if (value === name.goodValue) return;
  checkHeaderValue(name.text, value, strictness);
  if (strictness === 0 && typeof value === 'string' && value.length <= LONGEST_REMEMBERED)
    name.goodValue = value;
}

export function validateHeaderName(name: unknown, label?: string): void {
  headerName(name, label || undefined);
}

export function validateHeaderValue(name: unknown, value: unknown): void {
  checkHeaderValue(name, value, 0);
}

export function parseUniqueHeadersOption(names: unknown): Set<string> | null {
  return Array.isArray(names) ? new Set(names.map((name) => name.toLowerCase())) : null;
}
