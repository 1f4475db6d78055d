// Between Node's streams and the web's.
import { isAnyArrayBuffer } from '#binding/types';
import { isEncoding } from '#buffer/encodings';
import { Buffer } from '#buffer/index';
import { checkBoolean, checkObject, checkOneOf } from '#internal/arguments';
import { warnOnce } from '#internal/deprecate';
import { AbortError, invalidArgType, invalidArgValue } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import type { ReadableStreamDefaultController } from '#web_streams/controllers';
import { ReadableStream } from '#web_streams/readable';
import { WritableStream } from '#web_streams/writable';
import { Duplex } from './duplex';
import { prematureClose } from './errors';
import { finished } from './finished';
import * as kinds from './kinds';
import { destroyStream } from './lifecycle';
import { Readable } from './readable';
import { type Done, ignore, type StreamOptions } from './state';
import { Writable } from './writable';

type AnyStream = kinds.AnyStream;
type Failure = (Error & { code?: string }) | undefined;

const asAbort = (error: Failure) =>
  error?.code === 'ERR_STREAM_PREMATURE_CLOSE'
    ? new AbortError(undefined, { cause: error })
    : error;
const sizeOfChunk = (chunk: unknown) =>
  (chunk as { byteLength?: number })?.byteLength ?? (chunk as string)?.length ?? 1;

function strategyFor(objectMode: boolean, highWaterMark: number) {
  return objectMode ? { highWaterMark } : { highWaterMark, size: sizeOfChunk };
}

/** An error after the end has nowhere to go, and must not be left unhandled. */
function whenOver(stream: AnyStream, side: object, callback: (error: Failure) => void): void {
  const stop = finished(stream, side, (error: Failure) => {
    stop();
    stream.on('error', ignore);
    callback(asAbort(error));
  });
}

export function readableToWeb(
  source: AnyStream,
  options: { type?: unknown; strategy?: object } = {},
): ReadableStream {
  if (typeof source?._readableState !== 'object')
    throw invalidArgType('streamReadable', 'stream.Readable', source);
  checkObject(options, 'options');
  if (options.type !== undefined) checkOneOf(options.type, 'options.type', ['bytes', undefined]);
  const isBytes = options.type === 'bytes';
  const { readableObjectMode: objectMode, readableHighWaterMark: highWaterMark } = source;
  let isCancelled = false;
  const underlying = {
    type: options.type as undefined,
    start(controller: ReadableStreamDefaultController) {
      const close = () => {
        controller.close();
        Reflect.get(controller, 'byobRequest')?.respond(0);
      };
      if (source.readableAborted)
        return controller.error(source.errored ?? asAbort(prematureClose()));
      if (!kinds.isReadable(source))
        return source.errored ? controller.error(source.errored) : close();
      source.pause();
      whenOver(source, { writable: false }, (error) => {
        if (error) controller.error(error);
        else if (!isCancelled) close();
      });
      source.on('data', (chunk: unknown) => {
        if (isCancelled) return;
        // A copy, since the reader may transfer its memory, which a Buffer may share.
        controller.enqueue(!objectMode && Buffer.isBuffer(chunk) ? new Uint8Array(chunk) : chunk);
        if ((controller.desiredSize ?? 0) <= 0) source.pause();
      });
    },
    pull: () => void source.resume(),
    cancel(reason: unknown) {
      isCancelled = true;
      destroyStream(source, reason);
    },
  };
  return new ReadableStream(
    underlying,
    options.strategy ?? (isBytes ? { highWaterMark } : strategyFor(objectMode, highWaterMark)),
  );
}

/** `prepare` may refuse or convert each chunk. */
export function writableToWeb(
  target: AnyStream,
  prepare?: (chunk: unknown) => unknown,
): WritableStream {
  if (typeof target?.write !== 'function' || typeof target.on !== 'function') {
    throw invalidArgType('streamWritable', 'stream.Writable', target);
  }
  if (kinds.isDestroyed(target) || !kinds.isWritable(target)) {
    const closed = new WritableStream();
    closed.close();
    return closed;
  }
  const { writableObjectMode: objectMode, writableHighWaterMark: highWaterMark } = target;
  let drained: PromiseWithResolvers<void> | undefined;
  let ended: PromiseWithResolvers<void> | undefined;
  target.on('drain', () => drained?.resolve());
  return new WritableStream(
    {
      start(controller) {
        whenOver(target, { readable: false }, (error) => {
          if (!error && ended) return ended.resolve();
          const reason = error ?? new AbortError();
          drained?.reject(reason);
          ended?.reject(reason);
          controller.error(reason);
        });
      },
      write(given) {
        try {
          const chunk = prepare ? prepare(given) : given;
          const isMemory = !objectMode && isAnyArrayBuffer(chunk);
          if (
            target.write(isMemory ? new Uint8Array(chunk as ArrayBuffer) : chunk) ||
            !target.writableNeedDrain
          )
            return;
        } catch (error) {
          if (prepare) destroyStream(target, error);
          throw error;
        }
        drained = Promise.withResolvers();
        return drained.promise;
      },
      abort: (reason) => destroyStream(target, reason),
      close() {
        if (kinds.hasWritableEnded(target)) return;
        ended = Promise.withResolvers();
        target.end();
        return ended.promise;
      },
    },
    strategyFor(objectMode, highWaterMark),
  );
}

export function duplexToWeb(
  duplex: AnyStream,
  options: { readableType?: unknown; type?: unknown } = {},
) {
  if (typeof duplex?._writableState !== 'object' || typeof duplex._readableState !== 'object') {
    throw invalidArgType('duplex', 'stream.Duplex', duplex);
  }
  checkObject(options, 'options');
  if (options.readableType == null && options.type != null) {
    warnOnce(
      'DEP0201',
      "Passing 'options.type' to Duplex.toWeb() is deprecated. To specify the ReadableStream type, use 'options.readableType'.",
    );
  }
  return {
    writable: writableToWeb(duplex),
    readable: readableToWeb(duplex, { type: options.readableType ?? options.type }),
  };
}

/** Calls back outside the promise, so that what the callback throws is an uncaught exception. */
function relay(outcome: Promise<unknown>, callback: Done): void {
  outcome.then(
    () => nextTick(callback),
    (error) => nextTick(callback, error ?? new AbortError()),
  );
}

/** One side of a Node stream that stands for a web stream. `stop` gives the web stream up. */
interface Side {
  hooks: StreamOptions;
  watch(stream: AnyStream): void;
  stop(error: unknown): Promise<unknown> | undefined;
}

function readingSide(source: ReadableStream): Side {
  const reader = source.getReader();
  let isOver = false;
  return {
    hooks: {
      read(this: Readable) {
        reader
          .read()
          .then(({ done, value }) => this.push(done ? null : value))
          .catch((error) => destroyStream(this as AnyStream, error));
      },
    },
    watch(stream) {
      reader.closed
        .finally(() => {
          isOver = true;
        })
        .catch((error) => destroyStream(stream, error));
    },
    stop: (error) => (isOver ? undefined : reader.cancel(error)),
  };
}

/** `closes`: whether destroying the stream without an error is an orderly end. */
function writingSide(sink: WritableStream, closes: boolean): Side {
  const writer = sink.getWriter();
  let isOver = false;
  return {
    hooks: {
      write: (chunk: unknown, _encoding: string, callback: Done) =>
        relay(
          writer.ready.then(() => writer.write(chunk)),
          callback,
        ),
      writev: (writes: Array<{ chunk: unknown }>, callback: Done) =>
        relay(
          writer.ready.then(() => Promise.all(writes.map(({ chunk }) => writer.write(chunk)))),
          callback,
        ),
      final: (callback: Done) => (isOver ? callback() : relay(writer.close(), callback)),
    },
    watch(stream) {
      writer.closed
        .finally(() => {
          isOver = true;
        })
        .then(
          () => kinds.hasWritableEnded(stream) || destroyStream(stream, prematureClose()),
          (error) => destroyStream(stream, error),
        );
    },
    stop: (error) =>
      isOver ? undefined : closes && error == null ? writer.close() : writer.abort(error),
  };
}

function checkedOptions(options: StreamOptions): StreamOptions {
  checkObject(options, 'options');
  const {
    highWaterMark,
    encoding,
    signal,
    objectMode = false,
    decodeStrings = true,
    allowHalfOpen = false,
  } = options;
  if (encoding !== undefined && !isEncoding(encoding))
    throw invalidArgValue('options.encoding', encoding);
  checkBoolean(objectMode, 'options.objectMode');
  checkBoolean(decodeStrings, 'options.decodeStrings');
  return { highWaterMark, encoding, signal, objectMode, decodeStrings, allowHalfOpen };
}

function standIn<Stream>(
  Class: new (options: StreamOptions) => Stream,
  options: StreamOptions,
  sides: Side[],
): Stream {
  const destroy = (error: Error | null, callback: Done) => {
    const stopping = sides.map((side) => side.stop(error)).filter(Boolean);
    if (stopping.length === 0) callback(error);
    else relay(Promise.allSettled(stopping), () => callback(error));
  };
  const stream = new Class(Object.assign({ destroy }, options, ...sides.map((side) => side.hooks)));
  for (const side of sides) side.watch(stream as AnyStream);
  return stream;
}

export function readableFromWeb(source: unknown, options: StreamOptions = {}): Readable {
  if (!kinds.isWebReadable(source))
    throw invalidArgType('readableStream', 'ReadableStream', source);
  return standIn(Readable, checkedOptions(options), [readingSide(source as ReadableStream)]);
}

export function writableFromWeb(sink: unknown, options: StreamOptions = {}): Writable {
  if (!kinds.isWebWritable(sink)) throw invalidArgType('writableStream', 'WritableStream', sink);
  return standIn(Writable, checkedOptions(options), [writingSide(sink as WritableStream, true)]);
}

export function duplexFromWeb(
  pair: { readable?: unknown; writable?: unknown } = {},
  options: StreamOptions = {},
): Duplex {
  checkObject(pair, 'pair');
  const { readable, writable } = pair;
  if (!kinds.isWebReadable(readable))
    throw invalidArgType('pair.readable', 'ReadableStream', readable);
  if (!kinds.isWebWritable(writable))
    throw invalidArgType('pair.writable', 'WritableStream', writable);
  return standIn(Duplex, checkedOptions(options), [
    writingSide(writable as WritableStream, false),
    readingSide(readable as ReadableStream),
  ]);
}
