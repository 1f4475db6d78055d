import { countServer } from '#binding/monitor';
import * as binding from '#binding/net';
import { channel, tracingChannel } from '#diagnostics_channel/index';
import { EventEmitter } from '#events/emitter';
import { type AbortSignalLike, checkAbortSignal, checkNumber } from '#internal/arguments';
import { callableClass } from '#internal/callable_class';
import { type HostDescription, kClone, kTransfer } from '#internal/cloning';
import { invalidArgType, invalidArgValue, plainError } from '#internal/errors';
import { openHandles } from '#internal/open_handles';
import { nextTick } from '#internal/ticks';
import { addLastStep } from '#process/exit';
import { getDefaultHighWaterMark } from '#stream/state';
import { type AddressInfo, checkPort, isIP, isPath, normalizeArgs } from './addresses';
import type { ListenerHandle, StreamHandle } from './handle';
import { bindDescriptor, type ListenRequest, listenHook } from './listen';
import { Socket } from './socket';
import { kState, type SocketState } from './socket_state';

export interface ServerOptions {
  allowHalfOpen?: boolean;
  pauseOnConnect?: boolean;
  noDelay?: boolean;
  keepAlive?: boolean;
  keepAliveInitialDelay?: number;
  highWaterMark?: number;
  blockList?: unknown;
}

interface ListenOptions extends Omit<Partial<ListenRequest>, 'port'> {
  port?: unknown;
  host?: string;
  exclusive?: boolean;
  signal?: AbortSignalLike;
  handle?: object;
  _handle?: object;
}

/** A process to which some of a server's connections have been sent. */
export interface Borrower {
  count(done: (count: number) => void): void;
  whenClosed(done: () => void): void;
}

const USUAL_BACKLOG = 511;
const serverSockets = channel('net.server.socket');
const listenTrace = tracingChannel('net.server.listen');

/** Serves a connection that has been admitted and counted. A subclass may put off the Socket. */
export const kServe: unique symbol = Symbol('kServe');

export const isWatchedForSockets = (): boolean => serverSockets.hasSubscribers;

/** The Socket for a connection that `server` accepted. */
export function socketFor(server: Server, handle: StreamHandle, manualStart = false): Socket {
  const socket = new Socket({
    handle,
    manualStart,
    allowHalfOpen: server.allowHalfOpen,
    pauseOnCreate: server.pauseOnConnect,
    readableHighWaterMark: server.highWaterMark,
    writableHighWaterMark: server.highWaterMark,
  });
  socket[kState].noDelay = server.noDelay;
  if (server.keepAlive) socket[kState].keepAlive = [server.keepAliveInitialDelay];
  socket.server = socket._server = server;
  return socket;
}

function reportDrop(server: Server, fd: number): void {
  const local = binding.endpointOf(fd, false);
  const remote = binding.endpointOf(fd, true);
  server.emit(
    'drop',
    local && {
      __proto__: null,
      localAddress: local.address,
      localPort: local.port,
      localFamily: local.family,
      remoteAddress: remote?.address,
      remotePort: remote?.port,
      remoteFamily: remote?.family,
    },
  );
}

/** Takes in a connection as if `server` had just accepted it. */
export function admit(server: Server, handle: StreamHandle): void {
  if (server.maxConnections != null && server._connections >= server.maxConnections) {
    reportDrop(server, handle.descriptor());
    handle.close();
    return;
  }
  const peer = server.blockList && binding.endpointOf(handle.descriptor(), true);
  if (peer && server.blockList?.check(peer.address, peer.family)) {
    handle.close();
    return;
  }
  if (server.keepAlive) handle.setKeepAlive(true, server.keepAliveInitialDelay);
  server._connections++;
  server[kServe](handle);
  listenHook.onAdmitted?.(server, handle);
}

function failToListen(server: Server, error: unknown): void {
  if (listenTrace.hasSubscribers) listenTrace.error.publish({ server, error });
  nextTick(() => server.emit('error', error));
}

// Listeners that made a socket's file, which a program that ends by itself must not leave behind.
const fileOwners = new Set<binding.ListenerHandle>();

function closeFileOwners(): void {
  for (const handle of fileOwners) handle.close();
}

function removeWithListener(handle: binding.ListenerHandle, path: string): void {
  handle.removeOnClose(path);
  for (const owner of fileOwners) if (owner.descriptor() < 0) fileOwners.delete(owner);
  fileOwners.add(handle);
  addLastStep(closeFileOwners);
}

/** `ownedPath` is the file of a Unix socket, to be removed when the server closes. */
function listenOn(server: Server, fd: number, request: ListenRequest, ownedPath?: string): void {
  let handle: ListenerHandle;
  try {
    handle = binding.listen(fd, request.backlog, (error, accepted) =>
      error ? server.emit('error', error) : admit(server, accepted),
    );
  } catch (error) {
    failToListen(server, error);
    return;
  }
  if (ownedPath && ownedPath[0] !== '\0') removeWithListener(handle, ownedPath);
  if (server.noDelay) handle.setNoDelay(true);
  if (server._unref) handle.setReferenced(false);
  server._handle = handle;
  countServer(1);
  openHandles.add(server);
  server._pipeName = request.path;
  const address = request.address ?? binding.endpointOf(fd, false)?.address;
  server._connectionKey = address
    ? `${isIP(address)}:${address}:${request.port ?? 0}`
    : `-1:${request.path}:-1`;
  if (listenTrace.hasSubscribers) listenTrace.asyncEnd.publish({ server });
  nextTick(() => server._handle && server.emit('listening'));
}

export function stopListening(server: Server): void {
  const handle = server._handle;
  if (!handle) return;
  countServer(-1);
  openHandles.delete(server);
  listenHook.onClosed?.(server);
  handle.close();
  server._handle = null;
}

/** If `handle` is another server's, that one gets no more connections, and either stops both. */
function takeOver(server: Server, handle: ListenerHandle, backlog: number): void {
  listenOn(server, binding.duplicate(handle.descriptor()), { backlog });
  const own = server._handle;
  if (!own || !handle.setAccepting) return;
  handle.setAccepting(false);
  const closers = [own, handle].map((each) => each.close.bind(each));
  own.close = handle.close = (onClosed) => {
    closers[0]();
    closers[1](onClosed);
  };
}

function obtainDescriptor(server: Server, request: ListenRequest, isExclusive: boolean): void {
  const { supply } = listenHook;
  if (supply && !isExclusive) {
    const attempt = server._listeningId;
    supply(request, server, (error, fd) => {
      if (attempt !== server._listeningId) {
        if (!error) binding.closeDescriptor(fd);
      } else if (error) failToListen(server, error);
      else listenOn(server, fd, request);
    });
    return;
  }
  let fd: number;
  try {
    fd = bindDescriptor(request);
  } catch (error) {
    failToListen(server, error);
    return;
  }
  listenOn(server, fd, request, request.path);
}

function listenOnHost(server: Server, host: string, request: ListenRequest, isExclusive: boolean) {
  const attempt = server._listeningId;
  const onFound = (error: Error | null, found: Array<{ address: string }>) => {
    if (attempt !== server._listeningId) return;
    if (error) {
      server.emit('error', error);
      return;
    }
    const { address } = found.find((entry) => !/^fe[89ab]/i.test(entry.address)) ?? found[0];
    obtainDescriptor(server, { ...request, address }, isExclusive);
  };
  if (isIP(host)) nextTick(onFound, null, [{ address: host }]);
  else require('#dns/index').default.lookup(host, { all: true }, onFound);
}

function closeOnAbort(server: Server, signal: unknown): void {
  checkAbortSignal(signal, 'options.signal');
  if (signal === undefined) return;
  const close = () => server.close();
  if (signal.aborted) nextTick(close);
  else {
    const listening = require('#events/index').addAbortListener(signal, close);
    server.once('close', () => listening[Symbol.dispose]());
  }
}

function listenAsAsked(server: Server, options: ListenOptions, backlog: number): void {
  const { port, path, fd, host, readableAll, writableAll } = options;
  const reusePort = options.reusePort === true;
  const isExclusive = reusePort || Boolean(options.exclusive);
  if (typeof fd === 'number' && fd >= 0) {
    obtainDescriptor(server, { fd, backlog }, isExclusive);
  } else if (
    ('port' in options && port == null) ||
    typeof port === 'number' ||
    typeof port === 'string'
  ) {
    const ipv6Only = Boolean(options.ipv6Only);
    const request = { port: checkPort(port ?? 0, 'options.port'), backlog, ipv6Only, reusePort };
    if (host) listenOnHost(server, host, request, isExclusive);
    else obtainDescriptor(server, request, isExclusive);
  } else if (path && isPath(path)) {
    if (path[0] === '\0' && (readableAll || writableAll)) {
      const reason =
        'can not set readableAll or writableAll to true when path is abstract unix socket';
      throw invalidArgValue('options', options, reason);
    }
    const access = { readableAll: readableAll === true, writableAll: writableAll === true };
    server._pipeName = path;
    obtainDescriptor(server, { path, backlog, ...access }, isExclusive);
  } else {
    const isNamed = 'port' in options || 'path' in options;
    throw invalidArgValue(
      'options',
      options,
      isNamed ? undefined : 'must have the property "port" or "path"',
    );
  }
}

export function closeAndWait(this: Server): Promise<void> {
  return new Promise((resolve, reject) => {
    this.close((error?: Error) => (error ? reject(error) : resolve()));
  });
}

const asBacklog = (value: unknown): number => (Number(value) > 0 ? Number(value) | 0 : 0);

class ServerMembers extends EventEmitter {
  declare _handle: ListenerHandle | null;
  declare _connections: number;
  declare _borrowers: Map<object, Borrower> | undefined;
  declare _unref: boolean;
  /** Changes at each `listen` and `close`, so that an answer to an earlier one is ignored. */
  declare _listeningId: number;
  declare _pipeName: string | undefined;
  declare _connectionKey: string | undefined;
  declare allowHalfOpen: boolean;
  declare pauseOnConnect: boolean;
  declare noDelay: boolean;
  declare keepAlive: boolean;
  declare keepAliveInitialDelay: number;
  declare highWaterMark: number;
  declare maxConnections: number | undefined;
  declare blockList: SocketState['blockList'];

  [kServe](handle: StreamHandle): void {
    const socket = socketFor(this, handle);
    this.emit('connection', socket);
    if (serverSockets.hasSubscribers) serverSockets.publish({ socket });
  }

  listen(...args: unknown[]): this {
    const [given, onListening] = normalizeArgs<ListenOptions>(args);
    if (this._handle) {
      throw plainError(
        'ERR_SERVER_ALREADY_LISTEN',
        'Listen method has been called more than once without closing.',
      );
    }
    if (listenTrace.hasSubscribers)
      listenTrace.asyncStart.publish({ server: this, options: given });
    if (onListening) this.once('listening', onListening);
    this._listeningId++;
    const backlog =
      asBacklog(given.backlog) || asBacklog(args[1]) || asBacklog(args[2]) || USUAL_BACKLOG;
    const source = (given._handle || given.handle || given) as ListenOptions;
    closeOnAbort(this, source.signal);
    if ('descriptor' in source) {
      takeOver(this, source as ListenerHandle, backlog);
    } else if (typeof source.fd === 'function') {
      const { fd, path } = require('#net/bound_socket').adoptBound(source);
      listenOn(this, fd, { path, backlog }, path);
    } else {
      const isBare = args.length === 0 || typeof args[0] === 'function';
      listenAsAsked(this, isBare ? { port: 0 } : source, backlog);
    }
    return this;
  }

  get listening(): boolean {
    return Boolean(this._handle);
  }

  address(): AddressInfo | string | null {
    if (!this._handle) return this._pipeName ?? null;
    const fd = this._handle.descriptor();
    return binding.endpointOf(fd, false) ?? this._pipeName ?? (binding.pathOf(fd) || null);
  }

  getConnections(callback: AnyFunction): this {
    let total = this._connections;
    let unanswered = this._borrowers?.size ?? 0;
    if (unanswered === 0) nextTick(callback, null, total);
    for (const borrower of this._borrowers?.values() ?? []) {
      borrower.count((count) => {
        total += count;
        if (--unanswered === 0) nextTick(callback, null, total);
      });
    }
    return this;
  }

  close(callback?: unknown): this {
    this._listeningId++;
    if (typeof callback === 'function') {
      const refuse = () => callback(plainError('ERR_SERVER_NOT_RUNNING', 'Server is not running.'));
      this.once('close', this._handle ? (callback as AnyFunction) : refuse);
    }
    stopListening(this);
    for (const borrower of this._borrowers?.values() ?? []) {
      this._connections++;
      borrower.whenClosed(() => this._connectionClosed());
    }
    this._emitCloseIfDrained();
    return this;
  }

  _connectionClosed(): void {
    this._connections--;
    this._emitCloseIfDrained();
  }

  _emitCloseIfDrained(): void {
    if (!this._handle && this._connections === 0) nextTick(() => this.emit('close'));
  }

  ref(): this {
    this._unref = false;
    this._handle?.setReferenced(true);
    return this;
  }

  unref(): this {
    this._unref = true;
    this._handle?.setReferenced(false);
    return this;
  }

  get [kClone](): undefined {
    return undefined;
  }

  [kTransfer](): HostDescription {
    return require('#net/transfer').transferServer(this);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this._handle) await closeAndWait.call(this);
  }

  [Symbol.for('nodejs.rejection')](error: Error, event: unknown, socket: Socket): void {
    if (event === 'connection') socket.destroy(error);
    else this.emit('error', error);
  }
}

export type Server = ServerMembers;

export const Server = callableClass(function Server(
  this: ServerMembers,
  given?: ServerOptions | AnyFunction | null,
  listener?: AnyFunction,
): unknown {
  if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
  EventEmitter.call(this);
  const isListener = typeof given === 'function';
  if (!isListener && given != null && typeof given !== 'object') {
    throw invalidArgType('options', 'Object', given);
  }
  const onConnection = isListener ? given : listener;
  if (typeof onConnection === 'function') this.on('connection', onConnection);
  const options: ServerOptions = (isListener ? undefined : given) ?? {};
  const { keepAliveInitialDelay = 0, highWaterMark = -1, blockList } = options;
  checkNumber(keepAliveInitialDelay, 'options.keepAliveInitialDelay');
  checkNumber(highWaterMark, 'options.highWaterMark');
  this._connections = 0;
  this._handle = null;
  this._unref = false;
  this._listeningId = 1;
  this.allowHalfOpen = options.allowHalfOpen || false;
  this.pauseOnConnect = Boolean(options.pauseOnConnect);
  this.noDelay = Boolean(options.noDelay);
  this.keepAlive = Boolean(options.keepAlive);
  this.keepAliveInitialDelay = Math.max(~~(keepAliveInitialDelay / 1000), 0);
  this.highWaterMark = highWaterMark < 0 ? getDefaultHighWaterMark(false) : highWaterMark;
  if (blockList) this.blockList = require('#net/block_list').checkBlockList(blockList);
  return undefined;
}, ServerMembers);
