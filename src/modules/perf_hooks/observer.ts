import { observeCollections } from '#binding/performance';
import { checkFunction, checkObject } from '#internal/arguments';
import { illegalConstructor, invalidArgType, invalidArgValue, missingArgs } from '#internal/errors';
import { exposeInterface, type InspectOptions, inspectAs, INSPECT } from '#internal/web_interface';
import { setImmediate } from '#timers/index';
import { audience, isObserved } from './entries';
import { MAKING, type PerformanceEntry, PerformanceNodeEntry, selectEntries } from './entry';

const TYPES = Object.freeze('dns function gc http http2 mark measure net resource'.split(' '));

interface Subscription {
  types: Set<string>;
  entries: PerformanceEntry[];
  deliver(): void;
}

const subscriptions = new Set<Subscription>();
const due = new Set<Subscription>();

/** The entries that `performance` keeps, by type. */
export const timeline: Record<string, PerformanceEntry[]> = { mark: [], measure: [], resource: [] };

function deliverDue(): void {
  const batch = [...due];
  due.clear();
  for (const subscription of batch) subscription.deliver();
}

function enqueue(subscription: Subscription, entry: PerformanceEntry): void {
  subscription.entries.push(entry);
  if (due.size === 0) setImmediate(deliverDue);
  due.add(subscription);
}

export function publish(entry: PerformanceEntry): void {
  for (const subscription of subscriptions) {
    if (subscription.types.has(entry.entryType)) enqueue(subscription, entry);
  }
}

audience.sink = (entryType, name, startTime, duration, detail) =>
  publish(new PerformanceNodeEntry(MAKING, { name, entryType, startTime, duration }, detail));

function onCollection(startTime: number, duration: number, kind: number, flags: number): void {
  audience.sink?.('gc', 'gc', startTime, duration, { kind, flags });
}

function recount(): void {
  const watchedCollections = isObserved('gc');
  for (const type of TYPES) {
    audience.counts[type] = [...subscriptions].filter(({ types }) => types.has(type)).length;
  }
  if (isObserved('gc') !== watchedCollections)
    observeCollections(watchedCollections ? null : onCollection);
}

export class PerformanceObserverEntryList {
  readonly #entries: PerformanceEntry[];

  constructor(key: symbol, entries: PerformanceEntry[]) {
    if (key !== MAKING) throw illegalConstructor();
    this.#entries = entries;
  }

  getEntries(): PerformanceEntry[] {
    return selectEntries(this.#entries, undefined, undefined);
  }

  getEntriesByType(type: unknown): PerformanceEntry[] {
    if (arguments.length === 0) throw missingArgs('type');
    return selectEntries(this.#entries, undefined, `${type}`);
  }

  getEntriesByName(name: unknown, type?: unknown): PerformanceEntry[] {
    if (arguments.length === 0) throw missingArgs('name');
    return selectEntries(this.#entries, `${name}`, type);
  }

  [INSPECT](depth: number, options: InspectOptions): string {
    return inspectAs('PerformanceObserverEntryList', this.#entries, depth, options);
  }
}
exposeInterface(PerformanceObserverEntryList);

export class PerformanceObserver {
  readonly #subscription: Subscription;
  #style: 'single' | 'multiple' | undefined;

  constructor(callback: unknown) {
    checkFunction(callback, 'callback');
    const deliver = () => {
      const entries = this.takeRecords();
      if (entries.length > 0)
        callback.call(this, new PerformanceObserverEntryList(MAKING, entries), this);
    };
    this.#subscription = { types: new Set(), entries: [], deliver };
  }

  static get supportedEntryTypes(): readonly string[] {
    return TYPES;
  }

  observe(options: unknown = {}): void {
    checkObject(options, 'options');
    const { entryTypes, type, buffered } = options as Record<string, unknown>;
    if (entryTypes === undefined && type === undefined)
      throw missingArgs('options.entryTypes', 'options.type');
    if (entryTypes != null && type != null) {
      throw invalidArgValue(
        'options.entryTypes',
        entryTypes,
        'can not be set with options.type together',
      );
    }
    const style = entryTypes === undefined ? 'single' : 'multiple';
    if (style === 'multiple' && !Array.isArray(entryTypes)) {
      throw invalidArgType('options.entryTypes', 'string[]', entryTypes);
    }
    if ((this.#style ?? style) !== style) {
      const { DOMException } = require('#event_target/dom_exception');
      throw new DOMException(
        `PerformanceObserver can not change to ${style} observations`,
        'InvalidModificationError',
      );
    }
    this.#style = style;

    const subscription = this.#subscription;
    if (style === 'multiple') subscription.types.clear();
    for (const name of (entryTypes ?? [type]) as string[])
      if (TYPES.includes(name)) subscription.types.add(name);
    if (buffered && subscription.types.has(type as string)) {
      for (const entry of timeline[type as string] ?? []) enqueue(subscription, entry);
    }
    if (subscription.types.size > 0) subscriptions.add(subscription);
    else subscriptions.delete(subscription);
    recount();
  }

  disconnect(): void {
    subscriptions.delete(this.#subscription);
    this.#subscription.types.clear();
    this.#style = undefined;
    this.takeRecords();
    recount();
  }

  takeRecords(): PerformanceEntry[] {
    return this.#subscription.entries.splice(0);
  }

  [INSPECT](depth: number, options: InspectOptions): string {
    const subscription = this.#subscription;
    const fields = {
      connected: subscriptions.has(subscription),
      pending: due.has(subscription),
      entryTypes: [...subscription.types],
      buffer: subscription.entries,
    };
    return inspectAs('PerformanceObserver', fields, depth, options);
  }
}
exposeInterface(PerformanceObserver);
