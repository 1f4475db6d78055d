// The headers that a script sets on a response, one at a time.
import { headerName, invalidToken, keyOf as lowerCased } from '#http/header_checks';
import { checkString } from '#internal/arguments';
import { http2Error } from './errors';
import type { Headers } from './headers';

const PSEUDO_HEADERS = [':status', ':method', ':path', ':authority', ':scheme'];
const warned = new Set<string>();

function warnUnsupported(message: string): void {
  if (!warned.has(message)) process.emitWarning(message, 'UnsupportedWarning');
  warned.add(message);
}

export function warnOfStatusMessage(): void {
  warnUnsupported('Status message is not supported by HTTP/2 (RFC7540 8.1.2.4)');
}

export function keyOf(name: unknown): string {
  checkString(name, 'name');
  return lowerCased(name.trim());
}

export function checkValue(key: string, value: unknown): void {
  if (key === '' || key.includes(' ')) throw invalidToken('Header name', key);
  if (PSEUDO_HEADERS.includes(key)) throw http2Error('PSEUDOHEADER_NOT_ALLOWED');
  if (value == null) throw http2Error('INVALID_HEADER_VALUE', `"${value}" for header "${key}"`);
}

/** The key under which to keep a field, or undefined if it is to be dropped. */
function admit(name: unknown, value: unknown): string | undefined {
  const key = keyOf(name);
  if (value == null || key[0] === ':') checkValue(key, value);
  if (key[0] === ':') throw http2Error('INVALID_PSEUDOHEADER', key);
  if (key !== 'connection' || value === 'trailers') return headerName(key).key;
  warnUnsupported(
    'The provided connection header is not valid, the value will be dropped from the header and ' +
      'will never be in use.',
  );
  return undefined;
}

export function setField(headers: Headers, name: unknown, value: unknown): void {
  const key = admit(name, value);
  if (key !== undefined) headers[key] = value;
}

export function appendField(headers: Headers, name: unknown, value: unknown): void {
  const key = admit(name, value);
  if (key !== undefined) headers[key] = key in headers ? [headers[key], value].flat() : value;
}
