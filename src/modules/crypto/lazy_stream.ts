// Hashes and ciphers are streams, but are seldom used as such: their stream state is made on demand.
import { Transform } from '#stream/transform';

export interface LazyStream extends Transform {
  _options: object | undefined;
}

const lazyPrototype = Object.create(Transform.prototype);
for (const key of ['_readableState', '_writableState']) {
  Object.defineProperty(lazyPrototype, key, {
    configurable: true,
    enumerable: true,
    get(this: LazyStream) {
      Reflect.apply(Transform, this, [{ ...this._options, decodeStrings: false }]);
      return Reflect.get(this, key);
    },
    set(value) {
      Object.defineProperty(this, key, {
        value,
        configurable: true,
        enumerable: true,
        writable: true,
      });
    },
  });
}

/** Makes `type` a Transform with these methods. Its constructor need only set `_options`. */
export function defineLazyStream<T>(type: AnyFunction, methods: object & ThisType<T>): void {
  Object.setPrototypeOf(type, Transform);
  Object.assign(Object.setPrototypeOf(type.prototype, lazyPrototype), methods);
}

/** The stream methods of something that gives one result for all that is written to it. */
export function summarizing<
  T extends LazyStream & { update(chunk: unknown, encoding: string): unknown },
>(result: (self: T) => unknown) {
  return {
    _transform(this: T, chunk: unknown, encoding: string, done: () => void) {
      this.update(chunk, encoding);
      done();
    },
    _flush(this: T, done: () => void) {
      this.push(result(this));
      done();
    },
  };
}
