import { addAbortListener, kUnstoppable } from '#events/abort_listener';
import type { AbortSignalLike } from '#internal/arguments';
import { invalidArgType, invalidThis, missingArgs, plainError, typeError } from '#internal/errors';
import { CustomEvent, Event, findEventState, isPrevented } from './event';
import {
  exposeInterface,
  type InspectOptions,
  isObject,
  inspectAs,
  INSPECT,
} from '#internal/web_interface';
import {
  type Callback,
  type Entry,
  kCreateEvent,
  kListenerAdded,
  kListenerRemoved,
  Registry,
} from './registry';

export { CustomEvent, Event, kCreateEvent, kListenerAdded, kListenerRemoved };

export interface ListenerOptions {
  capture?: boolean;
  once?: boolean;
  passive?: boolean;
  signal?: AbortSignalLike;
  [kUnstoppable]?: boolean;
}

let readRegistry: (value: unknown) => Registry | undefined;

/** Undefined for anything but an EventTarget. */
export const registryOf = (value: unknown): Registry | undefined => readRegistry(value);

export function ownRegistry(target: unknown, type = 'EventTarget'): Registry {
  const registry = readRegistry(target);
  if (!registry) throw invalidThis(type);
  return registry;
}

/** Null and undefined are allowed, and do nothing. */
export function isListener(callback: unknown): callback is Callback {
  if (callback == null) return false;
  if (typeof callback === 'function' || typeof callback === 'object') return true;
  throw invalidArgType('listener', 'EventListener', callback);
}

function typeName(type: unknown): string {
  if (typeof type !== 'symbol') return `${type}`;
  throw typeError('ERR_INVALID_ARG_TYPE', 'Value is a Symbol and cannot be converted to a string.');
}

function optionsFrom(options: unknown): ListenerOptions {
  if (typeof options === 'boolean') return { capture: options };
  if (options == null || typeof options === 'object' || typeof options === 'function')
    return options ?? {};
  throw invalidArgType('options', 'Object', options);
}

function warnOfMissingListener(target: EventTarget, type: string, callback: unknown): void {
  const warning = new Error(`addEventListener called with ${callback} which has no effect.`);
  process.emitWarning(
    Object.assign(warning, { name: 'AddEventListenerArgumentTypeWarning', target, type }),
  );
}

/** Removes a listener when its signal aborts. The signal does not keep the target alive. */
function removeOnAbort(
  signal: AbortSignalLike,
  registry: WeakRef<Registry>,
  type: string,
  entry: WeakRef<Entry>,
) {
  return addAbortListener(signal, () => registry.deref()?.remove(type, entry.deref()))[
    Symbol.dispose
  ];
}

export interface EventTarget {
  [kListenerAdded]?(type: string, count: number): void;
  [kListenerRemoved]?(type: string, count: number): void;
  [kCreateEvent]?(value: unknown, type: string): Event;
}

export class EventTarget {
  #registry: Registry | undefined;

  static {
    readRegistry = (value) => {
      if (!isObject(value) || !(#registry in value)) return undefined;
      value.#registry ??= new Registry(value);
      return value.#registry;
    };
  }

  addEventListener(
    type: string,
    callback: unknown,
    options: ListenerOptions | boolean | undefined = undefined,
  ): void {
    const registry = ownRegistry(this);
    if (arguments.length < 2) throw missingArgs('type', 'listener');
    const { capture, once, passive, signal, [kUnstoppable]: isUnstoppable } = optionsFrom(options);
    if (signal !== undefined && !('aborted' in Object(signal))) {
      throw invalidArgType('options.signal', 'AbortSignal', signal);
    }
    if (!isListener(callback)) {
      warnOfMissingListener(this, type, callback);
      return;
    }
    const name = typeName(type);
    if (signal?.aborted) return;
    const entry: Entry = {
      callback,
      capture: Boolean(capture),
      once,
      passive: Boolean(passive),
      isUnstoppable,
    };
    if (registry.add(name, entry) && signal) {
      entry.onRemoved = removeOnAbort(signal, new WeakRef(registry), name, new WeakRef(entry));
    }
  }

  removeEventListener(
    type: string,
    callback: unknown,
    options: ListenerOptions | boolean | undefined = undefined,
  ): void {
    const registry = ownRegistry(this);
    if (arguments.length < 2) throw missingArgs('type', 'listener');
    if (!isListener(callback)) return;
    const capture = typeof options === 'boolean' ? options : Boolean(options?.capture);
    const name = typeName(type);
    registry.remove(name, registry.find(name, callback, capture));
  }

  dispatchEvent(event: Event): boolean {
    const registry = ownRegistry(this);
    if (arguments.length === 0) throw missingArgs('event');
    const state = findEventState(event);
    if (!state) throw invalidArgType('event', 'Event', event);
    if (state.isDispatching) {
      throw plainError(
        'ERR_EVENT_RECURSION',
        `The event "${event.type}" is already being dispatched`,
      );
    }
    registry.dispatch(event.type, event, event);
    return !isPrevented(state);
  }

  [INSPECT](depth: number, options: InspectOptions): string {
    const { name } = this.constructor;
    return depth < 0 ? name : inspectAs(name, {}, depth, options);
  }
}
exposeInterface(EventTarget);
Reflect.set(EventTarget, Symbol.for('nodejs.event_target'), true);

/** Defines `on${name}`, a property that holds one listener for `type`. */
export function defineEventHandler(prototype: object, name: string, type = name): void {
  const slots = new WeakMap<object, { handler: unknown; entry?: Entry }>();
  Object.defineProperty(prototype, `on${name}`, {
    enumerable: true,
    configurable: true,
    get() {
      ownRegistry(this);
      return slots.get(this)?.handler ?? null;
    },
    set(handler) {
      const registry = ownRegistry(this);
      const slot = slots.getOrInsert(this, { handler });
      slot.handler = handler;
      if (typeof handler !== 'function') {
        registry.remove(type, slot.entry);
      } else if (!slot.entry || slot.entry.isRemoved) {
        slot.entry = { callback: (event) => (slot.handler as AnyFunction).call(this, event) };
        registry.add(type, slot.entry);
      }
    },
  });
}
