import { checkFunction } from '#internal/arguments';
import { invalidArgType } from '#internal/errors';
import { nextTick } from '#internal/ticks';

export type ChannelName = string | symbol;

interface Store {
  withScope(value: unknown): Disposable;
}

const byName = new Map<ChannelName, WeakRef<Channel>>();
/** A channel with a subscriber stays alive, though nobody holds it. */
const active = new Set<Channel>();
const collected = new FinalizationRegistry<ChannelName>((name) => {
  if (!byName.get(name)?.deref()) byName.delete(name);
});

/** A subscriber's failure is not the publisher's. */
function throwUncaught(error: unknown): void {
  nextTick(() => {
    throw error;
  });
}

export class Channel {
  declare name: ChannelName;
  /** Replaced, never changed, so that a subscriber may unsubscribe while it is called. */
  #subscribers: readonly AnyFunction[] = [];
  #stores: Map<Store, AnyFunction | undefined> | undefined;
  #isActive = false;

  constructor(name: ChannelName) {
    this.name = name;
    byName.set(name, new WeakRef(this));
    collected.register(this, name);
  }

  #update(): void {
    this.#isActive = this.#subscribers.length > 0 || Boolean(this.#stores?.size);
    if (this.#isActive) active.add(this);
    else active.delete(this);
    // The module loader is in the start-up snapshot, and looks at its channels only once told to.
    if (this.#isActive && String(this.name).startsWith('tracing:module.')) {
      require('#module/formats').extensionPoints.tracing ??= require('#module/tracing');
    }
  }

  get hasSubscribers(): boolean {
    return this.#isActive;
  }

  subscribe(subscription: AnyFunction): void {
    checkFunction(subscription, 'subscription');
    this.#subscribers = [...this.#subscribers, subscription];
    this.#update();
  }

  unsubscribe(subscription: AnyFunction): boolean {
    const index = this.#subscribers.indexOf(subscription);
    if (index < 0) return false;
    this.#subscribers = this.#subscribers.toSpliced(index, 1);
    this.#update();
    return true;
  }

  bindStore(store: Store, transform?: AnyFunction): void {
    this.#stores ??= new Map();
    this.#stores.set(store, transform);
    this.#update();
  }

  unbindStore(store: Store): boolean {
    const wasBound = this.#stores?.delete(store) ?? false;
    this.#update();
    return wasBound;
  }

  publish(message?: unknown): void {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        throwUncaught(error);
      }
    }
  }

  /** Enters each bound store and publishes. Disposing of the result leaves the stores. */
  withStoreScope(message: unknown): Disposable {
    const scopes: Disposable[] = [];
    for (const [store, transform] of this.#stores ?? []) {
      try {
        scopes.push(store.withScope(transform ? transform(message) : message));
      } catch (error) {
        throwUncaught(error);
      }
    }
    this.publish(message);
    return {
      [Symbol.dispose]() {
        while (scopes.length > 0) scopes.pop()?.[Symbol.dispose]();
      },
    };
  }

  runStores<T>(
    message: unknown,
    fn: (...args: never[]) => T,
    receiver?: unknown,
    ...args: unknown[]
  ): T {
    if (!this.#isActive) return Reflect.apply(fn, receiver, args);
    using _stores = this.withStoreScope(message);
    return Reflect.apply(fn, receiver, args);
  }
}

export function channel(name: ChannelName): Channel {
  if (typeof name !== 'string' && typeof name !== 'symbol') {
    throw invalidArgType('channel', ['string', 'symbol'], name);
  }
  const found = byName.get(name)?.deref() ?? new Channel(name);
  if (typeof name === 'string' && name.startsWith('console.')) {
    require('#console/index').watchers[name.slice('console.'.length)] = found;
  }
  return found;
}

export const hasSubscribers = (name: ChannelName): boolean =>
  byName.get(name)?.deref()?.hasSubscribers ?? false;
export const subscribe = (name: ChannelName, subscription: AnyFunction): void =>
  channel(name).subscribe(subscription);
export const unsubscribe = (name: ChannelName, subscription: AnyFunction): boolean =>
  channel(name).unsubscribe(subscription);
