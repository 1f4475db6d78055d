import { checkNumber } from '#internal/arguments';
import { invalidArgType } from '#internal/errors';
import { defineLazy } from '#internal/lazy';
import { addAbortListener } from './abort_listener';
import { on, once } from './awaiting';
import {
  captureRejectionSymbol,
  EventEmitter,
  type EventName,
  errorMonitor,
  maxListenersOf,
} from './emitter';

type Emitter = Partial<EventEmitter> | null | undefined;

function registryOf(target: unknown, name: string) {
  const registry = require('#event_target/index').registryOf(target);
  if (!registry) throw invalidArgType(name, ['EventEmitter', 'EventTarget'], target);
  return registry;
}

export function getEventListeners(emitter: Emitter, name: EventName): unknown[] {
  if (typeof emitter?.listeners === 'function') return emitter.listeners(name);
  return registryOf(emitter, 'emitter').callbacks(name);
}

export function listenerCount(emitter: Emitter, name: EventName): number {
  if (typeof emitter?.listenerCount === 'function') return emitter.listenerCount(name);
  return registryOf(emitter, 'emitter').count(name);
}

export function getMaxListeners(emitter: Emitter): number {
  if (typeof emitter?.getMaxListeners === 'function' && !('dispatchEvent' in emitter)) {
    return maxListenersOf(emitter as EventEmitter);
  }
  return registryOf(emitter, 'emitter').limit;
}

export function setMaxListeners(
  count = EventEmitter.defaultMaxListeners,
  ...targets: unknown[]
): void {
  checkNumber(count, 'setMaxListeners', 0);
  if (targets.length === 0) EventEmitter.defaultMaxListeners = count;
  for (const target of targets as Emitter[]) {
    if (typeof target?.setMaxListeners === 'function') target.setMaxListeners(count);
    else registryOf(target, 'eventTargets').setLimit(count);
  }
}

Object.assign(EventEmitter, {
  addAbortListener,
  once,
  on,
  getEventListeners,
  getMaxListeners,
  listenerCount,
  EventEmitter,
  usingDomains: false,
  captureRejectionSymbol,
  errorMonitor,
  setMaxListeners,
});
defineLazy(
  EventEmitter,
  'EventEmitterAsyncResource',
  () => require('#events/async_resource').EventEmitterAsyncResource,
);

export { addAbortListener, EventEmitter, on, once };
export default EventEmitter;
