// EventEmitter itself, which `process` needs at start-up. index.ts adds the module's functions.
import { checkBoolean, checkFunction, checkNumber } from '#internal/arguments';
import { codedError, inspectValue } from '#internal/errors';
import { nextTick } from '#internal/ticks';

export type EventName = string | symbol;
export type Listener = AnyFunction & { listener?: AnyFunction };
type Listeners = Listener[] & { warned?: boolean };

export interface EventEmitter {
  /** One listener stands alone. An array is replaced, never changed, where `emit` could notice. */
  _events: Record<EventName, Listener | Listeners | undefined>;
  _eventsCount: number;
  _maxListeners: number | undefined;
  [kCapture]?: boolean;
  [captureRejectionSymbol]?: AnyFunction;
  setMaxListeners(count: number): this;
  getMaxListeners(): number;
  emit(name: EventName, ...args: unknown[]): boolean;
  addListener(name: EventName, listener: AnyFunction): this;
  on(name: EventName, listener: AnyFunction): this;
  prependListener(name: EventName, listener: AnyFunction): this;
  once(name: EventName, listener: AnyFunction): this;
  prependOnceListener(name: EventName, listener: AnyFunction): this;
  removeListener(name: EventName, listener: AnyFunction): this;
  off(name: EventName, listener: AnyFunction): this;
  removeAllListeners(name?: EventName): this;
  listeners(name: EventName): AnyFunction[];
  rawListeners(name: EventName): AnyFunction[];
  listenerCount(name: EventName, listener?: AnyFunction): number;
  eventNames(): EventName[];
}

export interface EmitterOptions {
  captureRejections?: boolean;
}

export interface EventEmitterConstructor {
  usingDomains?: boolean;
  new (options?: EmitterOptions): EventEmitter;
  (this: EventEmitter, options?: EmitterOptions): void;
  prototype: EventEmitter;
  init(this: EventEmitter, options?: EmitterOptions): void;
  defaultMaxListeners: number;
  captureRejections: boolean;
}

export const kCapture: unique symbol = Symbol('kCapture');
export const errorMonitor: unique symbol = Symbol('events.errorMonitor');
export const captureRejectionSymbol: unique symbol = Symbol.for('nodejs.rejection');

const { apply } = Reflect;
let defaultMaxListeners = 10;

// Unlike a plain `{ __proto__: null }`, a copy has fast properties and is quick to make.
const NO_EVENTS = {};
export const newEventTable = (): EventEmitter['_events'] =>
  ({ ...NO_EVENTS, __proto__: null }) as never;

// A stream's table has its usual events from the start and never loses them, so that all streams
// share one hidden class.
function StreamEvents(this: EventEmitter['_events']): void {
  this.close = undefined;
  this.error = undefined;
  this.prefinish = undefined;
  this.finish = undefined;
  this.drain = undefined;
  this.data = undefined;
  this.end = undefined;
  this.readable = undefined;
}
StreamEvents.prototype = Object.create(null);
export const newStreamEventTable = (): EventEmitter['_events'] =>
  new (StreamEvents as unknown as new () => EventEmitter['_events'])();
const STREAM_EVENTS = new Set(Reflect.ownKeys(newStreamEventTable()));

export const EventEmitter = function EventEmitter(this: EventEmitter, options?: EmitterOptions) {
  (EventEmitter as unknown as EventEmitterConstructor).init.call(this, options);
} as EventEmitterConstructor;

EventEmitter.init = function init(options) {
  if (this._events === undefined || this._events === Object.getPrototypeOf(this)._events) {
    this._events = newEventTable();
    this._eventsCount = 0;
  }
  this._maxListeners ||= undefined;
  const captures = options?.captureRejections;
  if (captures) checkBoolean(captures, 'options.captureRejections');
  this[kCapture] = captures || EventEmitter.prototype[kCapture];
};

Object.defineProperties(EventEmitter, {
  defaultMaxListeners: {
    enumerable: true,
    get: () => defaultMaxListeners,
    set(count) {
      checkNumber(count, 'defaultMaxListeners', 0);
      defaultMaxListeners = count;
    },
  },
  captureRejections: {
    enumerable: true,
    get: () => EventEmitter.prototype[kCapture],
    set(captures) {
      checkBoolean(captures, 'EventEmitter.captureRejections');
      EventEmitter.prototype[kCapture] = captures;
    },
  },
});

export const maxListenersOf = (emitter: EventEmitter): number =>
  emitter._maxListeners ?? defaultMaxListeners;

function routeRejection(emitter: EventEmitter, error: unknown, name: EventName, args: unknown[]) {
  const handler = emitter[captureRejectionSymbol];
  if (typeof handler === 'function') return handler.call(emitter, error, name, ...args);
  const captured = emitter[kCapture];
  emitter[kCapture] = false; // An 'error' listener that rejects must not come back here.
  try {
    emitter.emit('error', error);
  } finally {
    emitter[kCapture] = captured;
  }
}

function watchResult(emitter: EventEmitter, result: unknown, name: EventName, args: unknown[]) {
  try {
    const { then } = result as PromiseLike<unknown>;
    if (typeof then !== 'function') return;
    then.call(result, undefined, (error) => nextTick(routeRejection, emitter, error, name, args));
  } catch (error) {
    emitter.emit('error', error);
  }
}

/** For the report of an uncaught error: the emitter on which it was emitted, and from where. */
export const emittedErrors = new WeakMap<object, { stack?: string; owner: string }>();

function unhandledError(emitter: EventEmitter, error: unknown): unknown {
  if (error instanceof Error) {
    const site = { owner: emitter.constructor?.name };
    Error.captureStackTrace(site, EventEmitter.prototype.emit);
    emittedErrors.set(error, site);
    return error;
  }
  let shown = error;
  try {
    shown = inspectValue(error);
  } catch {
    // The value's own text will do.
  }
  return codedError(Error, 'ERR_UNHANDLED_ERROR', `Unhandled error. (${shown})`, {
    context: error,
  });
}

function warnOfLeak(emitter: EventEmitter, type: EventName, count: number): void {
  const warning = new Error(
    `Possible EventEmitter memory leak detected. ${count} ${String(type)} listeners added to ` +
      `${inspectValue(emitter, { depth: -1 })}. MaxListeners is ${maxListenersOf(emitter)}. ` +
      'Use emitter.setMaxListeners() to increase limit',
  );
  process.emitWarning(
    Object.assign(warning, { name: 'MaxListenersExceededWarning', emitter, type, count }),
  );
}

function withMark(listeners: Listeners, old: Listeners): Listeners {
  if (old.warned) listeners.warned = true;
  return listeners;
}

function add<T extends EventEmitter>(
  emitter: T,
  name: EventName,
  listener: Listener,
  first: boolean,
): T {
  checkFunction(listener, 'listener');
  if (emitter._events === undefined) {
    emitter._events = newEventTable();
    emitter._eventsCount = 0;
  } else if (emitter._events.newListener !== undefined) {
    emitter.emit('newListener', name, (listener as Listener).listener ?? listener);
  }
  const events = emitter._events;
  let all = events[name];
  if (all === undefined) {
    events[name] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  if (typeof all === 'function') all = events[name] = first ? [listener, all] : [all, listener];
  else if (first) all = events[name] = withMark([listener, ...all], all);
  else all.push(listener); // `emit` stops at the length that it first saw.
  const limit = maxListenersOf(emitter);
  if (limit > 0 && all.length > limit && !all.warned) {
    all.warned = true;
    warnOfLeak(emitter, name, all.length);
  }
  return emitter;
}

function wrapOnce(emitter: EventEmitter, name: EventName, listener: AnyFunction): Listener {
  checkFunction(listener, 'listener');
  let fired = false;
  function onceWrapper(...args: unknown[]): unknown {
    if (fired) return undefined;
    fired = true;
    emitter.removeListener(name, onceWrapper);
    return apply(listener, emitter, args);
  }
  onceWrapper.listener = listener;
  return onceWrapper;
}

const FEW_EVENTS = 4;

/** `delete` would turn the table into a slow dictionary. Fails if a symbol is among the names. */
function copyOthers(emitter: EventEmitter, name: EventName, count: number): boolean {
  const events = emitter._events;
  if (events instanceof StreamEvents) return false;
  const others = newEventTable();
  let copied = 0;
  for (const other in events) {
    if (other === name || events[other] === undefined) continue;
    others[other] = events[other];
    copied++;
  }
  if (copied === count) emitter._events = others;
  return copied === count;
}

function forget(emitter: EventEmitter, name: EventName): void {
  const events = emitter._events;
  const left = --emitter._eventsCount;
  if (events instanceof StreamEvents && STREAM_EVENTS.has(name)) events[name] = undefined;
  else if (left === 0) emitter._events = newEventTable();
  else if (left > FEW_EVENTS || !copyOthers(emitter, name, left)) delete events[name];
}

const isListener = (entry: Listener, listener: AnyFunction): boolean =>
  entry === listener || entry.listener === listener;

function rawListenersOf(emitter: EventEmitter, name: EventName): Listener[] {
  const all = emitter._events?.[name];
  if (all === undefined) return [];
  return typeof all === 'function' ? [all] : all.slice();
}

const prototype = EventEmitter.prototype;
Object.defineProperty(prototype, kCapture, { value: false, writable: true });
Object.assign(prototype, { _events: undefined, _eventsCount: 0, _maxListeners: undefined });

prototype.setMaxListeners = function setMaxListeners(count) {
  checkNumber(count, 'setMaxListeners', 0);
  this._maxListeners = count;
  return this;
};

prototype.getMaxListeners = function getMaxListeners() {
  return maxListenersOf(this);
};

prototype.emit = function emit(name, ...args) {
  const events = this._events;
  if (name === 'error') {
    if (events?.[errorMonitor] !== undefined) this.emit(errorMonitor, ...args);
    if (events?.error === undefined) throw unhandledError(this, args[0]); // Unhandled 'error' event
  }
  const all = events?.[name];
  if (all === undefined) return false;
  if (typeof all === 'function') {
    const result = apply(all, this, args);
    if (result != null && this[kCapture]) watchResult(this, result, name, args);
    return true;
  }
  for (let index = 0, count = all.length; index < count; index++) {
    const result = apply(all[index], this, args);
    if (result != null && this[kCapture]) watchResult(this, result, name, args);
  }
  return true;
};

prototype.addListener = function addListener(name, listener) {
  return add(this, name, listener, false);
};
prototype.on = prototype.addListener;

prototype.prependListener = function prependListener(name, listener) {
  return add(this, name, listener, true);
};

prototype.once = function once(name, listener) {
  this.on(name, wrapOnce(this, name, listener));
  return this;
};

prototype.prependOnceListener = function prependOnceListener(name, listener) {
  this.prependListener(name, wrapOnce(this, name, listener));
  return this;
};

prototype.removeListener = function removeListener(name, listener) {
  checkFunction(listener, 'listener');
  const events = this._events;
  const all = events?.[name];
  if (all === undefined) return this;
  let removed: Listener = listener;
  if (typeof all === 'function') {
    if (!isListener(all, listener)) return this;
    removed = all;
    forget(this, name);
  } else {
    let index = all.length - 1;
    while (index >= 0 && !isListener(all[index], listener)) index--;
    if (index < 0) return this;
    events[name] = all.length === 2 ? all[1 - index] : withMark(all.toSpliced(index, 1), all);
  }
  if (this._events.removeListener !== undefined) {
    this.emit('removeListener', name, removed.listener ?? removed);
  }
  return this;
};
prototype.off = prototype.removeListener;

prototype.removeAllListeners = function removeAllListeners(name) {
  const events = this._events;
  if (events === undefined) return this;
  const isWatched = events.removeListener !== undefined;
  if (arguments.length === 0) {
    if (isWatched) {
      const others = Reflect.ownKeys(events).filter((key) => key !== 'removeListener');
      for (const key of [...others, 'removeListener']) this.removeAllListeners(key);
    }
    this._events = newEventTable();
    this._eventsCount = 0;
  } else if (isWatched) {
    const listeners = rawListenersOf(this, name as EventName).reverse();
    for (const listener of listeners) this.removeListener(name as EventName, listener);
  } else if (events[name as EventName] !== undefined) {
    forget(this, name as EventName);
  }
  return this;
};

prototype.listeners = function listeners(name) {
  return rawListenersOf(this, name).map((entry) => entry.listener ?? entry);
};

prototype.rawListeners = function rawListeners(name) {
  return rawListenersOf(this, name);
};

prototype.listenerCount = function listenerCount(name, listener) {
  if (listener != null) {
    return rawListenersOf(this, name).filter((entry) => isListener(entry, listener)).length;
  }
  const all = this._events?.[name];
  if (all === undefined) return 0;
  return typeof all === 'function' ? 1 : all.length;
};

prototype.eventNames = function eventNames() {
  if (this._eventsCount === 0) return [];
  return Reflect.ownKeys(this._events).filter((name) => this._events[name] !== undefined);
};
