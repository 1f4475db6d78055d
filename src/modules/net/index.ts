import { checkBoolean } from '#internal/arguments';
import { defineLazy } from '#internal/lazy';
import { isIP, isIPv4, isIPv6, normalizeArgs } from './addresses';
import { Server, type ServerOptions } from './server';
import { Socket, type SocketOptions } from './socket';

export { isIP, isIPv4, isIPv6, Server, Socket };

export function connect(...args: unknown[]): Socket {
  const normalized = normalizeArgs<SocketOptions & { timeout?: number }>(args);
  const [options] = normalized;
  const socket = new Socket(options);
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect(normalized);
}

export function createServer(
  options?: ServerOptions | AnyFunction,
  listener?: AnyFunction,
): Server {
  return new Server(options, listener);
}

const net = {
  _normalizeArgs: normalizeArgs,
  connect,
  createConnection: connect,
  createServer,
  isIP,
  isIPv4,
  isIPv6,
  Server,
  Socket,
  Stream: Socket,
  getDefaultAutoSelectFamily: (): boolean => require('#net/connect').defaults.autoSelectFamily,
  setDefaultAutoSelectFamily(value: unknown): void {
    checkBoolean(value, 'value');
    require('#net/connect').defaults.autoSelectFamily = value;
  },
  getDefaultAutoSelectFamilyAttemptTimeout: (): number =>
    require('#net/connect').defaults.attemptTimeout,
  setDefaultAutoSelectFamilyAttemptTimeout(value: unknown): void {
    const { defaults, checkAttemptTimeout } = require('#net/connect');
    defaults.attemptTimeout = checkAttemptTimeout(value, 'value');
  },
};
defineLazy(net, 'BlockList', () => require('#net/block_list').BlockList);
defineLazy(net, 'SocketAddress', () => require('#net/socket_address').SocketAddress);
defineLazy(net, 'BoundSocket', () => require('#net/bound_socket').BoundSocket);
export default net;
