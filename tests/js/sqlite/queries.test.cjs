'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { backup, constants, DatabaseSync } = require('node:sqlite');
const { runSelf, scratch, test } = require('../../support/harness.cjs');

const row = (fields) => ({ __proto__: null, ...fields });
function stocked(path = ':memory:', options = {}) {
  const database = new DatabaseSync(path, options);
  database.exec(`CREATE TABLE stock (id INTEGER PRIMARY KEY, name TEXT UNIQUE, count INTEGER);
    INSERT INTO stock VALUES (1, 'lamp', 3), (2, 'desk', 5), (3, 'rug', 8)`);
  return database;
}
const countIn = (database) => database.prepare('SELECT count(*) n FROM stock').get().n;

test('every type comes back as it went in', () => {
  const echo = stocked().prepare('SELECT ? AS value');
  for (const value of [null, 0.5, -7, '', 'é\0😀', new Uint8Array(), Uint8Array.of(0, 255)])
    assert.deepEqual(echo.get(value), row({ value }));
  assert.throws(() => echo.get(2n ** 53n), { code: 'ERR_OUT_OF_RANGE' });
  assert.throws(() => echo.get(2n ** 63n), { code: 'ERR_INVALID_ARG_VALUE' });
  assert.throws(() => echo.get(Symbol()), { code: 'ERR_INVALID_ARG_TYPE' });
  echo.setReadBigInts(true);
  echo.setReturnArrays(true);
  assert.deepEqual(echo.all(-(2n ** 63n)), [[-(2n ** 63n)]]);
});

test('parameters are bound by name and by position, and none is left from the last run', () => {
  const statement = stocked().prepare('SELECT :a a, ? b, $c c');
  assert.deepEqual(statement.get({ a: 1, $c: 3 }, 2), row({ a: 1, b: 2, c: 3 }));
  assert.deepEqual(statement.get(), row({ a: null, b: null, c: null }));
  assert.throws(() => statement.get({ d: 1 }), /Unknown named parameter 'd'/);
  assert.deepEqual(
    stocked().createTagStore().all`SELECT id FROM stock WHERE name = ${"' OR ''='"}`,
    [],
  );
});

test("a write reports its changes, or SQLite's own error", () => {
  const insert = stocked().prepare('INSERT INTO stock (name) VALUES (?)');
  assert.deepEqual(insert.run('vase'), { changes: 1, lastInsertRowid: 4 });
  assert.throws(() => insert.run('vase'), {
    code: 'ERR_SQLITE_ERROR',
    errcode: 2067,
    message: 'UNIQUE constraint failed: stock.name',
  });
});

test('an iterator ends when it is left, and fails once its statement has run again', () => {
  const database = stocked();
  const statement = database.prepare('SELECT id FROM stock ORDER BY id');
  const overtaken = statement.iterate();
  assert.deepEqual(statement.iterate().take(2).toArray(), [row({ id: 1 }), row({ id: 2 })]);
  assert.throws(() => overtaken.next(), /invalidated/);
  database.exec('DROP TABLE stock');
});

test('functions, aggregates and windows run script, and what they throw comes through', () => {
  const database = stocked();
  database.function('shout', (text) => `${text}!`);
  database.function('fail', () => assert.fail('from inside'));
  database.aggregate('running', {
    start: 0,
    step: (sum, n) => sum + n,
    inverse: (sum, n) => sum - n,
  });
  const query = 'SELECT shout(name), running(count) OVER (ORDER BY id ROWS 1 PRECEDING) FROM stock';
  assert.deepEqual(database.prepare(query, { returnArrays: true }).all().flat(), [
    'lamp!',
    3,
    'desk!',
    8,
    'rug!',
    13,
  ]);
  assert.throws(() => database.exec('SELECT running(fail()) FROM stock'), /from inside/);
  database.setAuthorizer((action) =>
    action === constants.SQLITE_DELETE ? constants.SQLITE_DENY : constants.SQLITE_OK,
  );
  assert.throws(() => database.exec('DELETE FROM stock'), /not authorized/);
  assert.equal(countIn(database), 3);
});

test('a callback cannot pull away what is running it', () => {
  const database = stocked();
  let deed;
  database.function('act', () => deed());
  const statement = database.prepare('SELECT act()');
  for (deed of [() => database.close(), () => statement.get(), () => statement.close()])
    assert.throws(() => statement.get(), { code: 'ERR_INVALID_STATE' });
  database.close();
  assert.throws(() => statement.get(), /finalized/);
});

test('changes, an image and a backup each carry the rows elsewhere', async () => {
  const [source, replica] = [stocked(), stocked()];
  const session = source.createSession();
  source.exec("INSERT INTO stock VALUES (4, 'vase', 1)");
  assert.deepEqual(
    [1, 2].map(() => replica.applyChangeset(session.changeset())),
    [true, false],
  );
  const image = new DatabaseSync(':memory:');
  image.deserialize(source.serialize());
  const path = `${scratch()}/copy.db`;
  const left = [];
  const pages = await backup(source, path, {
    rate: 1,
    progress: (now) => left.push(now.remainingPages),
  });
  assert.deepEqual([pages, left], [3, [2, 1]]);
  assert.deepEqual([replica, image, new DatabaseSync(path)].map(countIn), [4, 4, 4]);
});

test('a program that ends by itself closes its databases', () => {
  const cwd = scratch();
  const script = `globalThis.kept = new (require('node:sqlite').DatabaseSync)('shop.db');
    kept.exec('PRAGMA journal_mode = WAL; CREATE TABLE t (v)')`;
  assert.equal(runSelf(['-e', script], { cwd }).status, 0);
  assert.deepEqual(fs.readdirSync(cwd), ['shop.db']);
});

test('rows follow a change of schema, and may have any names', () => {
  using database = new DatabaseSync(':memory:');
  database.exec('CREATE TABLE t (a); INSERT INTO t VALUES (1.5), (2.5)');
  const query = database.prepare('SELECT * FROM t');
  assert.deepEqual(query.all(), [row({ a: 1.5 }), row({ a: 2.5 })]);
  database.exec('ALTER TABLE t RENAME a TO b');
  assert.deepEqual(query.get(), row({ b: 1.5 }));
  database.exec('ALTER TABLE t ADD c');
  assert.deepEqual(query.get(), row({ b: 1.5, c: null }));
  const odd = database.prepare('SELECT 1 AS x, 2 AS x, 3 AS __proto__, b AS "0" FROM t').all();
  assert.deepEqual(
    odd,
    [1.5, 2.5].map((b) => row({ x: 2, ['__proto__']: 3, 0: b })),
  );
});
