// Queries to name servers, in the callback form and the promise form.
import { createResolver, type ResolverHandle } from '#binding/dns_query';
import {
  checkArray,
  checkFunction,
  checkInt32,
  checkString,
  checkUint32,
} from '#internal/arguments';
import { invalidArgValue, plainError } from '#internal/errors';
import { type NativeError, systemError } from '#internal/system_errors';
import { checkPort, invalidIp, isIP } from '#net/addresses';
import { checkHostname, timeOperation } from './lookup';

type Answer = Record<string, unknown>;
type Records = Array<{ type: string; parts: Array<[string, unknown]> }>;

const DNS_PORT = 53;
const ANY_ORDER = 'CNAME A AAAA MX NS TXT SRV PTR NAPTR SOA TLSA CAA'.split(' ');
const valueIn = ({ value }: Answer) => value;
const untyped = ({ type, ...answer }: Answer) => answer;
const addressOf = (answer: Answer, withTtl: boolean) =>
  withTtl ? untyped(answer) : answer.address;
const typeUnset = (answer: Answer) => ({ ...answer, type: undefined });
const whole = (answer: Answer) => answer;

/** For each record type: its method, and what that gives for one answer. */
const KINDS: Record<string, [string, (answer: Answer, withTtl: boolean) => unknown]> = {
  ANY: ['Any', whole],
  A: ['4', addressOf],
  AAAA: ['6', addressOf],
  CAA: ['Caa', whole],
  CNAME: ['Cname', valueIn],
  MX: ['Mx', whole],
  NS: ['Ns', valueIn],
  TLSA: ['Tlsa', untyped],
  TXT: ['Txt', ({ entries }) => entries],
  SRV: ['Srv', whole],
  PTR: ['Ptr', valueIn],
  NAPTR: ['Naptr', typeUnset],
  SOA: ['Soa', typeUnset],
};

function answerOf({ type, parts }: Records[number]): Answer {
  const answer: Answer = { ...Object.fromEntries(parts), type };
  if (type === 'TLSA')
    answer.data = Uint8Array.from(answer.data as string, (byte) => byte.charCodeAt(0)).buffer;
  return answer;
}

function queryError({ code }: NativeError, syscall: string, hostname: string): Error {
  const error = new Error(`${syscall} ${code}${hostname ? ` ${hostname}` : ''}`);
  return Object.assign(error, { errno: undefined, code, syscall }, hostname ? { hostname } : {});
}

/** As c-ares takes it: with its port, and with brackets round an IPv6 address. */
function parseServer(text: string): string {
  const [, v6, v4, port = DNS_PORT] = isIP(text)
    ? ['', text]
    : (/^(?:\[([^[\]]*)]|([^:]+))(?::(\d+))?$/.exec(text) ?? []);
  const ip = v6 ?? v4;
  if (!isIP(ip)) throw invalidIp(text);
  const [bare, zone] = ip.split('%');
  const server = `${isIP(ip) === 6 ? `[${bare}]` : ip}:${checkPort(Number(port)) || DNS_PORT}`;
  return zone ? `${server}%${zone}` : server; // Without its zone, a link-local server is dropped.
}

export class ResolverBase {
  declare _handle: ResolverHandle;

  constructor(options?: { timeout?: unknown; tries?: unknown; maxTimeout?: unknown }) {
    const { timeout = -1, tries = 4, maxTimeout = 0 } = { ...options };
    checkInt32(timeout, 'options.timeout', -1);
    checkInt32(tries, 'options.tries', 1);
    checkUint32(maxTimeout, 'options.maxTimeout');
    this._handle = createResolver(timeout, tries, maxTimeout);
  }

  cancel(): void {
    this._handle.cancel();
  }

  getServers(): string[] {
    const servers = (this._handle.getServers() || '').split(',').filter(Boolean);
    return servers.map((server) =>
      server.split('%')[0].replace(/^\[(.*)]:53$|^([^[]*):53$/, '$1$2'),
    );
  }

  setServers(servers: unknown): void {
    checkArray(servers, 'servers');
    const parsed: string[] = [];
    servers.forEach((server, index) => {
      checkString(server, `servers[${index}]`);
      parsed.push(parseServer(server));
    });
    if (this._handle.isBusy()) {
      const shown = require('#util/inspect').inspect(servers);
      throw plainError(
        'ERR_DNS_SET_SERVERS_FAILED',
        `c-ares failed to set servers: "There are pending queries." [${shown}]`,
      );
    }
    this._handle.setServers(parsed.join(','));
  }

  setLocalAddress(first: unknown, second?: unknown): void {
    checkString(first, 'ipv4');
    if (second !== undefined) checkString(second, 'ipv6');
    const refuse = (message: string) =>
      Object.assign(new TypeError(message), { code: 'ERR_INVALID_ARG_VALUE' });
    const version = isIP(first);
    const other = second ?? (version === 4 ? '::' : '0.0.0.0');
    if (version === 0 || isIP(other) === 0) throw refuse('Invalid IP address.');
    if (isIP(other) === version) throw refuse(`Cannot specify two IPv${version} addresses.`);
    this._handle.setLocalAddresses([first, other]);
  }
}

function query(
  resolver: ResolverBase,
  type: string,
  name: string,
  options: unknown,
  done: AnyFunction,
): void {
  const syscall = `query${type[0]}${type.slice(1).toLowerCase()}`;
  const ttl = Boolean((options as { ttl?: unknown } | undefined)?.ttl);
  const publish = timeOperation(syscall, { host: name, ttl });
  resolver._handle.query(name, type, (error, records) => {
    if (error) return done(queryError(error, syscall, name));
    if (type === 'ANY')
      records.sort((one, other) => ANY_ORDER.indexOf(one.type) - ANY_ORDER.indexOf(other.type));
    const answers = records.map((record) => KINDS[type][1](answerOf(record), ttl));
    const result = type === 'SOA' ? answers[0] : answers;
    done(null, result);
    publish?.({ result });
  });
}

function reverse(resolver: ResolverBase, ip: string, done: AnyFunction): void {
  if (!isIP(ip)) {
    const error = systemError('EINVAL', 'getHostByAddr');
    throw Object.assign(error, ip && { message: `${error.message} ${ip}`, hostname: ip });
  }
  resolver._handle.reverse(ip, (error, records) => {
    if (error) done(queryError(error, 'getHostByAddr', ip));
    else done(null, records.map(answerOf).map(valueIn));
  });
}

/** Runs `start` with a callback, by the convention of one form of the API. */
type Convention = (args: unknown[], start: (done: AnyFunction) => void) => unknown;

/** Gives a Resolver class its query methods. */
function defineQueries(
  prototype: object,
  isTypeGiven: (second: unknown) => boolean,
  run: Convention,
): void {
  const methods: Record<
    string,
    (this: ResolverBase, name: unknown, ...args: unknown[]) => unknown
  > = {
    reverse(name, ...args) {
      checkHostname(name, 'name');
      return run(args, (done) => reverse(this, name, done));
    },
    resolve(name, ...args) {
      const hasType = isTypeGiven(args[0]);
      const type = hasType ? args[0] : 'A';
      checkString(type, 'rrtype');
      if (!Object.hasOwn(KINDS, type)) throw invalidArgValue('rrtype', type);
      return methods[`resolve${KINDS[type][0]}`].call(this, name, hasType ? args[1] : args[0]);
    },
  };
  for (const [type, [suffix]] of Object.entries(KINDS)) {
    methods[`resolve${suffix}`] = function (name, ...args) {
      checkHostname(name, 'name');
      return run(args, (done) => query(this, type, name, args[0], done));
    };
  }
  Object.assign(prototype, methods);
}

export class Resolver extends ResolverBase {}
defineQueries(
  Resolver.prototype,
  (second) => typeof second !== 'function',
  (args, start) => {
    const callback = args[args.length > 1 ? 1 : 0];
    checkFunction(callback, 'callback');
    start(callback);
    return {};
  },
);

export class PromiseResolver extends ResolverBase {}
Object.defineProperty(PromiseResolver, 'name', { value: 'Resolver' });
defineQueries(
  PromiseResolver.prototype,
  (second) => second !== undefined,
  (_args, start) =>
    new Promise((resolve, reject) =>
      start((error, result) => (error ? reject(error) : resolve(result))),
    ),
);

/** Behind the modules' own functions. `setServers` replaces it, so queries under way go on. */
let shared = new ResolverBase();

export function setServers(servers: unknown): void {
  const replacement = new ResolverBase();
  replacement.setServers(servers);
  shared = replacement;
}

export function callShared(prototype: object, method: string, args: unknown[]): unknown {
  return Reflect.apply(Reflect.get(prototype, method), shared, args);
}
