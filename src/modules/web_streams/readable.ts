// ReadableStream and its two readers.
import { checkAbortSignal, checkNumber, checkView } from '#internal/arguments';
import { invalidArgType, invalidArgValue, invalidThis, outOfRange } from '#internal/errors';
import { isObject } from '#internal/web_interface';
import { kIsDisturbed, kIsReadable } from '#stream/kinds';
import {
  callbackFrom,
  checkedStrategy,
  checkUnshared,
  type Dictionary,
  isEmpty,
  optionsFrom,
  strategyFrom,
  underlyingFrom,
} from './arguments';
import { ByteSource, elementSizeOf } from './byte_source';
import { ReadableByteStreamController, ReadableStreamDefaultController } from './controllers';
import { ADOPT, answerNodeStreams, defineHidden, expose, makeTransferable } from './faces';
import { StreamIterator, sourceFromIterable } from './iteration';
import { pipe } from './pipe';
import { PromisedRead, type ReadResult, readQueued } from './reads';
import { type Origin, ReadLock, type Source } from './source';
import { ignore, promising, stateError, whenSettled } from './steps';
import { tee } from './tee';
import { ValueSource } from './value_source';
import { findSink, type WritableStream } from './writable';

export interface UnderlyingSource<Controller> {
  type?: 'bytes' | undefined;
  autoAllocateChunkSize?: number;
  start?(controller: Controller): unknown;
  pull?(controller: Controller): unknown;
  cancel?(reason: unknown): unknown;
}

let findSource: (value: unknown) => Source | undefined;

function sourceOf(stream: unknown): Source {
  const source = findSource(stream);
  if (source === undefined) throw invalidThis('ReadableStream');
  return source;
}

function sourceFrom(stream: unknown, name: string): Source {
  const source = findSource(stream);
  if (source === undefined) throw invalidArgType(name, 'ReadableStream', stream);
  return source;
}

function byteSourceFrom(origin: Origin, strategy: Dictionary, chunkSize: unknown): ByteSource {
  if (strategy.size !== undefined)
    throw invalidArgValue('strategy.size', strategy.size, undefined, RangeError);
  const { highWaterMark } = checkedStrategy(strategy, 0);
  const size = chunkSize === undefined ? undefined : Math.trunc(chunkSize as number);
  if (size !== undefined && !(Number.isSafeInteger(size) && size > 0))
    throw invalidArgValue('source.autoAllocateChunkSize', chunkSize);
  const source = new ByteSource(origin, highWaterMark, size);
  source.controller = new ReadableByteStreamController(ADOPT, source);
  return source;
}

function startPipe(source: Source, destination: unknown, options: unknown): Promise<void> {
  const sink = findSink(destination);
  if (sink === undefined) throw invalidArgType('transform.writable', 'WritableStream', destination);
  const { preventAbort, preventCancel, preventClose, signal } = optionsFrom(options);
  checkAbortSignal(signal, 'options.signal');
  // A mere heir of AbortSignal.prototype throws here.
  signal?.aborted;
  if (source.lock !== undefined) throw stateError('The ReadableStream is locked');
  if (sink.lock !== undefined) throw stateError('The WritableStream is locked');
  return pipe(source, sink, {
    preventAbort: Boolean(preventAbort),
    preventCancel: Boolean(preventCancel),
    preventClose: Boolean(preventClose),
    signal,
  });
}

export class ReadableStream<Controller = ReadableStreamDefaultController> {
  readonly #source: Source;
  declare [Symbol.asyncIterator]: () => StreamIterator;

  static {
    findSource = (value) => (isObject(value) && #source in value ? value.#source : undefined);
  }

  constructor(
    underlying: UnderlyingSource<Controller> | typeof ADOPT | undefined = undefined,
    queuing: object | undefined = undefined,
  ) {
    if (underlying === ADOPT) {
      this.#source = queuing as Source;
      return;
    }
    const self = underlyingFrom(underlying, 'source');
    const strategy = strategyFrom(queuing, 'strategy');
    const { autoAllocateChunkSize } = self;
    const cancel = callbackFrom(self.cancel, 'source.cancel');
    const origin = { self, pull: callbackFrom(self.pull, 'source.pull'), cancel };
    const start = callbackFrom(self.start, 'source.start');
    const { type } = self;
    if (type === undefined) {
      this.#source = new ValueSource(origin, checkedStrategy(strategy, 1));
      this.#source.controller = new ReadableStreamDefaultController(ADOPT, this.#source);
    } else if (`${type}` === 'bytes') {
      this.#source = byteSourceFrom(origin, strategy, autoAllocateChunkSize);
    } else {
      throw invalidArgValue('source.type', type);
    }
    this.#source.start(start && Reflect.apply(start, self, [this.#source.controller]));
  }

  static from(iterable: unknown): ReadableStream {
    return new ReadableStream(ADOPT, sourceFromIterable(iterable));
  }

  get locked(): boolean {
    return sourceOf(this).lock !== undefined;
  }

  cancel(reason: unknown = undefined): Promise<void> {
    return promising(() => {
      if (sourceOf(this).lock !== undefined) throw stateError('ReadableStream is locked');
      return this.#source.cancel(reason);
    });
  }

  getReader(): ReadableStreamDefaultReader;
  getReader(options: unknown): ReadableStreamDefaultReader | ReadableStreamBYOBReader;
  getReader(options: unknown = undefined): ReadableStreamDefaultReader | ReadableStreamBYOBReader {
    sourceOf(this);
    const { mode } = optionsFrom(options);
    if (mode === undefined) return new ReadableStreamDefaultReader(this);
    if (`${mode}` !== 'byob') throw invalidArgValue('options.mode', mode);
    return new ReadableStreamBYOBReader(this);
  }

  pipeThrough(pair: unknown, options: unknown = undefined): ReadableStream {
    const source = sourceOf(this);
    const { readable } = Object(pair);
    sourceFrom(readable, 'transform.readable');
    whenSettled(startPipe(source, Object(pair).writable, options), undefined, ignore);
    return readable;
  }

  pipeTo(destination: WritableStream, options: unknown = undefined): Promise<void> {
    return promising(() => startPipe(sourceOf(this), destination, options));
  }

  tee(): ReadableStream[] {
    return tee(sourceOf(this)).map((branch) => new ReadableStream(ADOPT, branch));
  }

  values(options: unknown = undefined): StreamIterator {
    return new StreamIterator(sourceOf(this), Boolean(optionsFrom(options).preventCancel));
  }
}
expose(ReadableStream, (stream) => ({
  locked: stream.locked,
  state: sourceOf(stream).state,
  supportsBYOB: sourceOf(stream) instanceof ByteSource,
}));
Object.defineProperty(ReadableStream, 'from', { enumerable: true });
makeTransferable(ReadableStream);
answerNodeStreams(ReadableStream, sourceOf);
defineHidden(ReadableStream, {
  [Symbol.asyncIterator]: ReadableStream.prototype.values,
  get [kIsReadable]() {
    return sourceOf(this).state === 'readable';
  },
  get [kIsDisturbed]() {
    return sourceOf(this).isDisturbed;
  },
});

function attachedSource({ source }: ReadLock): Source {
  if (source === undefined) throw stateError('The reader is not attached to a stream');
  return source;
}

export class ReadableStreamDefaultReader {
  readonly #lock: ReadLock;
  readonly #stream: object;

  static {
    expose(ReadableStreamDefaultReader, (reader) => ({
      stream: reader.#lock.source && reader.#stream,
      readRequests: reader.#lock.source?.waiting.size ?? 0,
      close: reader.closed,
    }));
  }

  constructor(stream: object) {
    this.#lock = new ReadLock(sourceFrom(stream, 'stream'));
    this.#stream = stream;
  }

  static #lockOf(self: unknown): ReadLock {
    if (isObject(self) && #lock in self) return self.#lock;
    throw invalidThis('ReadableStreamDefaultReader');
  }

  read(): Promise<ReadResult> {
    try {
      const source = attachedSource(ReadableStreamDefaultReader.#lockOf(this));
      if (source.hasChunk) return readQueued(source);
      const read = new PromisedRead();
      source.read(read);
      return read.deferred.promise;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  releaseLock(): void {
    ReadableStreamDefaultReader.#lockOf(this).release();
  }

  get closed(): Promise<void> {
    return promising(() => ReadableStreamDefaultReader.#lockOf(this).closed.promise);
  }

  cancel(reason: unknown = undefined): Promise<void> {
    return promising(() =>
      attachedSource(ReadableStreamDefaultReader.#lockOf(this)).cancel(reason),
    );
  }
}

/** In elements of the view. */
function minimumFrom(options: unknown, view: ArrayBufferView): number {
  const { min = 1 } = optionsFrom(options);
  checkNumber(min, 'options.min');
  if (!Number.isInteger(min)) throw invalidArgValue('options.min', min, 'must be an integer');
  if (min <= 0) throw invalidArgValue('options.min', min, 'must be greater than 0');
  if (min * elementSizeOf(view) <= view.byteLength) return min;
  throw outOfRange('options.min', `<= view.${'length' in view ? 'length' : 'byteLength'}`, min);
}

export class ReadableStreamBYOBReader {
  readonly #lock: ReadLock;
  readonly #stream: object;

  static {
    expose(ReadableStreamBYOBReader, (reader) => ({
      stream: reader.#lock.source && reader.#stream,
      readIntoRequests: reader.#lock.source?.waiting.size ?? 0,
      close: reader.closed,
    }));
  }

  constructor(stream: object) {
    const source = sourceFrom(stream, 'stream');
    if (source.lock === undefined && !(source instanceof ByteSource))
      throw invalidArgValue('stream', stream, 'must be a byte stream');
    this.#lock = new ReadLock(source, true);
    this.#stream = stream;
  }

  static #lockOf(self: unknown): ReadLock {
    if (isObject(self) && #lock in self) return self.#lock;
    throw invalidThis('ReadableStreamBYOBReader');
  }

  read(view: unknown, options: unknown = undefined): Promise<ReadResult> {
    return promising(() => {
      const lock = ReadableStreamBYOBReader.#lockOf(this);
      checkView(view, 'view');
      checkUnshared(view, 'view');
      if (isEmpty(view)) throw stateError('View or Viewed ArrayBuffer is zero-length or detached');
      const minimum = minimumFrom(options, view);
      const read = new PromisedRead();
      (attachedSource(lock) as ByteSource).readInto(view, minimum, read);
      return read.deferred.promise;
    });
  }

  releaseLock(): void {
    ReadableStreamBYOBReader.#lockOf(this).release();
  }

  get closed(): Promise<void> {
    return promising(() => ReadableStreamBYOBReader.#lockOf(this).closed.promise);
  }

  cancel(reason: unknown = undefined): Promise<void> {
    return promising(() => attachedSource(ReadableStreamBYOBReader.#lockOf(this)).cancel(reason));
  }
}
