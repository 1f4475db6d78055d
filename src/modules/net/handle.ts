// The meeting point of a native channel (channel.h) and the object that owns it.
import {
  closedHandles,
  endpointOf,
  handOverTray,
  type ListenerHandle,
  type StreamHandle,
} from '#binding/net';
import { RawBuffer } from '#buffer/raw';
import { tracking } from '#internal/async_frame';

export type { ListenerHandle, StreamHandle };

/** Its value is for `receivedBytes`. That of each other event is an error, or undefined. */
export const DATA = 0;
export const END = 1;
export const FLUSHED = 2;
export const SHUT_DOWN = 3;
export const CONNECTED = 4;
export const IDLE = 5;

export const kOnEvent: unique symbol = Symbol('kOnEvent');

export interface StreamOwner {
  [kOnEvent](event: number, value: unknown): void;
}

const tray = handOverTray();
const trayViews = Array.from(
  { length: tray.byteLength + 1 },
  (_, size) => new Uint8Array(tray, 0, size),
);

/** A Buffer of its own for what `hand_over` gave: an ArrayBuffer, or a count of bytes on the tray. */
export function receivedBytes(value: unknown): Uint8Array {
  if (typeof value !== 'number') return new RawBuffer(value as ArrayBuffer);
  const bytes = new RawBuffer(value);
  bytes.set(trayViews[value]);
  return bytes;
}

export function onEvent(owner: StreamOwner, event: number, value: unknown): void {
  owner[kOnEvent](event, value);
}

/** From now on `owner` gets the handle's events, in the current async context. */
export function claimEvents(handle: StreamHandle, owner: StreamOwner): void {
  const tracked = tracking.wrap?.('TCPWRAP', owner[kOnEvent].bind(owner), handle);
  handle.setOwner(tracked ? { [kOnEvent]: tracked, trackedOwner: owner } : owner);
}

/** Through the handle's own method, which a mocking library may have replaced. */
export function endpoint(
  handle: StreamHandle,
  side: 'getsockname' | 'getpeername',
): object | undefined {
  const found = {};
  return Reflect.get(handle, side).call(handle, found) === 0 ? found : undefined;
}

const NOT_CONNECTED = -107;

// What packages are known to reach for through `_handle`.
type Handle = StreamHandle | ListenerHandle;
const [closedStream, closedListener] = closedHandles();
for (const [name, method] of [
  ['bytesRead', 'countRead'],
  ['bytesWritten', 'countWritten'],
  ['writeQueueSize', 'queued'],
] as const) {
  const prototype = Object.getPrototypeOf(closedStream);
  Object.defineProperty(prototype, name, { configurable: true, get: prototype[method] });
}
for (const handle of [closedStream, closedListener]) {
  const prototype = Object.getPrototypeOf(handle);
  Object.defineProperty(prototype, 'fd', {
    configurable: true,
    get(this: Handle) {
      return this.descriptor();
    },
  });
  for (const [name, isPeer] of [
    ['getsockname', false],
    ['getpeername', true],
  ] as const) {
    prototype[name] = function describeEndpoint(this: Handle, into: object) {
      const found = endpointOf(this.descriptor(), isPeer);
      Object.assign(into, found);
      return found ? 0 : NOT_CONNECTED;
    };
  }
  prototype.ref = function ref(this: Handle) {
    this.setReferenced(true);
  };
  prototype.unref = function unref(this: Handle) {
    this.setReferenced(false);
  };
}
