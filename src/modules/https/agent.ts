import type { Buffer } from '#buffer/index';
import type { Options } from '#crypto/inputs';
import { Agent as HttpAgent, type AgentOptions } from '#http/agent';
import { callableClass } from '#internal/callable_class';
import { normalizeArgs } from '#net/addresses';
import tls from '#tls/index';
import type { TLSSocket } from '#tls/socket';

// Requests may share a connection or a session only if they agree on all of these.
const DISTINGUISHING =
  `ca cert clientCertEngine ciphers key pfx rejectUnauthorized servername minVersion
  maxVersion secureProtocol crl honorCipherOrder ecdhCurve dhparam secureOptions sessionIdContext
  sigalgs privateKeyIdentifier privateKeyEngine`.split(/\s+/);

/** Of those, the ones for which `false` and zero mean something. */
const SWITCHES = new Set(['rejectUnauthorized', 'honorCipherOrder', 'secureOptions']);

const serials = new WeakMap<object, number>();
let lastSerial = 0;

function describe(value: unknown): string {
  if (Array.isArray(value)) return value.map(describe).join();
  const { pem, passphrase }: Options = Object(value);
  return pem ? `${pem}:${passphrase}` : `${value}`;
}

function nameFor(name: string, options: Options): string {
  const value = options[name];
  if (name === 'servername' && value === options.host) return '';
  if (!value) return value !== undefined && SWITCHES.has(name) ? `${value}` : '';
  if (name === 'pfx' && Array.isArray(value)) {
    const { passphrase } = options;
    return value.map((item) => `:${item?.buf ?? item}:${item?.passphrase || passphrase}`).join('');
  }
  return name === 'sigalgs' ? JSON.stringify(value) : describe(value);
}

class AgentMembers extends HttpAgent {
  declare maxCachedSessions: number;
  declare _sessionCache: { map: Record<string, Buffer>; list: string[] };

  override createConnection(...args: unknown[]): TLSSocket {
    const [address] = normalizeArgs<Options>(args);
    const options: Options = {
      ...address,
      ...(args.find((arg) => typeof arg === 'object' && arg !== null) as Options),
    };
    const key = options._agentKey as string | undefined;
    if (key && !('session' in options)) options.session = this._getSession(key);
    const socket = tls.connect(options);
    if (!key) return socket;
    socket.on('session', (session: Buffer) => this._cacheSession(key, session));
    return socket.once('close', (hadError: boolean) => hadError && this._evictSession(key));
  }

  override getName(options: Options = {}): string {
    let name = super.getName(options);
    for (const setting of DISTINGUISHING) name += `:${nameFor(setting, options)}`;
    // These have no text, but decide just as much whether a server is believed.
    for (const setting of ['checkServerIdentity', 'secureContext']) {
      const judge = options[setting];
      if (Object(judge) !== judge || judge === this.options[setting]) continue;
      name += `:${setting}#${serials.getOrInsertComputed(judge as object, () => ++lastSerial)}`;
    }
    return name;
  }

  _getSession(key: string): Buffer | undefined {
    return this._sessionCache.map[key];
  }

  _cacheSession(key: string, session: Buffer): void {
    const { map, list } = this._sessionCache;
    if (this.maxCachedSessions === 0) return;
    if (!map[key] && list.push(key) > this.maxCachedSessions) delete map[list.shift() as string];
    map[key] = session;
  }

  _evictSession(key: string): void {
    const { map, list } = this._sessionCache;
    if (map[key]) list.splice(list.indexOf(key), 1);
    delete map[key];
  }
}

export type Agent = AgentMembers;

export const Agent = callableClass(function Agent(
  this: AgentMembers,
  options?: AgentOptions,
): unknown {
  if (!(this instanceof Agent)) return Reflect.construct(Agent, [options]);
  HttpAgent.call(this, {
    ...options,
    defaultPort: options?.defaultPort ?? 443,
    protocol: options?.protocol ?? 'https:',
  });
  this.maxCachedSessions = (this.options.maxCachedSessions as number | undefined) ?? 100;
  this._sessionCache = { map: {}, list: [] };
  return undefined;
}, AgentMembers);
