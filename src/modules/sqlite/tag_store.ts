// Template tags that bind their values as parameters, and keep the statements used most lately.
import type { StatementHandle } from '#binding/sqlite';
import { typeError } from '#internal/errors';
import type { StatementSync } from './statement';

export type Prepare = (sql: string) => [StatementSync, StatementHandle];

export class SQLTagStore {
  readonly #prepared = new Map<string, ReturnType<Prepare>>();
  readonly #prepare: Prepare;
  readonly db: object;
  readonly capacity: number;

  constructor(db: object, capacity: number, prepare: Prepare) {
    this.#prepare = prepare;
    this.db = db;
    this.capacity = capacity;
  }

  #statementFor(pieces: unknown): StatementSync {
    if (!Array.isArray(pieces))
      throw typeError(
        'ERR_INVALID_ARG_TYPE',
        'First argument must be an array of strings (template literal).',
      );
    const sql = pieces.join('?');
    const kept = this.#prepared.get(sql);
    const entry = kept?.[1].isOpen() ? kept : this.#prepare(sql);
    this.#prepared.delete(sql);
    this.#prepared.set(sql, entry);
    if (this.#prepared.size > this.capacity)
      this.#prepared.delete(this.#prepared.keys().next().value as string);
    return entry[0];
  }

  get size(): number {
    return this.#prepared.size;
  }

  get(pieces: unknown, ...values: unknown[]): unknown {
    return this.#statementFor(pieces).get(...values);
  }

  all(pieces: unknown, ...values: unknown[]): unknown {
    return this.#statementFor(pieces).all(...values);
  }

  iterate(pieces: unknown, ...values: unknown[]): unknown {
    return this.#statementFor(pieces).iterate(...values);
  }

  run(pieces: unknown, ...values: unknown[]): unknown {
    return this.#statementFor(pieces).run(...values);
  }

  clear(): void {
    this.#prepared.clear();
  }
}
