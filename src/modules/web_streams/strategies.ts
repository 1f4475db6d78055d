// The two queuing strategies that the Streams Standard names.
import { checkObject } from '#internal/arguments';
import { typeError } from '#internal/errors';
import { expose } from './faces';

function strategyClass(name: string, size: AnyFunction) {
  class Strategy {
    readonly #highWaterMark: number;

    constructor(init: { highWaterMark?: number }) {
      checkObject(init, 'init');
      const { highWaterMark } = init;
      if (highWaterMark === undefined)
        throw typeError('ERR_MISSING_OPTION', 'init.highWaterMark is required');
      this.#highWaterMark = +highWaterMark;
    }

    get highWaterMark(): number {
      return this.#highWaterMark;
    }

    get size(): AnyFunction {
      this.#highWaterMark;
      return size;
    }
  }
  Object.defineProperty(Strategy, 'name', { value: name });
  Object.defineProperty(size, 'name', { value: 'size' });
  expose(Strategy, ({ highWaterMark }) => ({ highWaterMark }));
  return Strategy;
}

export const CountQueuingStrategy = strategyClass('CountQueuingStrategy', () => 1);
export const ByteLengthQueuingStrategy = strategyClass(
  'ByteLengthQueuingStrategy',
  (chunk: ArrayBufferView) => chunk.byteLength,
);
