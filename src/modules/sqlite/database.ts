import * as binding from '#binding/sqlite';
import { SQLITE_DENY, SQLITE_IGNORE, SQLITE_OK } from '#binding/sqlite_constants';
import { illegalConstructor, plainError, rangeError, typeError } from '#internal/errors';
import { databasePath, expect, type Options, optionsIn, wrongType } from './arguments';
import { close, closeQuietly, closeWith } from './lifetimes';
import { CONSTRUCT, mannerFrom, StatementSync } from './statement';
import { SQLTagStore } from './tag_store';

// In the order of SQLite's numbers for them.
const LIMITS = `length sqlLength column exprDepth compoundSelect vdbeOp functionArg attach
  likePatternLength variableNumber triggerDepth`.split(/\s+/);
const MOST = 2 ** 31 - 1;

const invalidState = (message: string) => plainError('ERR_INVALID_STATE', message);

function settingsFrom(option: Options) {
  const limits = option('an object', 'limits') ?? {};
  return {
    opens: option('a boolean', 'open') ?? true,
    isReadOnly: option('a boolean', 'readOnly') ?? false,
    hasForeignKeys: option('a boolean', 'enableForeignKeyConstraints') ?? true,
    hasQuotedStrings: option('a boolean', 'enableDoubleQuotedStringLiterals') ?? false,
    allowsExtensions: option('a boolean', 'allowExtension') ?? false,
    isDefensive: option('a boolean', 'defensive') ?? true,
    timeout: option('an integer', 'timeout') ?? 0,
    manner: mannerFrom(option, binding.BARE_NAMES),
    limits: LIMITS.map((name) => {
      if (limits[name] === undefined) return -1;
      const limit = expect('an integer', limits[name], `options.limits.${name}`);
      if (limit >= 0) return limit;
      throw rangeError(
        'ERR_OUT_OF_RANGE',
        `The "options.limits.${name}" argument must be non-negative.`,
      );
    }),
  };
}

function usableLimit(limit: unknown): number {
  if (limit === Number.POSITIVE_INFINITY) return MOST;
  if (limit !== (Number(limit) | 0))
    throw typeError(
      'ERR_INVALID_ARG_TYPE',
      'Limit value must be a non-negative integer or Infinity.',
    );
  if ((limit as number) < 0)
    throw rangeError('ERR_OUT_OF_RANGE', 'Limit value must be non-negative.');
  return limit as number;
}

function planFrom(option: Options, name: unknown, arity: number) {
  const flag = (key: string) => option('a boolean', key) ?? false;
  return {
    name: expect('a string', name, 'name'),
    arity: flag('varargs') ? -1 : arity,
    deterministic: flag('deterministic'),
    directOnly: flag('directOnly'),
    useBigIntArguments: flag('useBigIntArguments'),
  };
}

function checkedVerdict(verdict: unknown): number {
  if (!Number.isInteger(verdict))
    throw new TypeError('Authorizer callback must return an integer authorization code');
  if ([SQLITE_OK, SQLITE_DENY, SQLITE_IGNORE].includes(verdict as never)) return verdict as number;
  throw new RangeError('Authorizer callback returned a invalid authorization code');
}

export class Session {
  readonly #handle: binding.SessionHandle;
  // biome-ignore lint/correctness/noUnusedPrivateClassMembers: it keeps the database from being collected.
  readonly #database: object;

  constructor(key: unknown, handle: binding.SessionHandle, database: object) {
    if (key !== CONSTRUCT) throw illegalConstructor();
    this.#handle = closeWith(this, handle);
    this.#database = database;
  }

  changeset(): unknown {
    return this.#handle.changes(false);
  }

  patchset(): unknown {
    return this.#handle.changes(true);
  }

  close(): void {
    close(this.#handle);
  }

  [Symbol.dispose](): void {
    closeQuietly(this.#handle);
  }
}

let readHandle: (database: DatabaseSync) => binding.DatabaseHandle;
export const handleOf = (database: DatabaseSync): binding.DatabaseHandle => readHandle(database);

export class DatabaseSync {
  readonly #path: string | Uint8Array;
  readonly #settings: ReturnType<typeof settingsFrom>;
  #handle: binding.DatabaseHandle | undefined;
  #loadsExtensions = false;
  #limits: object | undefined;

  static {
    readHandle = (database) => database.#opened;
  }

  constructor(path: unknown, options: unknown = undefined) {
    this.#path = databasePath(path);
    this.#settings = settingsFrom(optionsIn(options));
    if (this.#settings.opens) this.open();
  }

  get #opened(): binding.DatabaseHandle {
    if (this.#handle === undefined) throw invalidState('database is not open');
    return this.#handle;
  }

  get isOpen(): boolean {
    return this.#handle !== undefined;
  }

  get isTransaction(): boolean {
    return this.#opened.isInTransaction();
  }

  get limits(): object {
    const accessor = (which: number): PropertyDescriptor => ({
      enumerable: true,
      get: () => this.#opened.limit(which, -1),
      set: (limit) => this.#opened.limit(which, usableLimit(limit)),
    });
    this.#limits ??= Object.defineProperties(
      {},
      Object.fromEntries(LIMITS.map((name, which) => [name, accessor(which)])),
    );
    return this.#limits;
  }

  open(): void {
    if (this.#handle !== undefined) throw invalidState('database is already open');
    const settings = this.#settings;
    const handle = closeWith(this, binding.open(this.#path, settings.isReadOnly, settings.timeout));
    this.#handle = handle;
    handle.configure(binding.FOREIGN_KEYS, settings.hasForeignKeys);
    handle.configure(binding.QUOTED_STRINGS_IN_DATA, settings.hasQuotedStrings);
    handle.configure(binding.QUOTED_STRINGS_IN_SCHEMA, settings.hasQuotedStrings);
    this.enableDefensive(settings.isDefensive);
    this.enableLoadExtension(settings.allowsExtensions);
    for (const [which, limit] of settings.limits.entries()) handle.limit(which, limit);
  }

  close(): void {
    close(this.#opened);
    this.#handle = undefined;
  }

  [Symbol.dispose](): void {
    if (this.isOpen) this.close();
  }

  exec(sql: unknown): void {
    this.#opened.execute(expect('a string', sql, 'sql'));
  }

  prepare(sql: unknown, options: unknown = undefined): StatementSync {
    const handle = this.#opened.prepare(expect('a string', sql, 'sql'));
    const { manner } = this.#settings;
    return new StatementSync(
      CONSTRUCT,
      handle,
      this,
      options === undefined ? manner : mannerFrom(optionsIn(options), manner),
    );
  }

  createTagStore(maxSize: unknown = 1000): SQLTagStore {
    handleOf(this);
    if (typeof maxSize !== 'number') throw wrongType('maxSize', 'a positive integer');
    if (!Number.isInteger(maxSize) || maxSize < 1)
      throw rangeError('ERR_OUT_OF_RANGE', 'The "maxSize" argument must be a positive integer.');
    return new SQLTagStore(this, maxSize, (sql) => {
      const handle = this.#opened.prepare(sql);
      return [
        new StatementSync(CONSTRUCT, handle, this, this.#settings.manner | binding.NO_NAMES),
        handle,
      ];
    });
  }

  location(name: unknown = 'main'): string | null {
    return this.#opened.location(expect('a string', name, 'dbName')) || null;
  }

  function(name: unknown, ...rest: unknown[]): void {
    const handle = this.#opened;
    expect('a string', name, 'name');
    const option = optionsIn(rest.length > 1 ? rest[0] : undefined);
    const step = expect('a function', rest[rest.length > 1 ? 1 : 0], 'function');
    handle.define({ ...planFrom(option, name, step.length), step });
  }

  aggregate(name: unknown, options: unknown): void {
    const handle = this.#opened;
    const { start, step: given } = expect('an object', options, 'options');
    if (start === undefined) throw wrongType('options.start', 'a function or a primitive value');
    const step = expect('a function', given, 'options.step');
    const option = optionsIn(options);
    const [result, inverse] = [option('a function', 'result'), option('a function', 'inverse')];
    const plan = planFrom(option, name, Math.max(step.length, inverse?.length ?? 0, 1) - 1);
    handle.define({
      ...plan,
      step,
      result,
      inverse,
      start: typeof start === 'function' ? (start as AnyFunction) : () => start,
    });
  }

  setAuthorizer(callback: unknown): void {
    const handle = this.#opened;
    if (callback === null) handle.authorize(undefined);
    else if (typeof callback !== 'function') throw wrongType('callback', 'a function or null');
    else handle.authorize((...facts: unknown[]) => checkedVerdict(callback(...facts)));
  }

  createSession(options: unknown = undefined): Session {
    const handle = this.#opened;
    const option = optionsIn(options);
    return new Session(
      CONSTRUCT,
      handle.record(option('a string', 'db') ?? 'main', option('a string', 'table')),
      this,
    );
  }

  applyChangeset(changeset: unknown, options: unknown = undefined): boolean {
    const handle = this.#opened;
    const changes = expect('a Uint8Array', changeset, 'changeset');
    const option = optionsIn(options);
    return handle.apply(
      changes,
      option('a function', 'filter'),
      option('a function', 'onConflict'),
    );
  }

  serialize(name: unknown = 'main'): unknown {
    return this.#opened.serialize(expect('a string', name, 'dbName'));
  }

  deserialize(buffer: unknown, options: unknown = undefined): void {
    const handle = this.#opened;
    const image = expect('a Uint8Array', buffer, 'buffer');
    if (image.length === 0)
      throw typeError('ERR_INVALID_ARG_VALUE', 'The "buffer" argument must not be empty.');
    handle.deserialize(optionsIn(options)('a string', 'dbName') ?? 'main', image);
  }

  enableDefensive(active: unknown): void {
    this.#opened.configure(binding.DEFENSIVE, expect('a boolean', active, 'active'));
  }

  enableLoadExtension(allow: unknown): void {
    const loads = expect('a boolean', allow, 'allow');
    if (loads && !this.#settings.allowsExtensions)
      throw invalidState(
        'Cannot enable extension loading because it was disabled at database creation.',
      );
    this.#opened.configure(binding.EXTENSIONS, loads);
    this.#loadsExtensions = loads;
  }

  loadExtension(path: unknown, entryPoint: unknown = undefined): void {
    const handle = this.#opened;
    if (!this.#loadsExtensions) throw invalidState('extension loading is not allowed');
    handle.loadExtension(
      expect('a string', path, 'path'),
      typeof entryPoint === 'string' ? entryPoint : undefined,
    );
  }
}
Reflect.set(DatabaseSync.prototype, Symbol.for('sqlite-type'), 'node:sqlite');
