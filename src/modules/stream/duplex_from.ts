// `Duplex.from`: a Duplex for nearly anything that gives or takes data.
import { AbortController } from '#abort/index';
import { abortedBy, invalidArgType, invalidReturnValue } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { bridge } from './bridge';
import { Duplex } from './duplex';
import { finished } from './finished';
import { Gate } from './gate';
import {
  type AnyStream,
  isIterable,
  isNodeReadable,
  isNodeStream,
  isNodeWritable,
  isReadable,
  isThenable,
  isWebReadable,
  isWebWritable,
  isWritable,
} from './kinds';
import { destroyStream } from './lifecycle';
import { Readable } from './readable';
import { readableFrom } from './readable_from';
import { type Done, ignore, type StreamOptions } from './state';
import { Writable } from './writable';

const KINDS = `Blob ReadableStream WritableStream Stream Iterable AsyncIterable Function`
  .split(' ')
  .concat('{ readable, writable } pair', 'Promise');

function fromSides(source: unknown, sink: unknown): Duplex {
  const readable = source as AnyStream | undefined;
  const wrapped =
    readable && typeof readable.read !== 'function' ? Readable.wrap(readable) : readable;
  const output = isReadable(wrapped) ? (wrapped as AnyStream) : undefined;
  const input = isWritable(sink) ? (sink as AnyStream) : undefined;
  const { duplex, settle } = bridge(input, output);
  let open = Number(Boolean(input)) + Number(Boolean(output));
  const watch = (side: AnyStream, other: AnyStream | undefined) =>
    finished(side, (error: unknown) => {
      if (error) destroyStream(other, error);
      if (--open === 0 || error) settle(error);
    });
  if (input) watch(input, output);
  if (output) watch(output, input);
  if (open === 0) settle();
  return duplex;
}

/** A writable side whose chunks come out of an async generator. */
function writesAsIterable() {
  const controller = new AbortController();
  const { signal } = controller;
  let offered: { chunk?: unknown; isLast?: boolean; callback: Done } | undefined;
  const news = new Gate();

  const offer = (next: NonNullable<typeof offered>) => {
    offered = next;
    news.open();
  };
  async function* chunks() {
    for (;;) {
      if (!offered && !signal.aborted) await news.wait();
      const next = offered;
      offered = undefined;
      if (next) nextTick(next.callback);
      if (next?.isLast) return;
      if (signal.aborted || !next) throw abortedBy(signal);
      yield next.chunk;
    }
  }
  const options = {
    objectMode: true,
    write: (chunk: unknown, _encoding: string, callback: Done) => offer({ chunk, callback }),
    final: (callback: Done) => offer({ isLast: true, callback }),
    destroy(error: Error | null, callback: Done) {
      controller.abort(error ?? undefined);
      news.open();
      callback(error);
    },
  } satisfies StreamOptions;

  return { chunks: chunks(), signal, options };
}

function fromFunction(body: AnyFunction, name: string): Duplex {
  const { chunks, signal, options } = writesAsIterable();
  const result = body(chunks, { signal });
  if (isNodeStream(result) && isNodeWritable(result) && isNodeReadable(result)) return result;
  if (isIterable(result)) return readableFrom(Duplex, result, options);
  if (!isThenable(result)) {
    throw invalidReturnValue('Iterable, AsyncIterable or AsyncFunction', name, result);
  }
  let hasAllInput = false;
  const outcome = Promise.resolve(result).then((value) => {
    if (value != null) throw invalidReturnValue('nully', 'body', value);
    // A function that returns before the end of its input wants no more of it.
    if (!hasAllInput) destroyStream(duplex);
  });
  const final = (callback: Done) => {
    hasAllInput = true;
    options.final(ignore);
    outcome.then(() => nextTick(callback), ignore);
  };
  const duplex = new Duplex({ ...options, readable: false, final });
  outcome.catch((error) => duplex.destroy(error));
  return duplex;
}

function fromPromise(promise: PromiseLike<unknown>): Duplex {
  const duplex = new Duplex({ objectMode: true, writable: false, read: ignore });
  const onValue = (value: unknown) => {
    if (value != null) duplex.push(value);
    duplex.push(null);
  };
  promise.then(onValue, (error) => destroyStream(duplex, error));
  return duplex;
}

export function duplexFrom(body: unknown, name: string): Duplex {
  if (isNodeStream(body)) {
    const isFull =
      body._readableState && typeof body.pipe === 'function' && typeof body.write === 'function';
    if (isFull) return body;
    return isNodeReadable(body) ? fromSides(body, undefined) : fromSides(undefined, body);
  }
  if (isWebReadable(body)) return fromSides(Readable.fromWeb(body), undefined);
  if (isWebWritable(body)) return fromSides(undefined, Writable.fromWeb(body));
  if (typeof body === 'function') return fromFunction(body as AnyFunction, name);
  if (isIterable(body)) return readableFrom(Duplex, body, { objectMode: true, writable: false });
  const { readable, writable, arrayBuffer } = Object(body);
  if (typeof arrayBuffer === 'function' && 'size' in Object(body)) {
    return fromPromise(arrayBuffer.call(body));
  }
  if (isWebReadable(readable) && isWebWritable(writable)) return Duplex.fromWeb(body);
  if (typeof readable === 'object' || typeof writable === 'object') {
    return fromSides(
      readable && (isNodeReadable(readable) ? readable : duplexFrom(readable, name)),
      writable && (isNodeWritable(writable) ? writable : duplexFrom(writable, name)),
    );
  }
  if (isThenable(body)) return fromPromise(body);
  throw invalidArgType(name, KINDS, body);
}
