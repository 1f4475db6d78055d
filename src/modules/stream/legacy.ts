// `Stream`: the base of every stream, with the `pipe` of those that only emit 'data'.
import { type EmitterOptions, EventEmitter } from '#events/emitter';
import type { AnyStream } from './kinds';
import { listenerLinks } from './links';
import { inherit, type StreamClass } from './state';

export interface Stream extends EventEmitter {
  pipe<T>(destination: T, options?: { end?: boolean }): T;
}

export const Stream = function Stream(this: Stream, options?: EmitterOptions) {
  EventEmitter.call(this, options);
} as StreamClass<Stream>;
inherit(Stream, EventEmitter);

Stream.prototype.pipe = function pipe<T>(
  this: Stream,
  destination: T,
  options?: { end?: boolean },
) {
  const source = this as AnyStream;
  const target = destination as AnyStream;
  let isOver = false;
  const atMostOnce = (finish: () => void) => () => {
    if (isOver) return;
    isOver = true;
    finish();
  };
  const { link, unlink } = listenerLinks();
  function onError(this: EventEmitter, error: unknown) {
    unlink();
    if (this.listenerCount?.('error') === 0) this.emit('error', error);
  }

  link(source, 'data', (chunk) => {
    if (target.writable && target.write(chunk) === false) source.pause?.();
  });
  link(target, 'drain', () => source.readable && source.resume?.());
  if (!target._isStdio && options?.end !== false) {
    link(
      source,
      'end',
      atMostOnce(() => target.end()),
    );
    link(
      source,
      'close',
      atMostOnce(() => target.destroy?.()),
    );
  }
  link(source, 'error', onError, true);
  link(target, 'error', onError, true);
  link(source, 'end', unlink);
  link(source, 'close', unlink);
  link(target, 'close', unlink);
  target.emit('pipe', source);
  return destination;
};
