import { Buffer } from '#buffer/index';
import { checkString } from '#internal/arguments';
import { invalidArgType, plainError, rangeError } from '#internal/errors';
import { type NativeError, networkError } from '#internal/system_errors';
import { nextTick } from '#internal/ticks';
import { addressBlocked, checkPort } from '#net/addresses';
import { whenBound } from './bind';
import type { Socket } from './socket';
import { isBlocked, kState, loopback, openState, resolve } from './state';

const DATA_TYPES = ['Buffer', 'TypedArray', 'DataView', 'string'];

export const alreadyConnected = (): Error =>
  plainError('ERR_SOCKET_DGRAM_IS_CONNECTED', 'Already connected');

function bytesOf(data: unknown, name: string, shown: unknown): Uint8Array {
  if (data instanceof Uint8Array) return data;
  if (typeof data === 'string') return Buffer.from(data);
  if (!ArrayBuffer.isView(data)) throw invalidArgType(name, DATA_TYPES, shown);
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

function sliceOf(data: unknown, offset: unknown, length: unknown): Uint8Array {
  const bytes = bytesOf(data, 'buffer', data);
  const start = (offset as number) >>> 0;
  const end = start + ((length as number) >>> 0);
  if (end <= bytes.length) return bytes.subarray(start, end);
  const name = start > bytes.length ? 'offset' : 'length';
  throw rangeError('ERR_BUFFER_OUT_OF_BOUNDS', `"${name}" is outside of buffer bounds`);
}

function wholeOf(data: unknown): Uint8Array {
  if (!Array.isArray(data)) return bytesOf(data, 'buffer', data);
  return Buffer.concat(Array.from(data, (part) => bytesOf(part, 'buffer list arguments', data)));
}

/** Without a callback a failure is not reported: a datagram may be lost anyway. */
function transmit(
  socket: Socket,
  bytes: Uint8Array,
  address: string | undefined,
  port: number,
  host: string | undefined,
  callback?: AnyFunction,
): void {
  const { handle, unsent, options } = socket[kState];
  if (address !== undefined && isBlocked(options.sendBlockList, address)) {
    if (callback) nextTick(callback, addressBlocked(address));
    return;
  }
  let failure: NativeError | null = null;
  try {
    if (handle?.send(bytes, address, port) === false) {
      unsent.push((error) => report(callback, error, bytes.length, host ?? address, port));
      return;
    }
  } catch (error) {
    failure = error as NativeError;
  }
  if (callback) nextTick(report, callback, failure, bytes.length, host ?? address, port);
}

function report(
  callback: AnyFunction | undefined,
  error: NativeError | null,
  size: number,
  host: string | undefined,
  port: number,
): void {
  if (!error) callback?.(null, size);
  else callback?.(host ? networkError(error.code as string, 'send', host, port) : error);
}

export function send(socket: Socket, data: unknown, rest: unknown[]): void {
  const isConnected = socket[kState].connection === 'done';
  const hasRange = isConnected
    ? typeof rest[1] === 'number'
    : rest[3] || (rest[2] && typeof rest[2] !== 'function');
  const bytes = hasRange ? sliceOf(data, rest[0], rest[1]) : wholeOf(data);
  const target = hasRange ? rest.slice(2) : rest;
  const callback = target.find((argument) => typeof argument === 'function') as
    | AnyFunction
    | undefined;
  const [port, host] = target.map((argument) => (argument === callback ? undefined : argument));
  if (isConnected) {
    if ((hasRange ? port : rest[2]) || rest[3]) throw alreadyConnected();
    openState(socket);
    transmit(socket, bytes, undefined, 0, undefined, callback);
    return;
  }
  const number = checkPort(target[0], 'Port', false);
  if (host != null) checkString(host, 'address');
  const state = openState(socket);
  const onAddress = (error: Error | null, address: string) => {
    if (error) nextTick(() => (callback ? callback(error) : socket.emit('error', error)));
    else if (!state.isClosed) transmit(socket, bytes, address, number, host || undefined, callback);
  };
  whenBound(socket, () => resolve(socket, host || loopback(socket), onAddress));
}
