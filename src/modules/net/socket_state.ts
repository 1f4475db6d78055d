// A socket's options and private state, and how they are carried over to a native handle.
import * as binding from '#binding/net';
import { checkInt32, checkNumber } from '#internal/arguments';
import { outOfRange, plainError } from '#internal/errors';
import { clearTimeout, LONGEST_DELAY, type Timeout } from '#timers/index';
import type { BoundSocket } from './bound_socket';
import { claimEvents, type StreamHandle } from './handle';
import type { Done, Socket } from './socket';

export interface SocketOptions {
  fd?: number;
  /** A stream that is open already, or a bound socket to connect from. */
  handle?: StreamHandle | BoundSocket;
  allowHalfOpen?: boolean;
  readable?: boolean;
  writable?: boolean;
  pauseOnCreate?: boolean;
  manualStart?: boolean;
  noDelay?: boolean;
  keepAlive?: boolean;
  keepAliveInitialDelay?: number;
  typeOfService?: number;
  blockList?: unknown;
  onread?: { buffer: Uint8Array | (() => Uint8Array); callback: AnyFunction };
  [other: string]: unknown;
}

/** A protocol that reads the socket's stream natively. */
interface NativeReader {
  /** Whether the script wants data. */
  setPaused(paused: boolean): void;
  /** The connection goes on in another process, and no event will say so. */
  letGo?(): void;
}

export const kState: unique symbol = Symbol('kSocketState');

/** What a socket keeps to itself and its collaborators. */
export class SocketState {
  nativeReader: NativeReader | undefined = undefined;
  isReading = false;
  /** While it waits in a pool, any bytes that come end it. */
  expectsSilence = false;
  /** As TLS does on Node, so that writes made in one tick share a record. */
  completesWritesLater = false;
  onFlushed: Done | undefined = undefined;
  onShutDown: Done | undefined = undefined;
  onConnected: Done | undefined = undefined;
  /** The bytes of a write that waits for the connection. */
  unsent = 0;
  /** The counts of a handle that has been closed. */
  bytesRead = 0;
  bytesWritten = 0;
  noDelay = false;
  keepAlive: [delay: number, interval?: number, probes?: number] | undefined = undefined;
  typeOfService: number | undefined = undefined;
  isReferenced = true;
  resets = false;
  /** Stands in for the native idle timer while there is no handle. */
  timer: Timeout | undefined = undefined;
  bound: { fd: number; path?: string } | undefined = undefined;
  blockList: { check(address: string, family: string): boolean } | undefined = undefined;
  onread: { next: () => Uint8Array; buffer: Uint8Array; callback: AnyFunction } | undefined =
    undefined;
}

export const socketClosed = (): Error => plainError('ERR_SOCKET_CLOSED', 'Socket is closed');
export const wholeSeconds = (milliseconds: unknown): number => ~~((milliseconds as number) / 1000);

export function checkTimeout(milliseconds: unknown, name: string): number {
  checkNumber(milliseconds, name);
  if (milliseconds < 0 || !Number.isFinite(milliseconds)) {
    throw outOfRange(name, 'a non-negative finite number', milliseconds);
  }
  if (milliseconds <= LONGEST_DELAY) return milliseconds;
  process.emitWarning(
    `${milliseconds} does not fit into a 32-bit signed integer.\n` +
      `Timer duration was truncated to ${LONGEST_DELAY}.`,
    'TimeoutOverflowWarning',
  );
  return LONGEST_DELAY;
}

/** The socket that dialled with a handle. It gets the events, even if a script lends the handle out. */
export const kDialler: unique symbol = Symbol('kDialler');
export const diallerOf = (socket: Socket): Socket =>
  (socket._handle as { [kDialler]?: Socket } | null)?.[kDialler] ?? socket;

/** Makes `handle` the socket's own, and carries the socket's timeout and reference over to it. */
export function attachHandle(socket: Socket, handle: StreamHandle): void {
  const state = socket[kState];
  socket._handle = handle;
  state.isReading = false;
  claimEvents(handle, socket);
  if (!state.isReferenced) handle.setReferenced(false);
  if (state.onread) handle.setReadLimit(state.onread.buffer.byteLength);
  clearTimeout(state.timer);
  if (socket.timeout) handle.setTimeout(socket.timeout);
}

export const isTcp = (handle: StreamHandle | null): handle is StreamHandle =>
  handle !== null && binding.descriptorKind(handle.descriptor()) === 'TCP';

/** Sets the options that were asked for before there was a descriptor. */
export function applyOptions(socket: Socket, handle: StreamHandle): void {
  const { noDelay, keepAlive, typeOfService } = socket[kState];
  if (noDelay) handle.setNoDelay(true);
  if (keepAlive) handle.setKeepAlive(true, ...keepAlive);
  if (typeOfService !== undefined && isTcp(handle))
    binding.setTypeOfService(handle.descriptor(), typeOfService);
}

export function readOptions(state: SocketState, options: SocketOptions): void {
  const { keepAliveInitialDelay: delay, typeOfService, blockList, onread } = options;
  if (delay !== undefined) checkNumber(delay, 'options.keepAliveInitialDelay');
  if (options.keepAlive) state.keepAlive = [Math.max(wholeSeconds(delay), 0)];
  state.noDelay = Boolean(options.noDelay);
  if (typeOfService !== undefined) checkInt32(typeOfService, 'options.typeOfService', 0, 255);
  state.typeOfService = typeOfService;
  if (blockList) state.blockList = require('#net/block_list').checkBlockList(blockList);
  const given = onread?.buffer;
  if (typeof onread?.callback !== 'function') return;
  if (typeof given !== 'function' && !(given instanceof Uint8Array)) return;
  const next = typeof given === 'function' ? given : () => given;
  const buffer = next();
  if (buffer instanceof Uint8Array) state.onread = { next, buffer, callback: onread.callback };
}
