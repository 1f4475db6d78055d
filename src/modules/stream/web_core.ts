// The Streams Standard, from web-streams-polyfill, with what Node adds to it. This is the only unit
// that looks inside the polyfill's objects.
import * as polyfill from 'web-streams-polyfill';
import { kClone, kTransfer } from '#internal/cloning';
import { queueMicrotask } from '#internal/ticks';
import { INSPECT, type InspectOptions, inspectAs } from '#internal/web_interface';
import { kFail, kIsDisturbed, kIsErrored, kIsReadable, kIsWritable, kWhenClosed } from './kinds';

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

const closings = new WeakMap<object, { promise: Promise<void> }>();

/** Settles at the stream's end, and needs no lock on it. */
function closingOf(stream: Insides): { promise: Promise<void> } {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  let state = stream._state;
  const adopt = (next: typeof state) => {
    state = next;
    if (state === 'closed') resolve();
    // The error may be stored just after the state.
    else if (state === 'errored') queueMicrotask(() => reject(stream._storedError));
  };
  Object.defineProperty(stream, '_state', { get: () => state, set: adopt });
  adopt(state);
  promise.catch(() => {});
  return { promise };
}

const sharedAnswers: ThisType<Insides> = {
  get [kIsErrored]() {
    return this._state === 'errored';
  },
  get [kWhenClosed]() {
    return closings.getOrInsertComputed(this, () => closingOf(this));
  },
  [kFail](reason: unknown) {
    (this._readableStreamController ?? this._writableStreamController)?.error(reason);
  },
};

function defineHidden(target: object, members: ThisType<Insides>): void {
  for (const key of Reflect.ownKeys(members)) {
    Object.defineProperty(target, key, {
      ...Object.getOwnPropertyDescriptor(members, key),
      enumerable: false,
    });
  }
}

defineHidden(polyfill.ReadableStream.prototype, sharedAnswers);
defineHidden(polyfill.WritableStream.prototype, sharedAnswers);
defineHidden(polyfill.ReadableStream.prototype, {
  get [kIsReadable]() {
    return this._state === 'readable';
  },
  get [kIsDisturbed]() {
    return this._disturbed;
  },
});
defineHidden(polyfill.WritableStream.prototype, {
  get [kIsWritable]() {
    return this._state === 'writable';
  },
});

// The Standard has dropped it.
Reflect.deleteProperty(polyfill.WritableStreamDefaultController.prototype, 'abortReason');

// The Standard wants an object. Node takes any iterable.
const fromObject = polyfill.ReadableStream.from;
polyfill.ReadableStream.from = function from(iterable: unknown) {
  return fromObject(iterable == null ? iterable : Object(iterable));
};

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
  ReadableStreamBYOBRequest: (it) => ({
    view: it.view,
    controller: it._associatedReadableByteStreamController,
  }),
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
