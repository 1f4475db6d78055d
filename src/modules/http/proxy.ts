// An agent's way through the proxy that HTTP_PROXY, HTTPS_PROXY and NO_PROXY describe.
import { Buffer } from '#buffer/index';
import { codedError, plainError } from '#internal/errors';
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
  return entry.startsWith('.')
    ? `.${host}`.endsWith(entry)
    : !isIP(host) && host.endsWith(`.${entry}`);
}

export class ProxyRoute {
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
    if (/[\r\n]/.test(text) || (isUsable && !url)) {
      throw plainError('ERR_PROXY_INVALID_CONFIG', `Invalid proxy URL in ${name.toUpperCase()}`);
    }
    return isUsable && url ? new ProxyRoute(url, env.no_proxy || env.NO_PROXY || '') : undefined;
  }

  constructor(
    url: Record<'protocol' | 'hostname' | 'port' | 'username' | 'password', string>,
    exemptions: string,
  ) {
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

  #headers(agent: Agent): Record<string, string> {
    const headers = { 'proxy-connection': agent.keepAlive ? 'keep-alive' : 'close' };
    return this.#authorization
      ? { 'proxy-authorization': this.#authorization, ...headers }
      : headers;
  }

  /** A plain request goes to the proxy itself, and names its whole URL. Returns headers to add. */
  rewrite(agent: Agent, request: ClientRequest, { port }: RequestOptions): Record<string, string> {
    if (request.path.startsWith('/')) {
      const shownPort = Number(port) === 80 ? '' : `:${port}`;
      request.path = `http://${bracketed(request.host)}${shownPort}${request.path}`;
    }
    return this.#headers(agent);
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
    const onTimeout = () =>
      refuse(`Connection to establish proxy tunnel timed out after ${options.timeout}ms`);
    let reply = '';
    const onData = (chunk: Buffer) => {
      reply += chunk.toString('latin1');
      if (!reply.includes('\r\n\r\n') && reply.length < LONGEST_REPLY) return;
      socket.off('data', onData).off('end', onEnd).off('timeout', onTimeout).setTimeout(0);
      const [line] = reply.split('\r\n');
      const statusCode = Number(line.split(' ')[1]);
      if (statusCode !== 200 || !reply.endsWith('\r\n\r\n')) {
        return refuse(`Failed to establish tunnel to ${target}: ${line}`, { statusCode });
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
    const lines = Object.entries({ ...this.#headers(agent), Host: target }).map(
      ([name, value]) => `${name}: ${value}\r\n`,
    );
    socket.write(`CONNECT ${target} HTTP/1.1\r\n${lines.join('')}\r\n`);
  }
}
