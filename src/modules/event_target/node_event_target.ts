// An EventTarget that also has the usual methods of an EventEmitter.
import { checkNumber, checkString } from '#internal/arguments';
import {
  CustomEvent,
  type Event,
  EventTarget,
  isListener,
  kCreateEvent,
  kListenerAdded,
  kListenerRemoved,
  type ListenerOptions,
  ownRegistry,
} from './index';

export { kCreateEvent, kListenerAdded, kListenerRemoved };

const listenersOf = (target: unknown) => ownRegistry(target, 'NodeEventTarget');

function listen<T>(target: T, type: string, callback: unknown, once: boolean): T {
  if (isListener(callback))
    listenersOf(target).add(`${type}`, { callback, once, isNodeStyle: true });
  return target;
}

export class NodeEventTarget extends EventTarget {
  static defaultMaxListeners = 10;

  override [kCreateEvent](detail: unknown, type: string): Event {
    return new CustomEvent(type, { detail });
  }

  on(type: string, listener: AnyFunction): this {
    return listen(this, type, listener, false);
  }

  addListener(type: string, listener: AnyFunction): this {
    return listen(this, type, listener, false);
  }

  once(type: string, listener: AnyFunction): this {
    return listen(this, type, listener, true);
  }

  off(type: string, listener: AnyFunction, options?: ListenerOptions): this {
    this.removeEventListener(type, listener, options);
    return this;
  }

  removeListener(type: string, listener: AnyFunction, options?: ListenerOptions): this {
    this.removeEventListener(type, listener, options);
    return this;
  }

  removeAllListeners(type?: string): this {
    const registry = listenersOf(this);
    for (const name of type === undefined ? registry.types() : [`${type}`]) registry.clear(name);
    return this;
  }

  emit(type: string, value?: unknown): boolean {
    checkString(type, 'type');
    return listenersOf(this).dispatch(type, value);
  }

  eventNames(): string[] {
    return listenersOf(this).types();
  }

  listenerCount(type: string): number {
    return listenersOf(this).count(`${type}`);
  }

  setMaxListeners(count: number): void {
    checkNumber(count, 'setMaxListeners', 0);
    listenersOf(this).setLimit(count);
  }

  getMaxListeners(): number {
    return listenersOf(this).limit;
  }
}
