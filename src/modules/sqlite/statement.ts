import * as binding from '#binding/sqlite';
import { illegalConstructor, invalidArgValue } from '#internal/errors';
import { expect, type Options } from './arguments';

const BITS = {
  readBigInts: binding.BIG_INTS,
  returnArrays: binding.ARRAYS,
  allowBareNamedParameters: binding.BARE_NAMES,
  allowUnknownNamedParameters: binding.UNKNOWN_NAMES,
};

const withBit = (manner: number, bit: number, isSet: boolean): number =>
  isSet ? manner | bit : manner & ~bit;

/** How parameters and rows are treated: as the options say, and otherwise as `usual`. */
export function mannerFrom(option: Options, usual: number): number {
  let manner = usual;
  for (const [name, bit] of Object.entries(BITS))
    manner = withBit(manner, bit, option('a boolean', name) ?? (usual & bit) !== 0);
  return manner;
}

// By SQLite's numbers for them.
const COUNTERS = new Map(
  Object.entries({
    fullscanStep: 1,
    sort: 2,
    autoindex: 3,
    vmStep: 4,
    reprepare: 5,
    run: 6,
    filterMiss: 7,
    filterHit: 8,
    memused: 99,
  }),
);

export const CONSTRUCT: unique symbol = Symbol('construct');

class StatementSyncIterator extends Iterator<unknown> {
  #step: ((stops: boolean) => unknown) | undefined;

  constructor(step: (stops: boolean) => unknown) {
    super();
    this.#step = step;
  }

  #advance(stops: boolean): IteratorResult<unknown> {
    const value = this.#step?.(stops) ?? null;
    if (value === null) this.#step = undefined;
    return { __proto__: null, done: value === null, value } as never;
  }

  next(): IteratorResult<unknown> {
    return this.#advance(false);
  }

  override return(): IteratorResult<unknown> {
    return this.#advance(true);
  }
}

export class StatementSync {
  readonly #handle: binding.StatementHandle;
  // biome-ignore lint/correctness/noUnusedPrivateClassMembers: it keeps the database from being collected.
  readonly #database: object;
  #manner: number;

  constructor(key: unknown, handle: binding.StatementHandle, database: object, manner: number) {
    if (key !== CONSTRUCT) throw illegalConstructor();
    this.#handle = handle;
    this.#database = database;
    this.#manner = manner;
  }

  get sourceSQL(): string {
    return this.#handle.sql(false);
  }

  get expandedSQL(): string {
    return this.#handle.sql(true);
  }

  all(...values: unknown[]): unknown {
    return this.#handle.all(this.#manner, values);
  }

  get(...values: unknown[]): unknown {
    return this.#handle.first(this.#manner, values);
  }

  run(...values: unknown[]): object {
    const [changes, lastInsertRowid] = this.#handle.run(this.#manner, values);
    return { changes, lastInsertRowid };
  }

  iterate(...values: unknown[]): Iterator<unknown> {
    const run = this.#handle.begin(this.#manner, values);
    return new StatementSyncIterator((stops) => this.#handle.next(this.#manner, run, stops));
  }

  columns(): object[] {
    const facts = this.#handle.columns();
    return Array.from({ length: facts.length / 5 }, (_, index) => {
      const [column, database, name, table, type] = facts.slice(5 * index);
      return { __proto__: null, column, database, name, table, type };
    });
  }

  stat(counter: unknown): number {
    const which = COUNTERS.get(expect('a string', counter, 'counter'));
    if (which === undefined) throw invalidArgValue('counter', counter);
    return this.#handle.counter(which, false);
  }

  resetStats(): void {
    for (const which of COUNTERS.values()) this.#handle.counter(which, true);
  }

  #set(bit: number, isSet: unknown, name: string): void {
    this.#handle.sql(false); // Throws if it has been finalised.
    this.#manner = withBit(this.#manner, bit, expect('a boolean', isSet, name));
  }

  setAllowBareNamedParameters(enabled: unknown): void {
    this.#set(binding.BARE_NAMES, enabled, 'allowBareNamedParameters');
  }

  setAllowUnknownNamedParameters(enabled: unknown): void {
    this.#set(binding.UNKNOWN_NAMES, enabled, 'enabled');
  }

  setReadBigInts(enabled: unknown): void {
    this.#set(binding.BIG_INTS, enabled, 'readBigInts');
  }

  setReturnArrays(enabled: unknown): void {
    this.#set(binding.ARRAYS, enabled, 'returnArrays');
  }

  close(): void {
    this.#handle.close();
  }

  [Symbol.dispose](): void {
    if (this.#handle.isOpen()) this.close();
  }
}
