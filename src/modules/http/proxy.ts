// An agent's way through the proxy that HTTP_PROXY, HTTPS_PROXY and NO_PROXY describe.
import { Buffer } from '#buffer/index';
import { codedError, invalidArgValue, plainError } from '#internal/errors';
import { isIP } from '#net/addresses';
import net from '#net/index';
import type { Agent, OnSocket } from './agent';
import type { ClientRequest, RequestOptions } from './client';
import { kClient } from './client_state';
import type { HttpSocket } from './outgoing';

export type ProxyEnv = Record<string, string | undefined>;

const LONGEST_REPLY = 16 * 1024;

const bracketed = (host: string): string => (isIP(host) === 6 ? `[${host}]` : host);
const ipNumber = (ip: string): number =>
  ip.split('.').reduce((sum, part) => sum * 256 + Number(part), 0);

function isExempt(entry: string, host: string, port: unknown): boolean {
  if (entry === '*' || entry === host || entry === `${host}:${port}`) return true;
  const ends = entry.split('-').map((end) => end.trim());
  if (ends.length === 2 && [host, ...ends].every((ip) => isIP(ip) === 4)) {
    return ipNumber(ends[0]) <= ipNumber(host) && ipNumber(host) <= ipNumber(ends[1]);
  }
  if (entry.startsWith('*.')) return host.endsWith(entry.slice(1));
  return entry.startsWith('.') && `.${host}`.endsWith(entry);
}

/** It names the variable, since the value may hold a password. */
export const invalidProxy = (variable: string): Error =>
  plainError('ERR_PROXY_INVALID_CONFIG', `Invalid proxy URL in ${variable.toUpperCase()}`);

function hostHeadersIn(headers: object = {}): unknown[] {
  const list = Array.isArray(headers) ? headers : Object.entries(headers);
  const flat: unknown[] = Array.isArray(list[0]) ? list.flat() : list;
  return flat.filter((_, at) => at % 2 === 1 && `${flat[at - 1]}`.toLowerCase() === 'host');
}

/** A proxy goes by the target, and others by Host, so both must name the host that was vetted. */
function absoluteTarget(request: ClientRequest, { port, headers }: RequestOptions): string {
  const { URL } = require('#url/index');
  const { path } = request;
  const { host, origin } = new URL(`http://${bracketed(request.host)}:${port}`);
  const mismatch = `must match the request authority (${host})`;
  const named = hostHeadersIn(headers ?? undefined);
  if (named.length > 1) {
    const reason = 'must not contain duplicate Host headers';
    throw invalidArgValue('options.headers', '(redacted)', reason);
  }
  if (named.length > 0 && URL.parse(`http://${named[0]}`)?.href !== `${origin}/`)
    throw invalidArgValue('Host in options.headers', named[0], mismatch);
  if (path.startsWith('/')) return new URL(origin + path).href;

  const url = URL.parse(path);
  const refuse = (value: unknown, reason: string) => invalidArgValue('options.path', value, reason);
  if (!url) throw refuse(path, 'must be in absolute-form or start with /');
  if (url.username || url.password)
    throw refuse(url.origin + url.pathname, 'must not contain userinfo, use options.auth instead');
  if (url.protocol !== 'http:')
    throw refuse(url.protocol, 'must use http: scheme when specified as an absolute URL');
  if (url.host !== host) throw refuse(url, mismatch);
  return url.href;
}

export class ProxyRoute {
  #origin: string;
  #host: string;
  #port: number;
  #isSecure: boolean;
  #authorization: string | undefined;
  #exemptions: string[];

  /** Undefined if `env` names no HTTP or HTTPS proxy for `protocol`. */
  static of(env: ProxyEnv, protocol: string): ProxyRoute | undefined {
    const name = `${protocol.slice(0, -1)}_proxy`;
    const text = env[name] || env[name.toUpperCase()];
    if (!text) return undefined;
    const url = require('#url/index').URL.parse(text);
    const isUsable = /^https?:\/\//.test(text);
    if (/[\r\n]/.test(text) || (isUsable && !url)) throw invalidProxy(name);
    return isUsable && url ? new ProxyRoute(url, env.no_proxy || env.NO_PROXY || '') : undefined;
  }

  constructor(
    url: Record<'origin' | 'protocol' | 'hostname' | 'port' | 'username' | 'password', string>,
    exemptions: string,
  ) {
    this.#origin = url.origin;
    this.#isSecure = url.protocol === 'https:';
    this.#host = url.hostname.replace(/^\[|]$/g, '');
    this.#port = Number(url.port || (this.#isSecure ? 443 : 80));
    const account = decodeURIComponent(`${url.username}:${url.password}`);
    if (account !== ':') this.#authorization = `Basic ${Buffer.from(account).toString('base64')}`;
    this.#exemptions = exemptions
      .toLowerCase()
      .split(',')
      .map((entry) => entry.trim())
      .filter(Boolean);
  }

  carries({ host, port, socketPath }: RequestOptions): boolean {
    return (
      !socketPath &&
      !this.#exemptions.some((entry) => isExempt(entry, `${host}`.toLowerCase(), port))
    );
  }

  #headers(connection: string | undefined): Record<string, string> {
    return {
      ...(this.#authorization && { 'proxy-authorization': this.#authorization }),
      ...(connection && { 'proxy-connection': connection }),
    };
  }

  /** A plain request goes to the proxy itself, and names its whole URL. Returns headers to add. */
  rewrite(request: ClientRequest, options: RequestOptions): Record<string, string> {
    const { method, path } = request;
    const isUrl = method !== 'CONNECT' && (method !== 'OPTIONS' || path !== '*');
    if (isUrl) request.path = absoluteTarget(request, options);
    return this.#headers(request.shouldKeepAlive ? 'keep-alive' : 'close');
  }

  /** A secure request gets a tunnel, on which the agent then makes its own connection. */
  connect(agent: Agent, request: ClientRequest, options: RequestOptions, done: OnSocket): void {
    const where = { host: this.#host, port: this.#port, noDelay: true, timeout: options.timeout };
    const servername = isIP(this.#host) ? undefined : this.#host;
    const socket: HttpSocket = this.#isSecure
      ? require('#tls/index').default.connect({ ...where, servername })
      : net.connect(where);
    if (agent.protocol !== 'https:') {
      done(null, socket);
      return;
    }
    const target = `${bracketed(`${options.host}`)}:${options.port}`;
    const fail = (error: Error) => {
      socket.destroy();
      done(request[kClient].failure ?? error);
    };
    const refuse = (message: string, extra?: object) =>
      fail(codedError(Error, 'ERR_PROXY_TUNNEL', message, extra));
    const onEnd = () => refuse('Connection to establish proxy tunnel ended unexpectedly');
    const onTimeout = () => {
      const { timeout } = options;
      request.emit('timeout');
      refuse(`Connection to establish proxy tunnel timed out after ${timeout}ms`, {
        proxyTunnelTimeout: timeout,
      });
    };
    let reply = '';
    const onData = (chunk: Buffer) => {
      reply += chunk.toString('latin1');
      if (!reply.includes('\r\n\r\n') && reply.length < LONGEST_REPLY) return;
      socket.off('data', onData).off('end', onEnd).off('timeout', onTimeout).setTimeout(0);
      const [line] = reply.split('\r\n');
      const statusCode = Number(line.split(' ')[1]);
      if (statusCode !== 200 || !reply.endsWith('\r\n\r\n')) {
        const message = `Failed to establish tunnel to ${target} via ${this.#origin}/: ${line}`;
        return refuse(message, { statusCode });
      }
      try {
        done(null, agent.createConnection({ ...options, socket }));
      } catch (error) {
        fail(error as Error);
      }
    };
    socket.on('data', onData).on('error', fail).on('end', onEnd).on('timeout', onTimeout);
    if (/[^\x21-\xff]/.test(target)) {
      refuse('Invalid character in the host or the port');
      return;
    }
    const headers = this.#headers(request.shouldKeepAlive ? 'keep-alive' : undefined);
    const lines = Object.entries({ ...headers, host: target }).map(
      ([name, value]) => `${name}: ${value}\r\n`,
    );
    socket.write(`CONNECT ${target} HTTP/1.1\r\n${lines.join('')}\r\n`);
  }
}
