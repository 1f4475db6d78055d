// The state behind a TransformStream: a sink whose chunks go through a transformer into a source.
import type { Strategy } from './arguments';
import type { Side } from './side';
import { Sink } from './sink';
import type { Origin } from './source';
import { attempt, isReference, later, stateError, whenAdopted, whenSettled } from './steps';
import { ValueSource } from './value_source';

/** The callbacks of a transformer, and their `this`. */
export interface Transformer {
  readonly self?: unknown;
  readonly transform?: AnyFunction | undefined;
  readonly flush?: AnyFunction | undefined;
  readonly cancel?: AnyFunction | undefined;
}

const NO_TRANSFORMER: Transformer = {};

class Output extends ValueSource {
  readonly #owner: Transformation;

  constructor(owner: Transformation, origin: Origin, strategy: Strategy) {
    super(origin, strategy);
    this.#owner = owner;
  }

  protected override pull(): void {
    this.#owner.input.unblock();
  }
}

class Input extends Sink {
  /** The output has no room, so a write waits. */
  isBlocked = true;
  readonly #owner: Transformation;
  #isHolding = false;
  #held: unknown = undefined;

  constructor(owner: Transformation, ...rest: ConstructorParameters<typeof Sink>) {
    super(...rest);
    this.#owner = owner;
  }

  unblock(): void {
    this.isBlocked = false;
    if (this.#isHolding) later(this.#resume);
    this.#isHolding = false;
  }

  protected override deliver(chunk: unknown): void {
    this.#isHolding = this.isBlocked;
    if (this.isBlocked) this.#held = chunk;
    else this.settleWrite(this.#owner.transform(chunk));
  }

  readonly #resume = (): void => {
    const chunk = this.#held;
    this.#held = undefined;
    this.settleWrite(
      this.hasFailed ? Promise.reject(this.storedError) : this.#owner.transform(chunk),
    );
  };
}

export class Transformation {
  readonly input: Input;
  readonly output: Output;
  /** What the transformer's callbacks are given. */
  controller: object | undefined = undefined;
  #transformer: Transformer;
  /** Whichever of close, abort and cancel comes first answers for them all. */
  #finishing: Promise<void> | undefined = undefined;

  constructor(transformer: Transformer, inward: Strategy, outward: Strategy) {
    this.#transformer = transformer;
    const close = () => this.#close();
    const abort = (reason: unknown) => this.#abort(reason);
    const cancel = (reason: unknown) => this.#cancel(reason);
    this.input = new Input(this, { self: undefined, write: undefined, close, abort }, inward);
    this.output = new Output(this, { self: undefined, pull: undefined, cancel }, outward);
  }

  /** Returns a promise only if there is something to wait for. */
  transform(chunk: unknown): Promise<void> | undefined {
    const { self, transform } = this.#transformer;
    const returned =
      transform === undefined
        ? attempt(this.enqueue, this, chunk)
        : attempt(transform, self, chunk, this.controller);
    if (!isReference(returned)) return undefined;
    return whenSettled(returned, undefined, (reason) => {
      this.fail(reason);
      throw reason;
    });
  }

  enqueue(chunk: unknown): void {
    const { output } = this;
    if (!output.canEnqueue) throw stateError('Unable to enqueue');
    try {
      output.enqueue(chunk);
    } catch (error) {
      this.#failInput(error);
      throw output.storedError;
    }
    if (!output.wantsMore) this.input.isBlocked = true;
  }

  fail(reason: unknown): void {
    this.output.fail(reason);
    this.#failInput(reason);
  }

  terminate(): void {
    this.output.close();
    this.#failInput(stateError('TransformStream has been terminated'));
  }

  #failInput(reason: unknown): void {
    this.#transformer = NO_TRANSFORMER;
    this.input.fail(reason);
    this.input.unblock();
  }

  #close(): Promise<void> {
    const { output } = this;
    return this.#finish('flush', this.controller, output, output.fail, () => output.close());
  }

  #abort(reason: unknown): Promise<void> {
    const { output } = this;
    return this.#finish('cancel', reason, output, output.fail, () => output.fail(reason));
  }

  #cancel(reason: unknown): Promise<void> {
    const fail = (cause: unknown) => this.#failInput(cause);
    return this.#finish('cancel', reason, this.input, fail, () => fail(reason));
  }

  /** Calls the transformer for the last time, and then ends or fails the side that did not ask. */
  #finish(
    callback: 'flush' | 'cancel',
    argument: unknown,
    otherSide: Side,
    fail: (reason: unknown) => void,
    end: () => void,
  ): Promise<void> {
    if (this.#finishing !== undefined) return this.#finishing;
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const transformer = this.#transformer;
    this.#finishing = promise;
    const onDone = () => {
      if (otherSide.state === 'errored') return reject(otherSide.storedError);
      end();
      resolve();
    };
    whenAdopted(attempt(transformer[callback], transformer.self, argument), onDone, (reason) => {
      fail(reason);
      reject(reason);
    });
    return promise;
  }
}
