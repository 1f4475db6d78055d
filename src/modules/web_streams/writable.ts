// WritableStream, its writer and its controller.
import { invalidArgType, invalidArgValue, invalidThis } from '#internal/errors';
import { isObject } from '#internal/web_interface';
import { kIsWritable } from '#stream/kinds';
import { callbackFrom, checkedStrategy, strategyFrom, underlyingFrom } from './arguments';
import {
  ADOPT,
  answerNodeStreams,
  checkAdopting,
  defineHidden,
  expose,
  makeTransferable,
} from './faces';
import { Sink, WriteLock } from './sink';
import { promising, stateError } from './steps';

export interface UnderlyingSink {
  start?(controller: WritableStreamDefaultController): unknown;
  write?(chunk: unknown, controller: WritableStreamDefaultController): unknown;
  close?(): unknown;
  abort?(reason: unknown): unknown;
}

let readSink: (value: unknown) => Sink | undefined;

/** Undefined for anything but a WritableStream. */
export const findSink = (value: unknown): Sink | undefined => readSink(value);

function sinkOf(stream: unknown): Sink {
  const sink = readSink(stream);
  if (sink === undefined) throw invalidThis('WritableStream');
  return sink;
}

function unlockedSinkOf(stream: unknown): Sink {
  if (sinkOf(stream).lock !== undefined) throw stateError('WritableStream is locked');
  return sinkOf(stream);
}

function close(sink: Sink, ifClosing: string): Promise<void> {
  if (sink.state === 'closed' || sink.state === 'errored')
    throw stateError('WritableStream is closed');
  if (sink.isClosing) throw stateError(ifClosing);
  return sink.close();
}

export class WritableStream {
  readonly #sink: Sink;

  static {
    readSink = (value) => (isObject(value) && #sink in value ? value.#sink : undefined);
  }

  constructor(
    underlying: UnderlyingSink | typeof ADOPT | undefined = undefined,
    queuing: object | undefined = undefined,
  ) {
    if (underlying === ADOPT) {
      this.#sink = queuing as Sink;
      return;
    }
    const self = underlyingFrom(underlying, 'sink');
    const strategy = strategyFrom(queuing, 'strategy');
    const abort = callbackFrom(self.abort, 'sink.abort');
    const close = callbackFrom(self.close, 'sink.close');
    const start = callbackFrom(self.start, 'sink.start');
    const { type } = self;
    const write = callbackFrom(self.write, 'sink.write');
    if (type !== undefined) throw invalidArgValue('type', type, undefined, RangeError);
    const sink = new Sink({ self, write, close, abort }, checkedStrategy(strategy, 1));
    this.#sink = sink;
    sink.controller = new WritableStreamDefaultController(ADOPT, this);
    sink.start(start && Reflect.apply(start, self, [sink.controller]));
  }

  get locked(): boolean {
    return sinkOf(this).lock !== undefined;
  }

  abort(reason: unknown = undefined): Promise<void> {
    return promising(() => unlockedSinkOf(this).abort(reason));
  }

  close(): Promise<void> {
    return promising(() => close(unlockedSinkOf(this), 'Failure closing WritableStream'));
  }

  getWriter(): WritableStreamDefaultWriter {
    sinkOf(this);
    return new WritableStreamDefaultWriter(this);
  }
}
expose(WritableStream, (stream) => ({ locked: stream.locked, state: sinkOf(stream).state }));
makeTransferable(WritableStream);
answerNodeStreams(WritableStream, sinkOf);
defineHidden(WritableStream, {
  get [kIsWritable]() {
    return sinkOf(this).state === 'writable';
  },
});

export class WritableStreamDefaultWriter {
  readonly #lock: WriteLock;
  readonly #stream: object;

  static {
    expose(WritableStreamDefaultWriter, (writer) => ({
      stream: writer.#lock.sink && writer.#stream,
      close: writer.closed,
      ready: writer.ready,
      desiredSize: writer.#lock.sink?.desiredSize,
    }));
  }

  constructor(stream: object) {
    const sink = readSink(stream);
    if (sink === undefined) throw invalidArgType('stream', 'WritableStream', stream);
    this.#lock = new WriteLock(sink);
    this.#stream = stream;
  }

  static #lockOf(self: unknown): WriteLock {
    if (isObject(self) && #lock in self) return self.#lock;
    throw invalidThis('WritableStreamDefaultWriter');
  }

  static #sinkOf(self: unknown): Sink {
    const { sink } = WritableStreamDefaultWriter.#lockOf(self);
    if (sink === undefined) throw stateError('Writer is not bound to a WritableStream');
    return sink;
  }

  get closed(): Promise<void> {
    return promising(() => WritableStreamDefaultWriter.#lockOf(this).closed.promise);
  }

  get desiredSize(): number | null {
    return WritableStreamDefaultWriter.#sinkOf(this).desiredSize;
  }

  get ready(): Promise<void> {
    return promising(() => WritableStreamDefaultWriter.#lockOf(this).ready.promise);
  }

  abort(reason: unknown = undefined): Promise<void> {
    return promising(() => WritableStreamDefaultWriter.#sinkOf(this).abort(reason));
  }

  close(): Promise<void> {
    return promising(() =>
      close(WritableStreamDefaultWriter.#sinkOf(this), 'Failure to close WritableStream'),
    );
  }

  releaseLock(): void {
    WritableStreamDefaultWriter.#lockOf(this).release();
  }

  write(chunk: unknown = undefined): Promise<void> {
    const written = Promise.withResolvers<void>();
    try {
      WritableStreamDefaultWriter.#sinkOf(this).write(chunk, written);
    } catch (error) {
      written.reject(error);
    }
    return written.promise;
  }
}

export class WritableStreamDefaultController {
  readonly #stream: WritableStream;

  static {
    expose(WritableStreamDefaultController, (controller) => ({ stream: controller.#stream }));
  }

  constructor(key: unknown = undefined, stream?: WritableStream) {
    checkAdopting(key);
    this.#stream = stream as WritableStream;
  }

  static #sinkOf(self: unknown): Sink {
    if (isObject(self) && #stream in self) return sinkOf(self.#stream);
    throw invalidThis('WritableStreamDefaultController');
  }

  get signal(): object {
    return WritableStreamDefaultController.#sinkOf(this).signal;
  }

  error(reason: unknown = undefined): void {
    WritableStreamDefaultController.#sinkOf(this).fail(reason);
  }
}
