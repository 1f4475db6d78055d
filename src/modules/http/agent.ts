// Pools a client's sockets by destination. The three tables are public, and packages edit them.
import { EventEmitter } from '#events/emitter';
import { checkNumber, checkOneOf, checkString } from '#internal/arguments';
import { type AsyncFrame, currentFrame, runInFrame } from '#internal/async_frame';
import { callableClass } from '#internal/callable_class';
import { nextTick } from '#internal/ticks';
import { isIP } from '#net/addresses';
import net from '#net/index';
import { kState } from '#net/socket';
import type { ClientRequest, RequestOptions } from './client';
import { usesEnvProxy } from './env_proxy';
import type { HttpSocket } from './outgoing';
import type { ProxyEnv, ProxyRoute } from './proxy';

export type OnSocket = (error: Error | null | undefined, socket?: HttpSocket) => void;

export interface AgentOptions extends RequestOptions {
  keepAlive?: boolean;
  keepAliveMsecs?: number;
  maxSockets?: number;
  maxFreeSockets?: number;
  maxTotalSockets?: number;
  scheduling?: string;
  proxyEnv?: ProxyEnv;
  agentKeepAliveTimeoutBuffer?: number;
}

/** How each queued request would open a socket of its own. */
const queued = new WeakMap<ClientRequest, { options: RequestOptions; frame: AsyncFrame }>();

/** `{ __proto__: null, ...first, ...second }`, without becoming a slow dictionary. */
export function merge<T extends object>(first: T | undefined, second?: object): T {
  return Object.assign(new (Bare as unknown as new () => T)(), first, second);
}
function Bare(): void {}
Bare.prototype = Object.create(null);

function append<T>(table: Record<string, T[]>, name: string, item: T): void {
  table[name] ??= [];
  table[name].push(item);
}

function remove<T>(table: Record<string, T[]>, name: string, item: T): void {
  const at = table[name]?.indexOf(item) ?? -1;
  if (at >= 0) table[name].splice(at, 1);
  if (at >= 0 && table[name].length === 0) delete table[name];
}

/** The name for TLS to ask for: that of the Host header, if it is no address. */
function serverNameFor(options: RequestOptions, request: ClientRequest): string {
  const header = request.getHeader('host');
  if (header) checkString(header, 'options.headers.host');
  const name = header
    ? (/^\[(.*)]|^[^:]*/.exec(header) as string[]).findLast(Boolean)
    : options.host;
  return isIP(name) ? '' : (name as string);
}

function optionsFor(agent: Agent, request: ClientRequest, given: RequestOptions): RequestOptions {
  const options = merge(given, agent.options);
  if (options.socketPath) options.path = options.socketPath;
  if (!options.servername && options.servername !== '')
    options.servername = serverNameFor(options, request);
  return options;
}

function handOver(agent: Agent, request: ClientRequest, socket: HttpSocket): void {
  request.onSocket(socket);
  const { timeout } = request;
  if (timeout !== undefined && timeout !== (agent.options.timeout || 0))
    socket.setTimeout?.(timeout);
}

const hasRoom = (agent: Agent, name: string): boolean =>
  (agent.sockets[name]?.length ?? 0) < agent.maxSockets &&
  agent.totalSocketCount < agent.maxTotalSockets;

function openFor(agent: Agent, request: ClientRequest, options: RequestOptions): void {
  agent.createSocket(request, options, (error, socket) => {
    if (!error) return handOver(agent, request, socket as HttpSocket);
    request.onSocket(socket, error);
    // No socket will close or come free to let the next one in.
    if (!queued.has(request)) return;
    nextTick(() => {
      const name = agent.getName(options);
      if (hasRoom(agent, name)) openForWaiting(agent, name, options);
    });
  });
}

/** Gives a place that has come free to a request that waits for `name`, or to one with no socket. */
function openForWaiting(agent: Agent, name: string, options: RequestOptions): void {
  const starved = agent.requests[name]?.length
    ? name
    : Object.keys(agent.requests).find((other) => !agent.sockets[other]?.length);
  if (starved === undefined || agent.freeSockets[starved]) return;
  const [request] = agent.requests[starved];
  const { options: own = options, frame } = queued.get(request) ?? {};
  remove(agent.requests, starved, request);
  runInFrame(frame, openFor, undefined, [agent, request, own]);
}

/** Bytes on an idle socket answer no request, and must not pass for the next response. */
function setPooled(socket: HttpSocket, isPooled: boolean): void {
  if (socket[kState]) socket[kState].expectsSilence = isPooled;
  else if (isPooled) socket.on('data', dropIdle);
  else socket.removeListener('data', dropIdle);
}

/** An idle socket has nobody to report to. */
function dropIdle(this: HttpSocket): void {
  this.destroy();
  this.emit('agentRemove');
}

function watch(agent: Agent, socket: HttpSocket, options: RequestOptions): void {
  const listeners = {
    free: () => agent.emit('free', socket, options),
    timeout() {
      if (Object.values(agent.freeSockets).some((free) => free.includes(socket))) socket.destroy();
    },
    close() {
      agent.totalSocketCount--;
      agent.removeSocket(socket, options);
    },
    agentRemove() {
      listeners.close();
      for (const [name, listener] of Object.entries(listeners))
        socket.removeListener(name, listener);
    },
  };
  for (const [name, listener] of Object.entries(listeners)) socket.on(name, listener);
}

function onFree(this: Agent, socket: HttpSocket, options: RequestOptions): void {
  if (!socket.writable || socket.readableEnded || socket.readableLength > 0) {
    socket.destroy();
    return;
  }
  const name = this.getName(options);
  const next = this.requests[name]?.[0];
  if (next) {
    remove(this.requests, name, next);
    handOver(this, next, socket);
    return;
  }
  const free = this.freeSockets[name]?.length ?? 0;
  const isWanted =
    this.keepAlive &&
    socket._httpMessage?.shouldKeepAlive &&
    this.totalSocketCount <= this.maxTotalSockets &&
    free + (this.sockets[name]?.length ?? 0) <= this.maxSockets &&
    free < this.maxFreeSockets;
  if (!isWanted || !this.keepSocketAlive(socket)) {
    socket.destroy();
    return;
  }
  socket._httpMessage = null;
  append(this.freeSockets, name, socket);
  socket.once('error', dropIdle);
  setPooled(socket, true);
  this.removeSocket(socket, options);
}

function onNewListener(this: Agent, event: unknown): void {
  if (event !== 'keylog') return;
  this.removeListener('newListener', onNewListener);
  const agent = this;
  this[kOnKeylog] = function (this: HttpSocket, line: unknown) {
    agent.emit('keylog', line, this);
  };
  for (const socket of Object.values(this.sockets).flat()) socket.on('keylog', this[kOnKeylog]);
}

export const kProxy: unique symbol = Symbol('kProxyConfig');
const kOnKeylog: unique symbol = Symbol('kOnKeylog');

class AgentMembers extends EventEmitter {
  declare [kOnKeylog]: AnyFunction | undefined;
  declare [kProxy]: ProxyRoute | undefined;
  declare options: AgentOptions;
  declare defaultPort: number;
  declare protocol: string;
  declare requests: Record<string, ClientRequest[]>;
  declare sockets: Record<string, HttpSocket[]>;
  declare freeSockets: Record<string, HttpSocket[]>;
  declare keepAlive: boolean;
  declare keepAliveMsecs: number;
  declare maxSockets: number;
  declare maxFreeSockets: number;
  declare maxTotalSockets: number;
  declare totalSocketCount: number;
  declare scheduling: string;
  declare agentKeepAliveTimeoutBuffer: number;

  createConnection(...args: unknown[]): HttpSocket | undefined {
    return net.createConnection(...args);
  }

  getName(options: RequestOptions = {}): string {
    let name = `${options.host || 'localhost'}:${options.port || ''}:${options.localAddress || ''}`;
    if (options.family === 4 || options.family === 6) name += `:${options.family}`;
    return options.socketPath ? `${name}:${options.socketPath}` : name;
  }

  addRequest(
    request: ClientRequest,
    given: RequestOptions | string,
    port?: number,
    localAddress?: string,
  ): void {
    const options = optionsFor(
      this,
      request,
      typeof given === 'string' ? { host: given, port, localAddress } : given,
    );
    const name = this.getName(options);
    this.sockets[name] ??= [];
    const free = this.freeSockets[name];
    let socket: HttpSocket | undefined;
    while (free?.length && (!socket || socket.destroyed)) {
      socket = this.scheduling === 'fifo' ? free.shift() : free.pop();
      if (socket?.readableLength) socket.destroy();
    }
    if (free?.length === 0) delete this.freeSockets[name];

    if (socket && !socket.destroyed) {
      setPooled(socket, false);
      this.reuseSocket(socket, request);
      handOver(this, request, socket);
      this.sockets[name].push(socket);
    } else if (hasRoom(this, name)) {
      openFor(this, request, options);
    } else {
      queued.set(request, { options, frame: currentFrame() });
      append(this.requests, name, request);
    }
  }

  createSocket(request: ClientRequest, given: RequestOptions, done: OnSocket): void {
    const options = optionsFor(this, request, given);
    if (given.timeout !== undefined && request.timeout !== undefined)
      options.timeout = request.timeout;
    const name = this.getName(options);
    options._agentKey = name;
    options.encoding = null;
    if (this.keepAlive)
      Object.assign(options, { keepAlive: true, keepAliveInitialDelay: this.keepAliveMsecs });
    let isSettled = false;
    const settle: OnSocket = (error, socket) => {
      if (isSettled) return;
      isSettled = true;
      if (error || !socket) return done(error);
      append(this.sockets, name, socket);
      this.totalSocketCount++;
      watch(this, socket, options);
      done(null, socket);
    };
    if (this[kProxy]?.carries(options)) {
      this[kProxy].connect(this, request, options, settle);
      return;
    }
    const socket = this.createConnection(options, settle);
    if (!socket) return;
    if (this[kOnKeylog]) socket.on('keylog', this[kOnKeylog]);
    settle(null, socket);
  }

  /** Takes the socket out of use, and lets a waiting request have its place. */
  removeSocket(socket: HttpSocket, options: RequestOptions): void {
    const name = this.getName(options);
    remove(this.sockets, name, socket);
    if (!socket.writable) remove(this.freeSockets, name, socket);
    openForWaiting(this, name, options);
  }

  keepSocketAlive(socket: HttpSocket): boolean {
    socket.setKeepAlive?.(true, this.keepAliveMsecs);
    socket.unref?.();
    let timeout = this.options.timeout || 0;
    const hint = (socket._httpMessage as ClientRequest | null)?.res?.headers['keep-alive'];
    const seconds = hint === undefined ? undefined : /^timeout=(\d+)/.exec(`${hint}`)?.[1];
    if (seconds !== undefined) {
      // Let go before the server does, or a request may meet its close on the way.
      const safe = Number(seconds) * 1000 - this.agentKeepAliveTimeoutBuffer;
      if (safe <= 0) return false;
      timeout = Math.min(timeout, safe);
    }
    if (socket.timeout !== timeout) socket.setTimeout?.(timeout);
    return true;
  }

  reuseSocket(socket: HttpSocket, request: ClientRequest): void {
    socket.removeListener('error', dropIdle);
    request.reusedSocket = true;
    socket.ref?.();
  }

  destroy(): void {
    for (const table of [this.freeSockets, this.sockets]) {
      for (const socket of Object.values(table).flat()) socket.destroy();
    }
  }
}

export type Agent = AgentMembers;

export const Agent = Object.assign(
  callableClass(function Agent(this: AgentMembers, given?: AgentOptions): unknown {
    if (!(this instanceof Agent)) return Reflect.construct(Agent, [given]);
    EventEmitter.call(this);
    const options: AgentOptions = Object.setPrototypeOf({ ...given }, null);
    if (options.noDelay === undefined) options.noDelay = true;
    options.path = null; // A request's path must not be taken for that of a Unix socket.
    this.options = options;
    this.defaultPort = options.defaultPort || 80;
    this.protocol = options.protocol || 'http:';
    this.requests = Object.create(null);
    this.sockets = Object.create(null);
    this.freeSockets = Object.create(null);
    this.keepAliveMsecs = options.keepAliveMsecs || 1000;
    this.keepAlive = options.keepAlive || false;
    this.maxSockets = options.maxSockets || Reflect.get(Agent, 'defaultMaxSockets');
    this.maxFreeSockets = options.maxFreeSockets || 256;
    this.scheduling = options.scheduling || 'lifo';
    checkOneOf(this.scheduling, 'scheduling', ['fifo', 'lifo']);
    const { maxTotalSockets = Number.POSITIVE_INFINITY, agentKeepAliveTimeoutBuffer: buffer = -1 } =
      options;
    checkNumber(maxTotalSockets, 'maxTotalSockets', 1);
    this.maxTotalSockets = maxTotalSockets;
    this.totalSocketCount = 0;
    this.agentKeepAliveTimeoutBuffer = Number.isFinite(buffer) && buffer >= 0 ? buffer : 1000;
    if (typeof options.proxyEnv === 'object' && options.proxyEnv !== null) {
      this[kProxy] = require('#http/proxy').ProxyRoute.of(options.proxyEnv, this.protocol);
    }
    this.on('free', onFree).on('newListener', onNewListener);
    return undefined;
  }, AgentMembers),
  { defaultMaxSockets: Number.POSITIVE_INFINITY },
);

export function globalAgentOptions(proxyEnv?: ProxyEnv): AgentOptions {
  return {
    keepAlive: true,
    scheduling: 'lifo',
    timeout: 5000,
    proxyEnv: proxyEnv ?? (usesEnvProxy() ? process.env : undefined),
  };
}

/** Scripts may replace it, through `http.globalAgent`. */
export const agents = {
  globalAgent: new Agent(globalAgentOptions()),
};
