// `Stream`: the base of every stream, with the `pipe` of those that only emit 'data'.
import { type EmitterOptions, EventEmitter } from '#events/emitter';
import type { AnyStream } from './kinds';
import { inherit, type StreamClass } from './state';

export interface Stream extends EventEmitter {
  pipe<T>(destination: T, options?: { end?: boolean }): T;
}

export const Stream = function Stream(this: Stream, options?: EmitterOptions) {
  EventEmitter.call(this, options);
} as StreamClass<Stream>;
inherit(Stream, EventEmitter);

/** Also for emitters from before `prependListener`. */
export function listenFirst(emitter: EventEmitter, name: string, listener: AnyFunction): void {
  if (typeof emitter.prependListener === 'function') {
    emitter.prependListener(name, listener);
    return;
  }
  const others = emitter._events?.[name];
  if (others) emitter._events[name] = [listener, others].flat();
  else emitter.on(name, listener);
}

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
  const links: Array<[EventEmitter, string, AnyFunction]> = [];
  const link = (emitter: EventEmitter, name: string, listener: AnyFunction) => {
    links.push([emitter, name, listener]);
    if (name === 'error') listenFirst(emitter, name, listener);
    else emitter.on(name, listener);
  };
  const unlink = () => {
    for (const [emitter, name, listener] of links) emitter.removeListener(name, listener);
  };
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
  link(source, 'error', onError);
  link(target, 'error', onError);
  link(source, 'end', unlink);
  link(source, 'close', unlink);
  link(target, 'close', unlink);
  target.emit('pipe', source);
  return destination;
};
