// Groups of channels that report the course of one operation.
import { checkFunction } from '#internal/arguments';
import { invalidArgType } from '#internal/errors';
import { Channel, channel } from './channel';

type Source = string | Partial<Record<string, Channel>>;
type Handlers = Partial<Record<string, AnyFunction>>;
type Context = Record<string, unknown>;

const BOUNDS = ['start', 'end'];
const STAGES = [...BOUNDS, 'asyncStart', 'asyncEnd', 'error'];

function defineChannels(group: object, source: Source, stages: string[]): void {
  if (typeof source !== 'string' && (typeof source !== 'object' || source === null)) {
    throw invalidArgType('nameOrChannels', ['string', 'object', group.constructor.name], source);
  }
  for (const stage of stages) {
    const value =
      typeof source === 'string' ? channel(`tracing:${source}:${stage}`) : source[stage];
    if (Object.getPrototypeOf(value) !== Channel.prototype && !(value instanceof Channel)) {
      throw invalidArgType(`nameOrChannels.${stage}`, ['Channel'], value);
    }
    Object.defineProperty(group, stage, { value });
  }
}

/** Returns whether every one of the calls succeeded. */
function forEachHandler(
  group: object,
  stages: string[],
  handlers: Handlers,
  method: 'subscribe' | 'unsubscribe',
): boolean {
  const outcomes = stages.map(
    (stage) => !handlers[stage] || Reflect.get(group, stage)[method](handlers[stage]),
  );
  return outcomes.every(Boolean);
}

/** Publishes on `start` and enters its stores now, and publishes on `end` when disposed of. */
function openScope(start: Channel, end: Channel, context: object): Disposable {
  let stores: Disposable | undefined = start.withStoreScope(context);
  return {
    [Symbol.dispose]() {
      if (!stores) return;
      using _stores = stores;
      stores = undefined;
      end.publish(context);
    },
  };
}

export class BoundedChannel {
  declare readonly start: Channel;
  declare readonly end: Channel;

  constructor(source: Source) {
    defineChannels(this, source, BOUNDS);
  }

  get hasSubscribers(): boolean {
    return this.start.hasSubscribers || this.end.hasSubscribers;
  }

  subscribe(handlers: Handlers): void {
    forEachHandler(this, BOUNDS, handlers, 'subscribe');
  }

  unsubscribe(handlers: Handlers): boolean {
    return forEachHandler(this, BOUNDS, handlers, 'unsubscribe');
  }

  withScope(context: object = {}): Disposable {
    return this.hasSubscribers
      ? openScope(this.start, this.end, context)
      : { [Symbol.dispose]() {} };
  }

  run(
    context: object | undefined,
    fn: AnyFunction,
    receiver?: unknown,
    ...args: unknown[]
  ): unknown {
    using _scope = this.withScope(context ?? {});
    return Reflect.apply(fn, receiver, args);
  }
}

export class TracingChannel {
  declare readonly start: Channel;
  declare readonly end: Channel;
  declare readonly asyncStart: Channel;
  declare readonly asyncEnd: Channel;
  declare readonly error: Channel;

  constructor(source: Source) {
    defineChannels(this, source, STAGES);
  }

  get hasSubscribers(): boolean {
    return (
      this.start.hasSubscribers ||
      this.end.hasSubscribers ||
      this.asyncStart.hasSubscribers ||
      this.asyncEnd.hasSubscribers ||
      this.error.hasSubscribers
    );
  }

  subscribe(handlers: Handlers): void {
    forEachHandler(this, STAGES, handlers, 'subscribe');
  }

  unsubscribe(handlers: Handlers): boolean {
    return forEachHandler(this, STAGES, handlers, 'unsubscribe');
  }

  #fail(context: Context, error: unknown): void {
    context.error = error;
    this.error.publish(context);
  }

  #trace<T>(context: Context, body: () => T): T {
    using _scope = openScope(this.start, this.end, context);
    try {
      return body();
    } catch (error) {
      this.#fail(context, error);
      throw error;
    }
  }

  #continue(context: Context): Disposable {
    return openScope(this.asyncStart, this.asyncEnd, context);
  }

  traceSync<T>(
    fn: (...args: never[]) => T,
    context: Context = { __proto__: null },
    receiver?: unknown,
    ...args: unknown[]
  ): T {
    if (!this.hasSubscribers) return Reflect.apply(fn, receiver, args);
    return this.#trace(context, () => {
      context.result = Reflect.apply(fn, receiver, args);
      return context.result as T;
    });
  }

  tracePromise<T>(
    fn: (...args: never[]) => T,
    context: Context = { __proto__: null },
    receiver?: unknown,
    ...args: unknown[]
  ): T {
    if (!this.hasSubscribers) return Reflect.apply(fn, receiver, args);
    const onResult = (result: unknown) => {
      context.result = result;
      this.#continue(context)[Symbol.dispose]();
      return result;
    };
    const onError = (error: unknown) => {
      this.#fail(context, error);
      this.#continue(context)[Symbol.dispose]();
    };
    return this.#trace(context, () => {
      const result = Reflect.apply(fn, receiver, args);
      if (typeof result?.then !== 'function') {
        const name = fn.name || '<anonymous>';
        process.emitWarning(
          `tracePromise was called with the function '${name}', which returned a non-thenable.`,
        );
        context.result = result;
      } else if (Object.getPrototypeOf(result) === Promise.prototype) {
        return result.then(onResult, (error: unknown) => {
          onError(error);
          throw error;
        });
      } else {
        result.then(onResult, onError); // A thenable of another kind keeps its own methods.
      }
      return result;
    });
  }

  traceCallback(
    fn: AnyFunction,
    position = -1,
    context: Context = { __proto__: null },
    receiver?: unknown,
    ...args: unknown[]
  ): unknown {
    if (!this.hasSubscribers) return Reflect.apply(fn, receiver, args);
    const callback = args.at(position);
    checkFunction(callback, 'callback');
    const tracing = this;
    args.splice(position, 1, function (this: unknown, ...outcome: unknown[]) {
      if (outcome[0]) tracing.#fail(context, outcome[0]);
      else context.result = outcome[1];
      using _scope = tracing.#continue(context);
      return Reflect.apply(callback, this, outcome);
    });
    return this.#trace(context, () => Reflect.apply(fn, receiver, args));
  }
}

export const tracingChannel = (source: Source): TracingChannel => new TracingChannel(source);
export const boundedChannel = (source: Source): BoundedChannel => new BoundedChannel(source);
