import { checkInteger } from '#internal/arguments';
import { defineLazy } from '#internal/lazy';
import type { ClientRequest } from './client';
import { validateHeaderName, validateHeaderValue } from './header_checks';
import { IncomingMessage } from './incoming';
import { OutgoingMessage } from './outgoing';
import { defaultMaxHeaderSize, METHOD_NAMES } from './parser';
import type { ProxyEnv } from './proxy';
import { ServerResponse } from './response';
import { connectionListener, type HttpServerOptions, Server } from './server';
import { STATUS_CODES } from './status_codes';

function createServer(options?: HttpServerOptions | AnyFunction, listener?: AnyFunction): Server {
  return new Server(options, listener);
}

function request(url: unknown, options?: unknown, callback?: unknown): ClientRequest {
  return new (require('#http/client').ClientRequest)(url, options, callback);
}

function get(url: unknown, options?: unknown, callback?: unknown): ClientRequest {
  return request(url, options, callback).end();
}

const http = {
  _connectionListener: connectionListener,
  METHODS: [...METHOD_NAMES],
  STATUS_CODES,
  IncomingMessage,
  OutgoingMessage,
  Server,
  ServerResponse,
  createServer,
  validateHeaderName,
  validateHeaderValue,
  get,
  request,
  /** No parser is kept idle, so every maximum holds. */
  setMaxIdleHTTPParsers(max: unknown): void {
    checkInteger(max, 'max', 1);
  },
  setGlobalProxyFromEnv: (env?: ProxyEnv): (() => void) =>
    require('#http/global_proxy').setGlobalProxyFromEnv(env),
  get maxHeaderSize(): number {
    return defaultMaxHeaderSize;
  },
  get globalAgent() {
    return require('#http/agent').agents.globalAgent;
  },
  set globalAgent(agent) {
    require('#http/agent').agents.globalAgent = agent;
  },
};
defineLazy(http, 'Agent', () => require('#http/agent').Agent);
defineLazy(http, 'ClientRequest', () => require('#http/client').ClientRequest);
for (const name of ['WebSocket', 'CloseEvent', 'MessageEvent']) {
  defineLazy(http, name, () =>
    Reflect.get(name === 'MessageEvent' ? globalThis : require('#fetch/index'), name),
  );
}
export default http;
