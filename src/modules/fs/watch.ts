// watch, on inotify (io/file_watch.h).
import * as binding from '#binding/fs_watch';
import { addAbortListener } from '#events/abort_listener';
import { EventEmitter } from '#events/emitter';
import {
  checkAbortSignal,
  checkBoolean,
  checkInteger,
  checkObject,
  checkOneOf,
} from '#internal/arguments';
import { abortedBy, invalidArgType, invalidArgValue, plainError } from '#internal/errors';
import type { NativeError } from '#internal/system_errors';
import { nextTick } from '#internal/ticks';
import { basename, matchesGlob } from '#path/index';
import { encodeName, type Name, type Options, toOptions, toPath } from './arguments';

function toIgnoreTest(rule: unknown, name: string): (path: string) => unknown {
  if (typeof rule === 'function') return rule as AnyFunction;
  if (rule instanceof RegExp) return (path) => path.search(rule) >= 0;
  if (typeof rule !== 'string') throw invalidArgType(name, ['string', 'RegExp', 'Function'], rule);
  if (rule === '') throw invalidArgValue(name, rule, 'must be a non-empty string');
  return (path) => matchesGlob(rule.includes('/') ? path : basename(path), rule);
}

function toIgnoreTests(ignore: unknown) {
  if (Array.isArray(ignore))
    return ignore.map((rule, index) => toIgnoreTest(rule, `options.ignore[${index}]`));
  return ignore == null ? [] : [toIgnoreTest(ignore, 'options.ignore')];
}

/** Whether `path`, or a folder that holds it, is ignored. */
function isIgnored(path: string, tests: Array<(path: string) => unknown>): boolean {
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
    if (tests.some((test) => test(path.slice(0, end)))) return true;
  }
  return false;
}

class FSWatcher extends EventEmitter {
  #handle: binding.WatchHandle | undefined;

  constructor(path: unknown, options: Options) {
    super();
    const place = toPath(path);
    const { persistent = true, recursive, encoding, signal, throwIfNoEntry = true } = options;
    if (recursive != null) checkBoolean(recursive, 'options.recursive');
    if (recursive) checkBoolean(persistent, 'options.persistent');
    const tests = toIgnoreTests(options.ignore);
    const onChange = (renamed: boolean, name: Name) => {
      if (!isIgnored(name.toString(), tests))
        this.emit('change', renamed ? 'rename' : 'change', encodeName(name, encoding));
    };
    try {
      this.#handle = binding.start(place, recursive === true, onChange, (error) =>
        this.emit('error', error),
      );
    } catch (error) {
      if (throwIfNoEntry || (error as NativeError).code !== 'ENOENT') throw error;
    }
    if (!persistent) this.unref();
    if (signal?.aborted) {
      nextTick(() => this.close());
    } else if (signal) {
      const listening = addAbortListener(signal, () => this.close());
      this.once('close', () => listening[Symbol.dispose]());
    }
  }

  close(): void {
    if (this.#handle === undefined) return;
    this.#handle.close();
    this.#handle = undefined;
    nextTick(() => this.emit('close'));
  }

  ref(): this {
    this.#handle?.holdLoop(true);
    return this;
  }

  unref(): this {
    this.#handle?.holdLoop(false);
    return this;
  }
}

export function watch(path: unknown, options: unknown, listener: unknown): FSWatcher {
  const watcher = new FSWatcher(path, toOptions(options));
  const onChange = typeof options === 'function' ? options : listener;
  return onChange ? watcher.addListener('change', onChange as AnyFunction) : watcher;
}

export async function* watchEvents(path: unknown, options: unknown = {}) {
  toPath(path);
  checkObject(options, 'options');
  const {
    persistent = true,
    recursive = false,
    maxQueue = 2048,
    overflow = 'ignore',
    signal,
  } = options as Options;
  checkBoolean(persistent, 'options.persistent');
  checkBoolean(recursive, 'options.recursive');
  checkInteger(maxQueue, 'options.maxQueue');
  checkOneOf(overflow, 'options.overflow', ['ignore', 'error']);
  checkAbortSignal(signal, 'options.signal');
  toOptions(options);
  if (signal?.aborted) throw abortedBy(signal);

  const queue: object[] = [];
  let wake = () => {};
  const enqueue = (item: object) => {
    queue.push(item);
    wake();
  };
  const watcher = new FSWatcher(path, options as Options);
  watcher.on('error', enqueue).on('close', () => wake());
  watcher.on('change', (eventType: string, filename: Name) => {
    if (queue.length < maxQueue) return enqueue({ __proto__: null, eventType, filename });
    if (overflow === 'ignore') return process.emitWarning('fs.watch maxQueue exceeded');
    queue.length = 0;
    enqueue(
      plainError('ERR_FS_WATCH_QUEUE_OVERFLOW', `fs.watch() queued more than ${maxQueue} events`),
    );
  });
  try {
    while (!signal?.aborted) {
      const item = queue.shift();
      if (item instanceof Error) throw item;
      if (item) yield item;
      else
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
    }
    throw abortedBy(signal);
  } finally {
    watcher.close();
  }
}
