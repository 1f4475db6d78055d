// TransformStream and its controller.
import { invalidArgValue, invalidThis } from '#internal/errors';
import { isObject } from '#internal/web_interface';
import { callbackFrom, checkedStrategy, strategyFrom, underlyingFrom } from './arguments';
import { ADOPT, checkAdopting, expose, makeTransferable } from './faces';
import { ReadableStream } from './readable';
import { adopted } from './steps';
import { Transformation } from './transformation';
import { WritableStream } from './writable';

export interface Pair {
  readonly readable: ReadableStream;
  readonly writable: WritableStream;
}

interface UnderlyingTransformer {
  transform?(chunk: unknown, controller: TransformStreamDefaultController): unknown;
  flush?(controller: TransformStreamDefaultController): unknown;
}

function checkAbsent(value: unknown, name: string): void {
  if (value !== undefined) throw invalidArgValue(name, value, undefined, RangeError);
}

export class TransformStream {
  readonly #pair: Pair;
  /** A stream that came from another thread has none. */
  readonly #transformation: Transformation | undefined;

  static {
    expose(TransformStream, (stream) => ({
      readable: stream.readable,
      writable: stream.writable,
      backpressure: stream.#transformation?.input.isBlocked,
    }));
  }

  constructor(
    underlying: UnderlyingTransformer | typeof ADOPT | undefined = undefined,
    writableStrategy: object | undefined = undefined,
    readableStrategy: object | undefined = undefined,
  ) {
    if (underlying === ADOPT) {
      this.#pair = writableStrategy as Pair;
      return;
    }
    const self = underlyingFrom(underlying, 'transformer');
    const inward = strategyFrom(writableStrategy, 'writableStrategy');
    const outward = strategyFrom(readableStrategy, 'readableStrategy');
    const cancel = callbackFrom(self.cancel, 'transformer.cancel');
    const flush = callbackFrom(self.flush, 'transformer.flush');
    checkAbsent(self.readableType, 'transformer.readableType');
    const start = callbackFrom(self.start, 'transformer.start');
    const transform = callbackFrom(self.transform, 'transformer.transform');
    checkAbsent(self.writableType, 'transformer.writableType');
    const transformation = new Transformation(
      { self, transform, flush, cancel },
      checkedStrategy(inward, 1),
      checkedStrategy(outward, 0),
    );
    const { input, output } = transformation;
    this.#transformation = transformation;
    this.#pair = {
      readable: new ReadableStream(ADOPT, output),
      writable: new WritableStream(ADOPT, input),
    };
    transformation.controller = new TransformStreamDefaultController(ADOPT, transformation, this);
    const started = adopted(start && Reflect.apply(start, self, [transformation.controller]));
    input.start(started);
    output.start(started);
  }

  static #pairOf(self: unknown): Pair {
    if (isObject(self) && #pair in self) return self.#pair;
    throw invalidThis('TransformStream');
  }

  get readable(): ReadableStream {
    return TransformStream.#pairOf(this).readable;
  }

  get writable(): WritableStream {
    return TransformStream.#pairOf(this).writable;
  }
}
makeTransferable(TransformStream);

export class TransformStreamDefaultController {
  readonly #transformation: Transformation;
  readonly #stream: TransformStream | undefined;

  static {
    expose(TransformStreamDefaultController, (controller) => ({ stream: controller.#stream }));
  }

  constructor(key: unknown = undefined, transformation?: Transformation, stream?: TransformStream) {
    checkAdopting(key);
    this.#transformation = transformation as Transformation;
    this.#stream = stream;
  }

  static #transformationOf(self: unknown): Transformation {
    if (isObject(self) && #transformation in self) return self.#transformation;
    throw invalidThis('TransformStreamDefaultController');
  }

  get desiredSize(): number | null {
    return TransformStreamDefaultController.#transformationOf(this).output.desiredSize;
  }

  enqueue(chunk: unknown = undefined): void {
    TransformStreamDefaultController.#transformationOf(this).enqueue(chunk);
  }

  error(reason: unknown = undefined): void {
    TransformStreamDefaultController.#transformationOf(this).fail(reason);
  }

  terminate(): void {
    TransformStreamDefaultController.#transformationOf(this).terminate();
  }
}
