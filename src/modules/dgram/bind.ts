// Binding and connecting, which wait for a name to be looked up or for the cluster's primary.
import { closeDescriptor } from '#binding/net';
import { nextTick } from '#internal/ticks';
import { addressBlocked } from '#net/addresses';
import type { Socket } from './socket';
import {
  anyAddress,
  attach,
  type BindRequest,
  bindDescriptor,
  bindHook,
  isBlocked,
  kState,
  loopback,
  type OnDescriptor,
  resolve,
} from './state';

export interface BindOptions {
  port?: unknown;
  address?: string;
  exclusive?: boolean;
  fd?: number;
}

export function startBinding(
  socket: Socket,
  options: BindOptions,
  onListening: AnyFunction | undefined,
): void {
  const state = socket[kState];
  const { reuseAddr, reusePort, ipv6Only } = state.options;
  const supply = options.exclusive || reusePort ? undefined : bindHook.supply;
  const onDescriptor: OnDescriptor = (error, fd, release) => {
    if (state.isClosed) {
      if (!error) closeDescriptor(fd);
      release?.();
    } else if (error) {
      state.binding = state.connection = 'none';
      state.waiting = undefined;
      if (onListening) socket.removeListener('listening', onListening);
      socket.emit('error', error);
    } else {
      attach(socket, fd);
      state.release = release;
      socket.emit('listening');
      const { waiting = [] } = state;
      state.waiting = undefined;
      for (const action of waiting) if (!state.isClosed) action();
    }
  };
  const obtain = (request: BindRequest) => {
    if (supply) return supply(request, socket, onDescriptor);
    let fd: number;
    try {
      fd = bindDescriptor(request);
    } catch (error) {
      if (request.fd === undefined) return onDescriptor(error as Error, -1);
      state.binding = 'none';
      throw error;
    }
    return onDescriptor(null, fd);
  };

  state.binding = 'pending';
  if (onListening) socket.once('listening', onListening);
  const { type } = socket;
  if (Number.isInteger(options.fd) && (options.fd as number) > 0) {
    obtain({ type, fd: options.fd });
    return;
  }
  const port = (options.port as number) & 0xffff;
  resolve(socket, options.address || anyAddress(socket), (error, address) => {
    if (state.isClosed) return;
    if (error) onDescriptor(error, -1);
    else obtain({ type, address, port, reuseAddr, reusePort, ipv6Only });
  });
}

/** Runs `action` now if the socket is bound. If not, it is bound first, to a port of its own. */
export function whenBound(socket: Socket, action: () => void): void {
  const state = socket[kState];
  if (state.binding === 'none') socket.bind({ port: 0, exclusive: true });
  if (state.binding === 'done') action();
  else if (state.waiting) state.waiting.push(action);
  else state.waiting = [action];
}

export function connectNow(socket: Socket, address: string, port: number): void {
  const state = socket[kState];
  if (isBlocked(state.options.sendBlockList, address)) throw addressBlocked(address);
  state.handle?.setPeer(address, port);
  state.connection = 'done';
  nextTick(() => socket.emit('connect'));
}

export function startConnecting(
  socket: Socket,
  port: number,
  host: string,
  onConnect: AnyFunction | undefined,
): void {
  const state = socket[kState];
  const onAddress = (lookupError: Error | null, address: string) => {
    if (state.isClosed) return;
    try {
      if (lookupError) throw lookupError;
      connectNow(socket, address, port);
    } catch (error) {
      state.connection = 'none';
      if (onConnect) socket.removeListener('connect', onConnect);
      nextTick(() => (onConnect ? onConnect(error) : socket.emit('error', error)));
    }
  };
  state.connection = 'pending';
  whenBound(socket, () => {
    if (onConnect) socket.once('connect', onConnect);
    resolve(socket, host || loopback(socket), onAddress);
  });
}
