import { illegalConstructor, invalidThis } from '#internal/errors';
import { exposeInterface, type InspectOptions, inspectAs, INSPECT } from '#internal/web_interface';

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

  static #fieldsOf(entry: PerformanceEntry): EntryFields {
    if (!(#fields in Object(entry))) throw invalidThis('PerformanceEntry');
    return entry.#fields;
  }

  get name(): string {
    return PerformanceEntry.#fieldsOf(this).name;
  }
  get entryType(): string {
    return PerformanceEntry.#fieldsOf(this).entryType;
  }
  get startTime(): number {
    return PerformanceEntry.#fieldsOf(this).startTime;
  }
  get duration(): number {
    return PerformanceEntry.#fieldsOf(this).duration;
  }

  toJSON(): object {
    return {
      ...PerformanceEntry.#fieldsOf(this),
      ...('detail' in this ? { detail: this.detail } : {}),
    };
  }

  [INSPECT](depth: number, options: InspectOptions): string {
    if (depth < 0) return `[${this.constructor.name}]`;
    return inspectAs(this.constructor.name, this.toJSON(), depth, options);
  }
}
exposeInterface(PerformanceEntry);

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
