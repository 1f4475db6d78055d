// Marks and measures.
import { checkNumber, checkObject, checkString } from '#internal/arguments';
import { invalidArgValue, missingArgs, typeError } from '#internal/errors';
import { exposeInterface } from '#internal/web_interface';
import { now } from './entries';
import { MAKING, PerformanceEntry, PerformanceNodeEntry } from './entry';
import { nodeTiming } from './node_timing';
import { publish, timeline } from './observer';

type Options = Record<string, unknown>;

const MILESTONES = [
  'nodeStart',
  'v8Start',
  'environment',
  'loopStart',
  'loopExit',
  'bootstrapComplete',
];

const markTimes = new Map<string, number>();
const copyOf = (detail: unknown): unknown =>
  detail == null ? null : require('#worker_threads/transfer').structuredClone(detail);

function timestamp(time: number): number {
  if (time < 0)
    throw typeError('ERR_PERFORMANCE_INVALID_TIMESTAMP', `${time} is not a valid timestamp`);
  return time;
}

function markName(given: unknown): string {
  const name = `${given}`;
  if (MILESTONES.includes(name)) throw invalidArgValue('name', name);
  return name;
}

export class PerformanceMark extends PerformanceEntry {
  readonly #detail: unknown;

  constructor(...args: [name?: unknown, options?: unknown]) {
    if (args.length === 0) throw missingArgs('name');
    const name = markName(args[0]);
    const options = args[1] ?? {};
    checkObject(options, 'options');
    const startTime = (options as Options).startTime ?? now();
    checkNumber(startTime, 'startTime');
    super(MAKING, { name, entryType: 'mark', startTime: timestamp(startTime), duration: 0 });
    this.#detail = copyOf((options as Options).detail);
    markTimes.set(name, startTime);
  }

  get detail(): unknown {
    return this.#detail;
  }
}
exposeInterface(PerformanceMark);

export class PerformanceMeasure extends PerformanceNodeEntry {}
exposeInterface(PerformanceMeasure);

export function keep<Entry extends PerformanceEntry>(entry: Entry): Entry {
  publish(entry);
  timeline[entry.entryType].push(entry);
  return entry;
}

function timeOf(mark: unknown): number | undefined {
  if (mark === undefined) return undefined;
  if (typeof mark === 'number') return timestamp(mark);
  const name = `${mark}`;
  const time = MILESTONES.includes(name) ? Reflect.get(nodeTiming, name) : markTimes.get(name);
  if (time !== undefined) return time;
  const { DOMException } = require('#event_target/dom_exception');
  throw new DOMException(`The "${name}" performance mark has not been set`, 'SyntaxError');
}

export function measure(
  name: unknown,
  startOrOptions: unknown,
  endMark: unknown,
): PerformanceMeasure {
  checkString(name, 'name');
  const isOptions = typeof startOrOptions === 'object' && startOrOptions !== null;
  const options: Options = isOptions
    ? (startOrOptions as Options)
    : { start: typeof startOrOptions === 'string' ? startOrOptions : undefined };
  const refuse = (reason: string) => typeError('ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS', reason);
  if (
    isOptions &&
    (options.start !== undefined || options.end !== undefined) &&
    endMark !== undefined
  ) {
    throw refuse('endMark must not be specified');
  }
  if (options.start !== undefined && options.end !== undefined && options.duration !== undefined) {
    throw refuse('Must not have options.start, options.end, and options.duration specified');
  }
  const [start, length] = [timeOf(options.start), timeOf(options.duration)];
  const end =
    timeOf(endMark ?? options.end) ??
    (start !== undefined && length !== undefined ? start + length : now());
  const startTime = start ?? (length !== undefined && options.end !== undefined ? end - length : 0);
  const fields = { name, entryType: 'measure', startTime, duration: end - startTime };
  return keep(new PerformanceMeasure(MAKING, fields, copyOf(options.detail)));
}

export function clearEntries(type: string, given?: unknown): void {
  const name = given === undefined ? undefined : type === 'mark' ? markName(given) : `${given}`;
  timeline[type] = timeline[type].filter((entry) => name !== undefined && entry.name !== name);
  if (type !== 'mark') return;
  if (name === undefined) markTimes.clear();
  else markTimes.delete(name);
}
