// The Streams Standard, from web-streams-polyfill, with what Node adds to it. This is the only unit
// that looks inside the polyfill's objects.
import * as polyfill from 'web-streams-polyfill';
import { kClone, kTransfer } from '#internal/cloning';
import { queueMicrotask } from '#internal/ticks';
import { INSPECT, type InspectOptions, inspectAs } from '#internal/web_interface';

export type Source<Chunk = unknown> = polyfill.ReadableStream<Chunk>;
export type Sink = polyfill.WritableStream<unknown>;

interface Insides {
  _state: 'readable' | 'writable' | 'erroring' | 'closed' | 'errored';
  _storedError: unknown;
  _disturbed: boolean;
  _backpressure: boolean;
  _readableStreamController?: { error(reason: unknown): void };
  _writableStreamController?: { error(reason: unknown): void };
  _ownerReadableStream?: object;
  _ownerWritableStream?: object;
  _readRequests?: { length: number };
  _readIntoRequests?: { length: number };
}

const inside = (stream: object) => stream as Insides;

export const isReadable = (stream: object): boolean => inside(stream)._state === 'readable';
export const isWritable = (stream: object): boolean => inside(stream)._state === 'writable';
export const isErrored = (stream: object): boolean => inside(stream)._state === 'errored';
export const isDisturbed = (stream: object): boolean => inside(stream)._disturbed === true;

/** Errors the stream, whoever holds its lock. */
export function abort(stream: object, reason: unknown): void {
  const side = inside(Reflect.get(stream, 'writable') ?? stream);
  (side._readableStreamController ?? side._writableStreamController)?.error(reason);
}

const watchers = new WeakMap<object, Array<() => void>>();

/** Tells of the stream's end, with its error if it has one, without locking it. */
export function onClosed(stream: object, callback: (error?: unknown) => void): void {
  let state = inside(stream)._state;
  const isOver = () => state === 'closed' || state === 'errored';
  const report = () => callback(isErrored(stream) ? inside(stream)._storedError : undefined);
  if (isOver()) return void queueMicrotask(report);
  if (watchers.get(stream)?.push(report)) return;
  const waiting = [report];
  watchers.set(stream, waiting);
  Object.defineProperty(stream, '_state', {
    get: () => state,
    set(next) {
      state = next;
      if (isOver()) for (const watcher of waiting.splice(0)) queueMicrotask(watcher);
    },
  });
}

type Loose = Insides & Record<string, unknown>;
const nothing = () => ({});
const strategy = ({ highWaterMark }: Loose) => ({ highWaterMark });

const SHOWN: Record<keyof typeof polyfill, (object: Loose) => object> = {
  ReadableStream: (it) => ({
    locked: it.locked,
    state: it._state,
    supportsBYOB: it._readableStreamController instanceof polyfill.ReadableByteStreamController,
  }),
  ReadableStreamDefaultReader: (it) => ({
    stream: it._ownerReadableStream,
    readRequests: it._readRequests?.length,
    close: it.closed,
  }),
  ReadableStreamBYOBReader: (it) => ({
    stream: it._ownerReadableStream,
    readIntoRequests: it._readIntoRequests?.length,
    close: it.closed,
  }),
  ReadableStreamBYOBRequest: (it) => ({ view: it.view }),
  ReadableStreamDefaultController: nothing,
  ReadableByteStreamController: nothing,
  WritableStream: (it) => ({ locked: it.locked, state: it._state }),
  WritableStreamDefaultWriter: (it) => ({
    stream: it._ownerWritableStream,
    close: it.closed,
    ready: it.ready,
    desiredSize: it._ownerWritableStream && it.desiredSize,
  }),
  WritableStreamDefaultController: (it) => ({ stream: it._controlledWritableStream }),
  TransformStream: (it) => ({
    readable: it.readable,
    writable: it.writable,
    backpressure: it._backpressure,
  }),
  TransformStreamDefaultController: (it) => ({ stream: it._controlledTransformStream }),
  ByteLengthQueuingStrategy: strategy,
  CountQueuingStrategy: strategy,
};

const method = (value: unknown) => ({ value, writable: true, configurable: true });

for (const [name, fieldsOf] of Object.entries(SHOWN)) {
  const { prototype } = Reflect.get(polyfill, name);
  const inspect = function (this: Loose, depth: number, options: InspectOptions) {
    return inspectAs(name, fieldsOf(this), depth, options);
  };
  // The polyfill's fields are enumerable and circular, which would break JSON.stringify.
  Object.defineProperties(prototype, { [INSPECT]: method(inspect), toJSON: method(nothing) });
  if (!name.endsWith('Stream')) continue;
  const transfer = function (this: object) {
    return require('#stream/web_transfer').send(this);
  };
  Object.defineProperties(prototype, {
    [kClone]: method(undefined),
    [kTransfer]: method(transfer),
  });
}

export const classes = polyfill;
export const ReadableStream = polyfill.ReadableStream;
export const WritableStream = polyfill.WritableStream;
export const TransformStream = polyfill.TransformStream;
