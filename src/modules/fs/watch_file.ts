// watchFile, which polls.
import { EventEmitter } from '#events/emitter';
import { checkFunction, checkUint32 } from '#internal/arguments';
import type { NativeError } from '#internal/system_errors';
import { nextTick } from '#internal/ticks';
import { resolve } from '#path/index';
import { clearInterval, setInterval, type Timeout } from '#timers/index';
import { type Options, pathText, toPath } from './arguments';
import { run } from './call';
import { stat } from './operations';
import { emptyStats, type Stats } from './stats';

const TELLING = [
  'ctimeMs',
  'mtimeMs',
  'birthtimeMs',
  'size',
  'mode',
  'uid',
  'gid',
  'ino',
  'dev',
] as const;

class StatWatcher extends EventEmitter {
  #timer: Timeout | undefined;
  #isPolling = false;
  /** The last status that could be read. */
  #seen: Stats | undefined;
  #failure: string | undefined;
  #holders = 1;

  constructor(path: string, { interval = 5007, persistent = true, bigint }: Options) {
    super();
    checkUint32(interval, 'interval');
    const poll = () => {
      if (this.#isPolling) return;
      this.#isPolling = true;
      run(stat(path, { bigint }), (error, now) => {
        this.#isPolling = false;
        if (this.#timer) this.#compare((error as NativeError | null)?.code, now, bigint);
      });
    };
    this.#timer = setInterval(poll, Math.min(interval, 2 ** 31 - 1));
    if (!persistent) this.unref();
    poll();
  }

  #compare(failure: string | undefined, now: Stats | undefined, bigint: unknown): void {
    const before = this.#seen;
    const hasChanged =
      failure !== this.#failure ||
      (now && before && TELLING.some((field) => now[field] !== before[field]));
    this.#failure = failure;
    // A copy, since a listener may alter what it is given.
    if (now) this.#seen = Object.assign(Object.create(Object.getPrototypeOf(now)), now);
    if (hasChanged) this.emit('change', now ?? emptyStats(bigint), before ?? emptyStats(bigint));
  }

  stop(): void {
    if (this.#timer === undefined) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
    nextTick(() => this.emit('stop'));
  }

  /** Each listener counts as one holder. */
  ref(): this {
    this.#holders = Math.min(this.#holders + 1, Math.max(this.listenerCount('change'), 1));
    this.#timer?.ref();
    return this;
  }

  unref(): this {
    this.#holders = Math.max(this.#holders - 1, 0);
    if (this.#holders === 0) this.#timer?.unref();
    return this;
  }
}

const watchers = new Map<string, StatWatcher>();

export function watchFile(path: unknown, options: unknown, listener: unknown): StatWatcher {
  const place = resolve(pathText(toPath(path)));
  const hasOptions = typeof options === 'object' && options !== null;
  const onChange = hasOptions ? listener : options;
  checkFunction(onChange, 'listener');
  const shared = watchers.get(place);
  if (shared) return shared.addListener('change', onChange).ref();
  const watcher = new StatWatcher(place, hasOptions ? (options as Options) : {});
  watchers.set(place, watcher);
  return watcher.addListener('change', onChange);
}

export function unwatchFile(path: unknown, listener: unknown): void {
  const place = resolve(pathText(toPath(path)));
  const watcher = watchers.get(place);
  if (watcher === undefined) return;
  const before = watcher.listenerCount('change');
  if (typeof listener === 'function') watcher.removeListener('change', listener as AnyFunction);
  else watcher.removeAllListeners('change');
  const left = watcher.listenerCount('change');
  if (left > 0) return void (left < before && watcher.unref());
  watcher.stop();
  watchers.delete(place);
}
