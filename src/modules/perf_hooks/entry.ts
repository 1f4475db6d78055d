import { illegalConstructor } from '#internal/errors';
import { defineInterface, type InspectOptions, inspectAs, kInspect } from '#event_target/interface';

/** Lets built-ins make what a script may not. */
export const MAKING: unique symbol = Symbol('making');

export interface EntryFields {
  name: string;
  entryType: string;
  startTime: number;
  duration: number;
}

export class PerformanceEntry {
  readonly #fields: EntryFields;

  constructor(key: symbol, fields: EntryFields) {
    if (key !== MAKING) throw illegalConstructor();
    this.#fields = fields;
  }

  get name(): string {
    return this.#fields.name;
  }
  get entryType(): string {
    return this.#fields.entryType;
  }
  get startTime(): number {
    return this.#fields.startTime;
  }
  get duration(): number {
    return this.#fields.duration;
  }

  toJSON(): object {
    return { ...this.#fields, ...('detail' in this ? { detail: this.detail } : {}) };
  }

  [kInspect](depth: number, options: InspectOptions): string {
    return inspectAs(this, this.toJSON(), depth, options);
  }
}
defineInterface(PerformanceEntry);

export class PerformanceNodeEntry extends PerformanceEntry {
  readonly #detail: unknown;

  constructor(key: symbol, fields: EntryFields, detail: unknown) {
    super(key, fields);
    this.#detail = detail;
  }

  get detail(): unknown {
    return this.#detail;
  }
}

export const byStartTime = (a: PerformanceEntry, b: PerformanceEntry): number =>
  a.startTime - b.startTime;

/** In order of their start. An undefined name or type matches any. */
export function selectEntries(
  entries: PerformanceEntry[],
  name: unknown,
  type: unknown,
): PerformanceEntry[] {
  const matches = (entry: PerformanceEntry) =>
    (name === undefined || entry.name === `${name}`) &&
    (type === undefined || entry.entryType === `${type}`);
  return entries.filter(matches).sort(byStartTime);
}
