// Lookups through the system's resolver, which run on the thread pool.
import * as binding from '#binding/lookup';
import {
  checkBoolean,
  checkFunction,
  checkNumber,
  checkOneOf,
  checkString,
} from '#internal/arguments';
import { invalidArgType, invalidArgValue, missingArgs } from '#internal/errors';
import { option } from '#internal/options';
import { nextTick } from '#internal/ticks';
import { checkPort, isIP } from '#net/addresses';
import { isObserved, now, publishEntry } from '#perf_hooks/entries';

// In the order of `dns::Order`.
const ORDERS = ['verbatim', 'ipv4first', 'ipv6first'] as const;
const ALL_HINTS = binding.ADDRCONFIG | binding.ALL | binding.V4MAPPED;

let defaultOrder = (option('--dns-result-order') ?? 'verbatim') as (typeof ORDERS)[number];

export const getDefaultResultOrder = (): string => defaultOrder;

export function setDefaultResultOrder(order: unknown): void {
  checkOneOf(order, 'dnsOrder', ORDERS);
  defaultOrder = order;
}

export function checkHostname(hostname: unknown, name: string): asserts hostname is string {
  checkString(hostname, name);
  if (hostname.includes('\0'))
    throw invalidArgValue(name, hostname, 'must be a string without null bytes');
}

export function readOptions(given: unknown) {
  if (typeof given === 'number') {
    checkOneOf(given, 'family', [0, 4, 6]);
    return { family: given, hints: 0, all: false, order: defaultOrder };
  }
  if (given !== undefined && typeof given !== 'object') {
    throw invalidArgType('options', ['integer', 'object'], given);
  }
  const options = (given ?? {}) as Record<string, unknown>;
  const hints = options.hints ?? 0;
  checkNumber(hints, 'options.hints');
  if ((hints & ~ALL_HINTS) !== 0) throw invalidArgValue('hints', hints >>> 0);
  const named = options.family ?? 0;
  const family = named === 'IPv4' ? 4 : named === 'IPv6' ? 6 : named;
  checkOneOf(family, 'options.family', [0, 4, 6]);
  const all = options.all ?? false;
  checkBoolean(all, 'options.all');
  let order: unknown = defaultOrder;
  if (options.verbatim != null) {
    checkBoolean(options.verbatim, 'options.verbatim');
    order = options.verbatim ? 'verbatim' : 'ipv4first';
  }
  order = options.order ?? order;
  checkOneOf(order, 'options.order', ORDERS);
  return { family, hints: hints >>> 0, all, order };
}

/** A function that publishes the operation's performance entry, if anyone is observing. */
export function timeOperation(
  name: string,
  detail: object,
): ((outcome: object) => void) | undefined {
  if (!isObserved('dns')) return undefined;
  const startedAt = now();
  return (outcome) => publishEntry('dns', name, startedAt, { ...detail, ...outcome });
}

export function lookup(hostname: unknown, given?: unknown, last?: unknown): object {
  if (hostname) checkHostname(hostname, 'hostname');
  const callback = typeof given === 'function' ? given : last;
  if (typeof given === 'number') checkFunction(callback, 'callback');
  const { family, hints, all, order } = readOptions(
    typeof given === 'function' ? undefined : given,
  );
  checkFunction(callback, 'callback');
  if (!hostname) throw invalidArgValue('hostname', hostname, 'must be a non-empty string');
  const described = (addresses: string[]) =>
    addresses.map((address) => ({ address, family: isIP(address) }));
  const answer = (addresses: string[]) =>
    all ? callback(null, described(addresses)) : callback(null, addresses[0], isIP(addresses[0]));
  if (isIP(hostname)) {
    nextTick(answer, [hostname as string]);
    return {};
  }
  const verbatim = order === 'verbatim';
  const publish = timeOperation('lookup', { hostname, family, hints, verbatim, order });
  binding.lookup(hostname as string, family, hints, ORDERS.indexOf(order), (error, addresses) => {
    if (error) return callback(error);
    answer(addresses);
    publish?.({ addresses: all ? described(addresses) : addresses });
  });
  return {};
}

export function lookupService(address: unknown, port: unknown, callback: unknown): object {
  if (arguments.length !== 3) throw missingArgs('address', 'port', 'callback');
  checkString(address, 'address');
  if (isIP(address) === 0) throw invalidArgValue('address', address);
  const number = checkPort(port);
  checkFunction(callback, 'callback');
  const publish = timeOperation('lookupService', { host: address, port: number });
  binding.lookupService(address, number, (error, names) => {
    if (error) return callback(error);
    callback(null, ...names);
    publish?.({ hostname: names[0], service: names[1] });
  });
  return {};
}
