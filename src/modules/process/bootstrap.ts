// Runs once, at build time: what it imports and does is the start-up snapshot. Nothing here may
// depend on the process, the clock or the environment, or keep native state.
import '#buffer/index';
import '#internal/intrinsics';
import '#internal/system_errors';
import '#monitor/large_json';
import { ErrorPrepareStackTrace } from '#internal/stack_trace';
import { queueMicrotask } from '#internal/ticks';
import timers from '#timers/index';
import { URLSearchParams } from '#url/search_params';
import { URL } from '#url/url';
import { defineLazyGlobals } from './globals';
import './main';
import { process } from './object';

const hidden = (value: unknown) => ({ value, writable: true, configurable: true });

const { setTimeout, clearTimeout, setInterval, clearInterval, setImmediate, clearImmediate } =
  timers;
Object.assign(globalThis, {
  global: globalThis,
  setTimeout,
  clearTimeout,
  setInterval,
  clearInterval,
  setImmediate,
  clearImmediate,
  queueMicrotask,
});
Object.defineProperties(globalThis, {
  process: hidden(process),
  URL: hidden(URL),
  URLSearchParams: hidden(URLSearchParams),
  [Symbol.toStringTag]: { value: 'global', configurable: true },
});
Object.defineProperty(Error, 'prepareStackTrace', hidden(ErrorPrepareStackTrace));
defineLazyGlobals();

// With so many properties `process` would be a hash table, but V8 keeps a prototype fast once it
// has been enumerated. A call of `process.nextTick` then needs no look-up.
for (const _ in Object.create(process));
