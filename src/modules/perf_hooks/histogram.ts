import * as binding from '#binding/histogram';
import { checkArray, checkInteger, checkNumber, checkObject } from '#internal/arguments';
import { type HostDescription, kClone } from '#internal/cloning';
import {
  illegalConstructor,
  invalidArgType,
  invalidArgValue,
  invalidThis,
  outOfRange,
} from '#internal/errors';
import { type InspectOptions, inspectAs, INSPECT } from '#internal/web_interface';

const kNative = Symbol('native');
const MAKING = Symbol('making');

function nativeOf(histogram: Histogram): binding.NativeHistogram {
  if (histogram?.[kNative] === undefined) throw invalidThis('Histogram');
  return histogram[kNative];
}

function checkedRank(rank: unknown, name: string): number {
  checkNumber(rank, name);
  if (!(rank > 0 && rank <= 100)) throw outOfRange(name, '> 0 && <= 100', rank);
  return rank;
}

function checkedValue(value: unknown, name: string): number {
  if (typeof value !== 'bigint') checkInteger(value, name, 1);
  else if (value < 1n) throw outOfRange(name, '>= 1', value);
  return Number(value);
}

function recordableOf(other: unknown): binding.NativeHistogram {
  if (other instanceof RecordableHistogram) return nativeOf(other);
  throw invalidArgType('other', 'RecordableHistogram', other);
}

export class Histogram {
  declare [kNative]: binding.NativeHistogram;

  constructor(key: symbol, native: binding.NativeHistogram) {
    if (key !== MAKING) throw illegalConstructor();
    Object.defineProperty(this, kNative, { value: native });
  }

  get count(): number {
    return nativeOf(this).count();
  }
  get countBigInt(): bigint {
    return BigInt(this.count);
  }
  get exceeds(): number {
    return nativeOf(this).exceeds();
  }
  get exceedsBigInt(): bigint {
    return BigInt(this.exceeds);
  }
  get min(): number {
    return Number(this.minBigInt);
  }
  get minBigInt(): bigint {
    return nativeOf(this).min();
  }
  get max(): number {
    return Number(this.maxBigInt);
  }
  get maxBigInt(): bigint {
    return nativeOf(this).max();
  }
  get mean(): number {
    return nativeOf(this).mean();
  }
  get stddev(): number {
    return nativeOf(this).stddev();
  }
  get skewness(): number {
    return this.count < 3 || this.stddev === 0 ? 0 : nativeOf(this).moment(3);
  }
  /** Beyond that of a normal distribution. */
  get kurtosis(): number {
    return this.count < 4 || this.stddev === 0 ? 0 : nativeOf(this).moment(4) - 3;
  }
  get percentiles(): Map<number, number> {
    return new Map(nativeOf(this).percentiles());
  }
  get percentilesBigInt(): Map<number, bigint> {
    return new Map(
      nativeOf(this)
        .percentiles()
        .map(([rank, value]) => [rank, BigInt(value)]),
    );
  }

  percentile(rank: unknown): number {
    const native = nativeOf(this);
    return native.percentile(checkedRank(rank, 'percentile'));
  }

  percentilesAt(given: unknown): Map<number, number> {
    const native = nativeOf(this);
    checkArray(given, 'percentiles');
    const ranks = given.map((rank, index) => checkedRank(rank, `percentiles[${index}]`));
    return new Map(ranks.sort((a, b) => a - b).map((rank) => [rank, native.percentile(rank)]));
  }

  countAt(value: unknown): number {
    checkNumber(value, 'value');
    return nativeOf(this).countBetween(value, value);
  }

  cdf(value: unknown): number {
    checkNumber(value, 'value');
    return nativeOf(this).countBetween(0, value) / this.count || 0;
  }

  ccdf(value: unknown): number {
    return 1 - this.cdf(value);
  }

  percentileBigInt(rank: unknown): bigint {
    return BigInt(this.percentile(rank));
  }

  reset(): void {
    nativeOf(this).reset();
  }

  toJSON(): object {
    const { count, min, max, mean, exceeds, stddev, skewness, kurtosis } = this;
    return {
      count,
      min,
      max,
      mean,
      exceeds,
      stddev,
      skewness,
      kurtosis,
      percentiles: Object.fromEntries(this.percentiles),
    };
  }

  [INSPECT](depth: number, options: InspectOptions): string {
    if (depth < 0) return `[${this.constructor.name}]`;
    const { min, max, mean, exceeds, stddev, skewness, kurtosis, count, percentiles } = this;
    return inspectAs(
      'Histogram',
      { min, max, mean, exceeds, stddev, skewness, kurtosis, count, percentiles },
      depth,
      options,
    );
  }

  [kClone](): HostDescription {
    const data = [this instanceof RecordableHistogram, nativeOf(this).issueTicket()];
    return { unit: '#perf_hooks/histogram', reviver: 'reviveHistogram', data };
  }
}

export class RecordableHistogram extends Histogram {
  record(value: unknown): void {
    nativeOf(this).record(checkedValue(value, 'val'));
  }

  /** Also records the samples that a pause of that length kept from being taken. */
  recordCorrected(value: unknown, expectedInterval: unknown): void {
    const [native, longest] = [nativeOf(this), checkedValue(value, 'val')];
    if (typeof value !== typeof expectedInterval)
      throw invalidArgType('expectedInterval', typeof value, expectedInterval);
    const interval = checkedValue(expectedInterval, 'expectedInterval');
    native.record(longest);
    for (let missed = longest - interval; missed >= interval; missed -= interval)
      native.record(missed);
  }

  recordDelta(): void {
    nativeOf(this).recordInterval();
  }

  add(other: unknown): void {
    nativeOf(this).add(recordableOf(other));
  }

  subtract(other: unknown): void {
    nativeOf(this).subtract(recordableOf(other));
  }
}

class ELDHistogram extends Histogram {
  readonly #resolution: number;

  constructor(key: symbol, resolution: number) {
    super(key, binding.createHistogram(1000, 2 ** 63, 3));
    this.#resolution = resolution;
  }

  enable(): boolean {
    return nativeOf(this).sampleDelay(this.#resolution);
  }

  disable(): boolean {
    return nativeOf(this).sampleDelay(0);
  }

  [Symbol.dispose](): void {
    this.disable();
  }
}

export function reviveHistogram([isRecordable, ticket]: [boolean, SharedArrayBuffer]): Histogram {
  return new (isRecordable ? RecordableHistogram : Histogram)(MAKING, binding.redeemTicket(ticket));
}

export function createHistogram(options: unknown = {}): RecordableHistogram {
  checkObject(options, 'options');
  const {
    lowest = 1,
    highest = Number.MAX_SAFE_INTEGER,
    figures = 3,
  } = options as Record<string, unknown>;
  if (typeof lowest !== 'bigint') checkInteger(lowest, 'options.lowest', 1);
  if (typeof highest !== 'bigint') checkInteger(highest, 'options.highest', 2 * Number(lowest));
  else if (highest < 2n * BigInt(lowest))
    throw invalidArgValue('options.highest', highest, 'is invalid', RangeError);
  checkInteger(figures, 'options.figures', 1, 5);
  return new RecordableHistogram(
    MAKING,
    binding.createHistogram(Number(lowest), Number(highest), figures),
  );
}

export function monitorEventLoopDelay(options: unknown = {}): ELDHistogram {
  checkObject(options, 'options');
  const { resolution = 10 } = options as Record<string, unknown>;
  checkInteger(resolution, 'options.resolution', 1);
  return new ELDHistogram(MAKING, resolution);
}
