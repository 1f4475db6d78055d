import * as binding from '#binding/performance';
import { defineEventHandler, Event, EventTarget } from '#event_target/index';
import { illegalConstructor, missingArgs, typeError } from '#internal/errors';
import { exposeInterface, type InspectOptions, inspectAs, INSPECT } from '#internal/web_interface';
import { defineLazyExports } from '#internal/lazy';
import { setImmediate } from '#timers/index';
import { now } from './entries';
import { MAKING, PerformanceEntry, selectEntries } from './entry';
import { nodeTiming } from './node_timing';
import { PerformanceObserver, PerformanceObserverEntryList, publish, timeline } from './observer';
import { PerformanceResourceTiming, resourceEntry } from './resource_timing';
import { timerify } from './timerify';
import { clearEntries, keep, measure, PerformanceMark, PerformanceMeasure } from './user_timing';
import { type Utilization, utilization } from './utilization';

function eventLoopUtilization(later?: Utilization, earlier?: Utilization): Utilization {
  const [start, idle] = binding.loopTimes();
  return utilization(start < 0 ? [0, 0] : [idle, now() - start - idle], later, earlier);
}

const resources = { room: 250, overflow: [] as PerformanceEntry[] };

/** Gives listeners the chance to make room. What then does not fit is dropped. */
function drainOverflow(): void {
  const { overflow } = resources;
  for (let before = Number.POSITIVE_INFINITY; overflow.length > 0 && overflow.length < before; ) {
    before = overflow.length;
    if (timeline.resource.length >= resources.room)
      performance.dispatchEvent(new Event('resourcetimingbufferfull'));
    timeline.resource.push(
      ...overflow.splice(0, Math.max(0, resources.room - timeline.resource.length)),
    );
  }
  overflow.length = 0;
}

function markResourceTiming(...args: Parameters<typeof resourceEntry>): PerformanceResourceTiming {
  const entry = resourceEntry(...args);
  if (timeline.resource.length < resources.room && resources.overflow.length === 0)
    return keep(entry);
  publish(entry);
  if (resources.overflow.push(entry) === 1) setImmediate(drainOverflow);
  return entry;
}

const allEntries = (): PerformanceEntry[] => Object.values(timeline).flat();

export class Performance extends EventTarget {
  constructor(key?: symbol) {
    if (key !== MAKING) throw illegalConstructor();
    super();
  }

  get timeOrigin(): number {
    return binding.timeOrigin();
  }
  now(): number {
    return now();
  }

  mark(...args: [name?: unknown, options?: unknown]): PerformanceMark {
    return keep(new PerformanceMark(...args));
  }

  measure(name: unknown, startOrOptions?: unknown, endMark?: unknown): PerformanceMeasure {
    if (arguments.length === 0) throw missingArgs('name');
    return measure(name, startOrOptions, endMark);
  }

  clearMarks(name?: unknown): void {
    clearEntries('mark', name);
  }
  clearMeasures(name?: unknown): void {
    clearEntries('measure', name);
  }
  clearResourceTimings(name?: unknown): void {
    clearEntries('resource', name);
  }

  setResourceTimingBufferSize(size: unknown): void {
    if (arguments.length === 0) throw missingArgs('maxSize');
    if (typeof size === 'bigint' || typeof size === 'symbol') {
      const type = typeof size === 'bigint' ? 'BigInt' : 'Symbol';
      throw typeError(
        'ERR_INVALID_ARG_TYPE',
        `maxSize is a ${type} and cannot be converted to a number.`,
      );
    }
    resources.room = +(size as number) >>> 0;
  }

  getEntries(): PerformanceEntry[] {
    return selectEntries(allEntries(), undefined, undefined);
  }

  getEntriesByName(name: unknown, type?: unknown): PerformanceEntry[] {
    if (arguments.length === 0) throw missingArgs('name');
    return selectEntries(allEntries(), `${name}`, type);
  }

  getEntriesByType(type: unknown): PerformanceEntry[] {
    if (arguments.length === 0) throw missingArgs('type');
    return selectEntries(allEntries(), undefined, `${type}`);
  }

  toJSON(): object {
    return {
      nodeTiming,
      timeOrigin: this.timeOrigin,
      eventLoopUtilization: eventLoopUtilization(),
    };
  }

  override [INSPECT](depth: number, options: InspectOptions): string {
    return inspectAs('Performance', { nodeTiming, timeOrigin: this.timeOrigin }, depth, options);
  }
}
exposeInterface(Performance);
defineEventHandler(Performance.prototype, 'resourcetimingbufferfull');
for (const [key, value] of Object.entries({
  eventLoopUtilization,
  nodeTiming,
  markResourceTiming,
  timerify,
})) {
  Object.defineProperty(Performance.prototype, key, { value, writable: true, configurable: true });
}

export const performance = new Performance(MAKING);

// V8's own numbers, as the `detail` of a 'gc' entry gives them.
const constants = Object.freeze({
  NODE_PERFORMANCE_GC_MAJOR: 4,
  NODE_PERFORMANCE_GC_MINOR: 1,
  NODE_PERFORMANCE_GC_MINOR_MARK_SWEEP: 2,
  NODE_PERFORMANCE_GC_INCREMENTAL: 8,
  NODE_PERFORMANCE_GC_WEAKCB: 16,
  NODE_PERFORMANCE_GC_FLAGS_NO: 0,
  NODE_PERFORMANCE_GC_FLAGS_CONSTRUCT_RETAINED: 2,
  NODE_PERFORMANCE_GC_FLAGS_FORCED: 4,
  NODE_PERFORMANCE_GC_FLAGS_SYNCHRONOUS_PHANTOM_PROCESSING: 8,
  NODE_PERFORMANCE_GC_FLAGS_ALL_AVAILABLE_GARBAGE: 16,
  NODE_PERFORMANCE_GC_FLAGS_ALL_EXTERNAL_MEMORY: 32,
  NODE_PERFORMANCE_GC_FLAGS_SCHEDULE_IDLE: 64,
});

export {
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
  PerformanceObserverEntryList,
  PerformanceResourceTiming,
};

const perfHooks = {
  Performance,
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
  PerformanceObserverEntryList,
  PerformanceResourceTiming,
  eventLoopUtilization,
  timerify,
  performance,
  constants,
};
defineLazyExports(perfHooks, { '#perf_hooks/histogram': 'createHistogram monitorEventLoopDelay' });
export default perfHooks;
