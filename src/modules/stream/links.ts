import type { EventEmitter } from '#events/emitter';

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

/** Listeners that `link` adds one by one, and `unlink` removes together. */
export function listenerLinks() {
  const links: Array<[EventEmitter, string, AnyFunction]> = [];
  return {
    link(emitter: EventEmitter, name: string, listener: AnyFunction, isFirst = false): void {
      links.push([emitter, name, listener]);
      if (isFirst) listenFirst(emitter, name, listener);
      else emitter.on(name, listener);
    },
    unlink(): void {
      for (const [emitter, name, listener] of links) emitter.removeListener(name, listener);
    },
  };
}
