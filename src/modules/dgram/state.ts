// What a UDP socket keeps to itself, and how it comes to have a descriptor.
import * as binding from '#binding/dgram';
import { descriptorKind } from '#binding/net';
import { plainError, typeError } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { isIP } from '#net/addresses';
import type { Socket } from './socket';

export interface BlockList {
  check(address: string, family: string): boolean;
}

export interface SocketOptions {
  type?: string;
  reuseAddr?: boolean;
  reusePort?: boolean;
  ipv6Only?: boolean;
  recvBufferSize?: number;
  sendBufferSize?: number;
  lookup?: AnyFunction;
  signal?: unknown;
  receiveBlockList?: BlockList;
  sendBlockList?: BlockList;
}

/** Plain data, so that it can be sent to another process. It names an `fd`, or an IP address. */
export interface BindRequest extends Pick<SocketOptions, 'reuseAddr' | 'reusePort' | 'ipv6Only'> {
  type: string;
  fd?: number;
  address?: string;
  port?: number;
}

/** `release` is to be called when the socket closes. */
export type OnDescriptor = (error: Error | null, fd: number, release?: () => void) => void;

/** Cluster sets `supply` to hand sockets a shared descriptor, which they then own. */
export const bindHook: {
  supply?: (request: BindRequest, socket: Socket, done: OnDescriptor) => void;
} = {};

export const kState: unique symbol = Symbol('kDatagramState');

export class SocketState {
  handle: binding.DatagramHandle | undefined;
  binding: 'none' | 'pending' | 'done' = 'none';
  connection: 'none' | 'pending' | 'done' = 'none';
  isClosed = false;
  isReferenced = true;
  /** What was asked for while the socket was being bound. */
  waiting: Array<() => void> | undefined;
  /** For each datagram that is queued natively, in order. */
  unsent: Array<(error: Error | null) => void> = [];
  release: (() => void) | undefined;
  readonly options: SocketOptions;

  constructor(options: SocketOptions) {
    this.options = options;
  }
}

export function openState(socket: Socket): SocketState {
  const state = socket[kState];
  if (state.isClosed) throw plainError('ERR_SOCKET_DGRAM_NOT_RUNNING', 'Not running');
  return state;
}

export const descriptorOf = (socket: Socket): number => socket[kState].handle?.descriptor() ?? -1;
export const anyAddress = (socket: Socket): string => (socket.type === 'udp6' ? '::' : '0.0.0.0');
export const loopback = (socket: Socket): string => (socket.type === 'udp6' ? '::1' : '127.0.0.1');

export const isBlocked = (list: BlockList | undefined, address: string): boolean =>
  list?.check(address, `ipv${isIP(address)}`) ?? false;

export function resolve(
  socket: Socket,
  host: string,
  callback: (error: Error | null, address: string) => void,
): void {
  const family = socket.type === 'udp6' ? 6 : 4;
  const { lookup } = socket[kState].options;
  if (lookup) lookup(host, family, callback);
  else if (isIP(host) === family) nextTick(callback, null, host);
  else require('#dns/index').default.lookup(host, family, callback);
}

/** A bound descriptor for `request`, which the caller owns. */
export function bindDescriptor({
  type,
  fd,
  address = '',
  port = 0,
  reuseAddr,
  reusePort,
  ipv6Only,
}: BindRequest): number {
  if (fd === undefined) {
    return binding.bind(
      address,
      port,
      type === 'udp6',
      Boolean(reuseAddr),
      Boolean(reusePort),
      Boolean(ipv6Only),
    );
  }
  const kind = descriptorKind(fd);
  if (kind !== 'UDP') throw typeError('ERR_INVALID_FD_TYPE', `Unsupported fd type: ${kind}`);
  return fd;
}

/** Takes over `fd`. */
export function attach(socket: Socket, fd: number): void {
  const state = socket[kState];
  const { receiveBlockList, recvBufferSize, sendBufferSize } = state.options;
  const onMessage = (message: Uint8Array, address: string, port: number) => {
    if (isBlocked(receiveBlockList, address)) return;
    const family = address.includes(':') ? 'IPv6' : 'IPv4';
    socket.emit('message', message, { address, family, port, size: message.length });
  };
  state.handle = binding.open(
    fd,
    socket.type === 'udp6',
    onMessage,
    (error) => socket.emit('error', error),
    (error) => state.unsent.shift()?.(error),
  );
  state.binding = 'done';
  if (!state.isReferenced) state.handle.setReferenced(false);
  if (recvBufferSize) socket.setRecvBufferSize(recvBufferSize);
  if (sendBufferSize) socket.setSendBufferSize(sendBufferSize);
}

export function bindNow(socket: Socket, address: string, port: number): void {
  attach(
    socket,
    bindDescriptor({ ...socket[kState].options, type: socket.type, fd: undefined, address, port }),
  );
}
