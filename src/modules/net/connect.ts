// Gets a socket connected: looks the host up, and tries its addresses one after another.
import * as binding from '#binding/net';
import { channel } from '#diagnostics_channel/index';
import {
  checkBoolean,
  checkFunction,
  checkInt32,
  checkNumber,
  checkString,
} from '#internal/arguments';
import { codedError, invalidArgType, invalidArgValue, missingArgs } from '#internal/errors';
import { flag, option } from '#internal/options';
import { type NativeError, networkError } from '#internal/system_errors';
import { nextTick } from '#internal/ticks';
import { isObserved, now, publishEntry } from '#perf_hooks/entries';
import { clearTimeout, setTimeout, type Timeout } from '#timers/index';
import { addressBlocked, checkPort, invalidIp, isIP, normalizeArgs } from './addresses';
import { debugLogOf } from './debug';
import type { StreamHandle } from './handle';
import type { Socket } from './socket';
import { applyOptions, attachHandle, kDialler, kState } from './socket_state';

export interface ConnectOptions {
  path?: string | null;
  port?: number | string;
  host?: string;
  family?: number | string;
  hints?: number;
  localAddress?: string;
  localPort?: number;
  lookup?: AnyFunction;
  autoSelectFamily?: boolean;
  autoSelectFamilyAttemptTimeout?: number;
}

interface Target {
  address: string;
  family: number;
}

const SHORTEST_ATTEMPT = 10;
const debug = debugLogOf('net');
const clientSockets = channel('net.client.socket');

export const defaults = {
  autoSelectFamily: !flag('--no-network-family-autoselection'),
  attemptTimeout: Number(option('--network-family-autoselection-attempt-timeout') ?? 500),
};

export function checkAttemptTimeout(milliseconds: unknown, name: string): number {
  checkInt32(milliseconds, name, 1);
  return Math.max(milliseconds, SHORTEST_ATTEMPT);
}

const anyAddress = (family: number): string => (family === 4 ? '0.0.0.0' : '::');

/** One call of `connect`. It lapses when the socket is destroyed, or is given another handle. */
class Dialler {
  declare socket: Socket;
  declare handle: StreamHandle;
  declare options: ConnectOptions;
  port = 0;
  attemptTimeout = defaults.attemptTimeout;
  errors: NativeError[] = [];
  timer: Timeout | undefined = undefined;
  startedAt = isObserved('net') ? now() : undefined;

  constructor(socket: Socket, handle: StreamHandle, options: ConnectOptions) {
    this.socket = socket;
    this.handle = handle;
    this.options = options;
  }

  get isCurrent(): boolean {
    return this.socket.connecting && this.socket._handle === this.handle;
  }

  takeBound(family: number | undefined): number | undefined {
    const state = this.socket[kState];
    const { bound } = state;
    state.bound = undefined;
    if (bound?.path) this.socket._sockname = { address: bound.path };
    const { localAddress, localPort } = this.options;
    if (bound || family === undefined || !(localAddress || localPort)) return bound?.fd;
    const address = localAddress || anyAddress(family);
    if (isIP(address) !== family) throw networkError('EINVAL', 'bind', address, localPort);
    return binding.bind(
      address,
      checkPort(localPort || 0, 'options.localPort'),
      false,
      false,
      false,
    );
  }

  /** Calls `failed` at once or later, unless it succeeds. */
  open(address: string, family: number | undefined, failed: (error: NativeError) => void): void {
    const port = family === undefined ? undefined : this.port;
    debug?.('connecting to', address, port ?? '');
    if (Object.hasOwn(this.handle, 'connect')) {
      // A mocking library has taken the dialling over, and answers as Node's native side would.
      const oncomplete = (status: number) => {
        clearTimeout(this.timer);
        if (!this.isCurrent) return;
        if (status === 0) this.succeed(address, port);
        else failed(networkError('ECONNREFUSED', 'connect', address, port));
      };
      (this.handle.connect as AnyFunction)({ oncomplete }, address, port);
      return;
    }
    try {
      this.handle.connect(address, port, this.takeBound(family));
    } catch (error) {
      failed(error as NativeError);
      return;
    }
    this.socket[kState].onConnected = (error?: NativeError | null) => {
      clearTimeout(this.timer);
      if (!this.isCurrent) return;
      if (error) failed(networkError(error.code as string, 'connect', address, port));
      else this.succeed(address, port);
    };
  }

  succeed(host: string, port: number | undefined): void {
    const { socket } = this;
    debug?.('connected to', host, port ?? '');
    socket.connecting = false;
    if (port !== undefined) applyOptions(socket, this.handle);
    socket.emit('connect');
    socket.emit('ready');
    if (!socket.isPaused() && !socket.destroyed) socket.read(0);
    if (this.startedAt !== undefined && port !== undefined) {
      publishEntry('net', 'connect', this.startedAt, { host, port });
    }
  }

  attempt(targets: Target[], index = 0): void {
    if (!this.isCurrent) return;
    const { socket, port, errors } = this;
    const { address, family } = targets[index];
    const isLast = index === targets.length - 1;
    const moveOn = (error: NativeError) => {
      clearTimeout(this.timer);
      debug?.('attempt failed:', error.message);
      errors.push(error);
      if (!isLast) this.attempt(targets, index + 1);
      else if (errors.length === 1) socket.destroy(error);
      else socket.destroy(Object.assign(new AggregateError(errors), { code: errors[0].code }));
    };
    if (socket[kState].blockList?.check(address, `ipv${family}`)) {
      const error = addressBlocked(address);
      if (targets.length === 1) socket.emit('connectionAttempt', address, port, family);
      else socket.emit('connectionAttemptFailed', address, port, family, error);
      moveOn(error);
      return;
    }
    socket.emit('connectionAttempt', address, port, family);
    socket.autoSelectFamilyAttemptedAddresses?.push(`${address}:${port}`);
    if (!this.isCurrent) return;
    if (!isLast) {
      this.timer = setTimeout(() => {
        if (!this.isCurrent) return;
        socket.emit('connectionAttemptTimeout', address, port, family);
        moveOn(networkError('ETIMEDOUT', 'connect', address, port));
      }, this.attemptTimeout).unref();
    }
    this.open(address, family, (error) => {
      const { localPort } = this.options;
      const localAddress = this.options.localAddress || anyAddress(family);
      if (error.syscall === 'connect' && localPort) {
        error.message += ` - Local (${localAddress}:${localPort})`;
        Object.assign(error, { localAddress, localPort });
      }
      if (error.syscall === 'connect')
        socket.emit('connectionAttemptFailed', address, port, family, error);
      moveOn(error);
    });
  }

  fail(error: Error): void {
    nextTick(() => this.socket.destroy(error));
  }

  /** Families take turns, beginning with the one that came first. */
  tryFound(host: string, found: Target[]): void {
    const usable = found.filter(
      ({ address, family }, at) =>
        typeof address === 'string' &&
        isIP(address) !== 0 &&
        (family === 4 || family === 6) &&
        found.findIndex((other) => other.address === address) === at,
    );
    if (usable.length === 0) {
      const { address, family } = found[0] ?? {};
      const { port } = this.options;
      const message = `Invalid address family: ${family} ${host}:${port}`;
      this.fail(
        typeof address === 'string' && isIP(address)
          ? codedError(RangeError, 'ERR_INVALID_ADDRESS_FAMILY', message, { host, port })
          : invalidIp(address),
      );
      return;
    }
    const first = usable.filter(({ family }) => family === usable[0].family);
    const second = usable.filter(({ family }) => family !== usable[0].family);
    const targets = usable.flatMap((_, at) => [first[at], second[at]]).filter(Boolean);
    if (targets.length > 1) this.socket.autoSelectFamilyAttemptedAddresses = [];
    this.attempt(targets);
  }

  lookUp(host: string, triesAll: boolean): void {
    const { socket, options } = this;
    if (options.lookup != null) checkFunction(options.lookup, 'options.lookup');
    const dns = require('#dns/index').default;
    const family = ({ IPv4: 4, IPv6: 6 }[options.family as string] ?? options.family) as number;
    const isOpen = family !== 4 && family !== 6;
    const all = triesAll && isOpen && !options.localAddress;
    const hints = options.hints || (isOpen ? dns.ADDRCONFIG : 0);
    const onFound = (error: Error | null, address: string | Target[], version: number) => {
      if (error) socket.emit('lookup', error, undefined, undefined, host);
      const found = all ? (address as Target[]) : [{ address: address as string, family: version }];
      const targets = error ? [] : (Array.from(found ?? [], (entry) => entry ?? {}) as Target[]);
      for (const entry of targets) {
        if (this.isCurrent) socket.emit('lookup', error, entry.address, entry.family, host);
      }
      if (!this.isCurrent) return;
      if (error) this.fail(error);
      else this.tryFound(host, targets);
    };
    socket._host = host;
    const lookup: AnyFunction = options.lookup ?? dns.lookup;
    lookup(host, all ? { family, hints, all } : { family, hints }, onFound);
  }

  dialHost(): void {
    const { options } = this;
    const { localAddress, localPort, port, autoSelectFamilyAttemptTimeout: timeout } = options;
    const host = options.host || 'localhost';
    checkString(host, 'options.host');
    if (host.includes('\0')) {
      throw invalidArgValue('options.host', host, 'must be a string without null bytes');
    }
    if (localAddress && !isIP(localAddress)) throw invalidIp(localAddress);
    if (localPort) checkNumber(localPort, 'options.localPort');
    if (port !== undefined) {
      if (typeof port !== 'number' && typeof port !== 'string') {
        throw invalidArgType('options.port', ['number', 'string'], port);
      }
      this.port = checkPort(port);
    }
    const triesAll = options.autoSelectFamily ?? defaults.autoSelectFamily;
    checkBoolean(triesAll, 'options.autoSelectFamily');
    if (timeout != null) {
      this.attemptTimeout = checkAttemptTimeout(timeout, 'options.autoSelectFamilyAttemptTimeout');
    }
    const family = isIP(host);
    const attempt = () => this.attempt([{ address: host, family }]);
    if (family === 0) this.lookUp(host, triesAll);
    else if (this.socket[kState].bound) attempt();
    else nextTick(attempt);
  }
}

/** A socket that is connected can be said to connect only to the peer that it has. */
function connectAgain(socket: Socket, { path, host, port }: ConnectOptions): void {
  const name = path || host || 'localhost';
  const isPeer =
    Number(port) === socket.remotePort && [socket._host, socket.remoteAddress].includes(name);
  if (!isPeer) socket.destroy(networkError('EISCONN', 'connect', `${name}`));
  else if (!socket.destroyed) for (const event of ['connect', 'ready']) socket.emit(event);
}

export function connect(socket: Socket, args: unknown[]): void {
  const [options, onConnect] = normalizeArgs<ConnectOptions>(args);
  if (clientSockets.hasSubscribers) clientSockets.publish({ socket });
  if (onConnect) socket.once('connect', onConnect);
  if (options.port === undefined && options.path == null) {
    throw missingArgs(['options', 'port', 'path']);
  }
  if (socket.destroyed) {
    socket._handle = null;
    socket._peername = undefined;
  }
  if (!socket._handle) socket._undestroy();
  const { path } = options;
  if (socket._handle && !socket.connecting && socket._handle.descriptor() >= 0) {
    nextTick(connectAgain, socket, options);
    return;
  }
  const handle = socket._handle ?? binding.createStream();
  attachHandle(socket, Object.assign(handle, { [kDialler]: socket }));
  socket.connecting = true;
  const dialler = new Dialler(socket, handle, options);
  if (path) {
    checkString(path, 'options.path');
    dialler.open(path, undefined, (error) => dialler.fail(error));
  } else {
    dialler.dialHost();
  }
}
