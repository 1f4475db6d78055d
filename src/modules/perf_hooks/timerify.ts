import { checkFunction, checkObject } from '#internal/arguments';
import { invalidArgType } from '#internal/errors';
import { now } from './entries';
import { MAKING, PerformanceNodeEntry } from './entry';
import type { RecordableHistogram } from './histogram';
import { publish } from './observer';

export function timerify(original: unknown, options: unknown = {}): AnyFunction {
  checkFunction(original, 'fn');
  checkObject(options, 'options');
  const { histogram } = options as { histogram?: RecordableHistogram };
  if (
    histogram !== undefined &&
    !(histogram instanceof require('#perf_hooks/histogram').RecordableHistogram)
  ) {
    throw invalidArgType('options.histogram', 'RecordableHistogram', histogram);
  }

  const timerified = function (this: unknown, ...args: unknown[]): unknown {
    const startTime = now();
    const report = () => {
      const duration = now() - startTime;
      histogram?.record(Math.max(1, Math.ceil(duration * 1e6)));
      const fields = { name: original.name, entryType: 'function', startTime, duration };
      publish(Object.assign(new PerformanceNodeEntry(MAKING, fields, args), args));
    };
    const result = new.target ? Reflect.construct(original, args) : original.apply(this, args);
    if (!new.target && typeof result?.finally === 'function') return result.finally(report);
    report();
    return result;
  };
  return Object.defineProperties(timerified, {
    length: { value: original.length, enumerable: true, configurable: false },
    name: { value: `timerified ${original.name}`, enumerable: true, configurable: false },
  });
}
