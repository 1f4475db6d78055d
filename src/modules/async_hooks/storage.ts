import { checkFunction, checkObject } from '#internal/arguments';
import { currentFrame, runInFrame, setFrame } from '#internal/async_frame';

/**
 * A list with at most one entry for each storage, so it is as short as they are few. Only `disable`
 * ever changes one.
 */
class Frame {
  declare storage: object | undefined;
  declare readonly store: unknown;
  declare readonly rest: Frame | undefined;

  constructor(storage: object | undefined, store: unknown, rest: Frame | undefined) {
    this.storage = storage;
    this.store = store;
    this.rest = rest;
  }
}

const current = currentFrame as () => Frame | undefined;

function without(frame: Frame | undefined, storage: object): Frame | undefined {
  if (frame === undefined) return undefined;
  if (frame.storage === storage) return frame.rest;
  const rest = without(frame.rest, storage);
  return rest === frame.rest ? frame : new Frame(frame.storage, frame.store, rest);
}

function entryOf(start: Frame | undefined, storage: object): Frame | undefined {
  let frame = start;
  while (frame !== undefined && frame.storage !== storage) frame = frame.rest;
  return frame;
}

/** Puts one storage back as it was in `outer`, keeping what others have entered since. */
function restore(storage: object, outer: Frame | undefined): void {
  const rest = without(current(), storage);
  const entry = entryOf(outer, storage);
  setFrame(entry === undefined ? rest : new Frame(storage, entry.store, rest));
}

export class AsyncLocalStorage<Store = unknown> {
  readonly #defaultValue: Store | undefined;
  readonly #name: string;

  constructor(options: { defaultValue?: Store; name?: unknown } = {}) {
    checkObject(options, 'options');
    this.#defaultValue = options.defaultValue;
    this.#name = options.name === undefined ? '' : `${options.name}`;
  }

  static bind<Callback extends AnyFunction>(callback: Callback): Callback {
    checkFunction(callback, 'fn');
    const frame = current();
    function bound(this: unknown, ...args: unknown[]): unknown {
      return runInFrame(frame, callback, this, args);
    }
    return Object.defineProperty(bound, 'length', { value: callback.length }) as Callback;
  }

  static snapshot(): (callback: AnyFunction, ...args: unknown[]) => unknown {
    return AsyncLocalStorage.bind((callback: AnyFunction, ...args: unknown[]) => callback(...args));
  }

  get name(): string {
    return this.#name;
  }

  getStore(): Store | undefined {
    const entry = entryOf(current(), this);
    return entry === undefined ? this.#defaultValue : (entry.store as Store);
  }

  enterWith(store: Store): void {
    setFrame(new Frame(this, store, without(current(), this)));
  }

  disable(): void {
    const entry = entryOf(current(), this);
    setFrame(without(current(), this));
    if (entry) entry.storage = undefined; // For the callbacks that are already waiting.
  }

  run<Result>(
    store: Store | undefined,
    callback: (...args: never[]) => Result,
    ...args: unknown[]
  ): Result {
    const outer = current();
    const inner = new Frame(this, store, outer === undefined ? outer : without(outer, this));
    setFrame(inner);
    try {
      return Reflect.apply(callback, null, args);
    } finally {
      if (current() === inner) setFrame(outer);
      else restore(this, outer);
    }
  }

  exit<Result>(callback: (...args: never[]) => Result, ...args: unknown[]): Result {
    return this.run(undefined, callback, ...args);
  }

  withScope(store: Store): Disposable & { dispose(): void } {
    const outer = current();
    let isOpen = true;
    const dispose = () => {
      if (isOpen) restore(this, outer);
      isOpen = false;
    };
    this.enterWith(store);
    return { dispose, [Symbol.dispose]: dispose };
  }
}
