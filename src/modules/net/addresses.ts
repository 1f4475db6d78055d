// Addresses and ports as scripts give them.
import { ipVersion } from '#binding/net';
import { describeReceived, plainError, rangeError, typeError } from '#internal/errors';

export interface AddressInfo {
  address: string;
  family: string;
  port: number;
}

export const isIP = (text: unknown): number => ipVersion(`${text}`);
export const isIPv4 = (text: unknown): boolean => isIP(text) === 4;
export const isIPv6 = (text: unknown): boolean => isIP(text) === 6;

export const invalidIp = (text: unknown): Error =>
  typeError(
    'ERR_INVALID_IP_ADDRESS',
    require('#util/inspect').format('Invalid IP address: %s', text),
  );
export const addressBlocked = (address: string): Error =>
  plainError('ERR_IP_BLOCKED', `IP(${address}) is blocked by net.BlockList`);

export function checkPort(port: unknown, name = 'Port', allowZero = true): number {
  const isNumeric = typeof port === 'number' || (typeof port === 'string' && port.trim() !== '');
  const number = isNumeric ? Number(port) : Number.NaN;
  if (Number.isInteger(number) && number >= (allowZero ? 0 : 1) && number <= 0xffff) return number;
  throw rangeError(
    'ERR_SOCKET_BAD_PORT',
    `${name} should be ${allowZero ? '>=' : '>'} 0 and < 65536. Received ${describeReceived(port)}.`,
  );
}

export const isPath = (value: unknown): value is string =>
  typeof value === 'string' && !(Number(value) >= 0);

export type Normalized<Options> = [Options, AnyFunction | null];
const normalized = new WeakSet<object>();

/** Turns `(options)`, `(path)` or `(port, host)`, with a callback last, into the first form. */
export function normalizeArgs<Options>(args: unknown[]): Normalized<Options> {
  const [first, second] = args;
  if (Array.isArray(first) && normalized.has(first)) return first as Normalized<Options>;
  let options: object = {};
  if (typeof first === 'object' && first !== null) options = first;
  else if (isPath(first)) options = { path: first };
  else if (typeof second === 'string') options = { port: first, host: second };
  else if (args.length > 0) options = { port: first };
  const last = args.at(-1);
  const result = [options, typeof last === 'function' ? last : null];
  normalized.add(result);
  return result as Normalized<Options>;
}
