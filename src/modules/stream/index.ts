import { asBuffer, isUint8Array } from '#buffer/raw';
import { defineLazy } from '#internal/lazy';
import { Duplex } from './duplex';
import { finished } from './finished';
import { isDestroyed, isDisturbed, isErrored, isReadable, isWritable } from './kinds';
import { Stream } from './legacy';
import { destroyStream } from './lifecycle';
import { Readable } from './readable';
import { getDefaultHighWaterMark, setDefaultHighWaterMark } from './state';
import { PassThrough, Transform } from './transform';
import { Writable } from './writable';

function withPromiseForm<T extends object>(fn: T, name: 'finished' | 'pipeline'): T {
  return Object.defineProperty(fn, Symbol.for('nodejs.util.promisify.custom'), {
    enumerable: true,
    get: () => require('#stream/promises')[name],
  });
}

const stream = Object.assign(Stream, {
  isDestroyed,
  isDisturbed,
  isErrored,
  isReadable,
  isWritable,
  Readable,
  Writable,
  Duplex,
  Transform,
  PassThrough,
  finished: withPromiseForm(finished, 'finished'),
  destroy: destroyStream,
  setDefaultHighWaterMark,
  getDefaultHighWaterMark,
  Stream,
  _isArrayBufferView: ArrayBuffer.isView,
  _isUint8Array: isUint8Array,
  _uint8ArrayToBuffer: asBuffer,
});
defineLazy(stream, 'pipeline', () =>
  withPromiseForm(require('#stream/pipeline').pipeline, 'pipeline'),
);
defineLazy(stream, 'duplexPair', () => require('#stream/pair').duplexPair);
defineLazy(stream, 'addAbortSignal', () => require('#stream/abort').addAbortSignal);
defineLazy(stream, 'compose', () => require('#stream/compose').compose);
defineLazy(stream, 'promises', () => require('#stream/promises').default);

export { Duplex, finished, PassThrough, Readable, Stream, Transform, Writable };
export default stream;
