import * as binding from '#binding/histogram';
import { checkInteger, checkNumber, checkObject } from '#internal/arguments';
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
    checkNumber(rank, 'percentile');
    if (!(rank > 0 && rank <= 100)) throw outOfRange('percentile', '> 0 && <= 100', rank);
    return native.percentile(rank);
  }

  percentileBigInt(rank: unknown): bigint {
    return BigInt(this.percentile(rank));
  }

  reset(): void {
    nativeOf(this).reset();
  }

  toJSON(): object {
    const { count, min, max, mean, exceeds, stddev } = this;
    return {
      count,
      min,
      max,
      mean,
      exceeds,
      stddev,
      percentiles: Object.fromEntries(this.percentiles),
    };
  }

  [INSPECT](depth: number, options: InspectOptions): string {
    if (depth < 0) return `[${this.constructor.name}]`;
    const { min, max, mean, exceeds, stddev, count, percentiles } = this;
    return inspectAs(
      'Histogram',
      { min, max, mean, exceeds, stddev, count, percentiles },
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
    if (typeof value !== 'bigint') checkInteger(value, 'val', 1);
    else if (value < 1n) throw outOfRange('val', '>= 1', value);
    nativeOf(this).record(Number(value));
  }

  recordDelta(): void {
    nativeOf(this).recordInterval();
  }

  add(other: unknown): void {
    if (!(other instanceof RecordableHistogram))
      throw invalidArgType('other', 'RecordableHistogram', other);
    nativeOf(this).add(nativeOf(other));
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
