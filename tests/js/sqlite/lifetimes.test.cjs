// spindle-only: Node cannot end a worker in the middle of a query.
// flags: --expose-gc
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { DatabaseSync } = require('node:sqlite');
const { Worker } = require('node:worker_threads');
const { scratch, test } = require('../../support/harness.cjs');
const { eventually } = require('../../support/service.cjs');

const ENDLESS =
  'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT sum(iif(i = 1, begun(), 0)) FROM n';
const succeeds = (attempt) => () =>
  Promise.try(gc)
    .then(attempt)
    .then(
      () => true,
      () => false,
    );

test('a worker can be terminated in an endless query, and its transaction is rolled back', async () => {
  const path = `${scratch()}/shared.db`;
  const source = `
    const { parentPort, workerData } = require('node:worker_threads');
    const database = new (require('node:sqlite').DatabaseSync)(workerData);
    database.function('begun', () => parentPort.postMessage(0));
    database.exec('CREATE TABLE t (v); BEGIN; INSERT INTO t VALUES (1); ${ENDLESS}');`;
  const worker = new Worker(source, { eval: true, workerData: path });
  await once(worker, 'message');
  await worker.terminate();
  assert.deepEqual(new DatabaseSync(path).prepare('SELECT * FROM t').all(), []);
});

test('a statement or a database that nobody holds gives up its locks', async () => {
  const path = `${scratch()}/shared.db`;
  const database = new DatabaseSync(path);
  database.exec('CREATE TABLE t (v); INSERT INTO t VALUES (1), (2)');
  (() => database.prepare('SELECT * FROM t').iterate().next())();
  assert.throws(() => database.exec('DROP TABLE t'), /locked/);
  await eventually(succeeds(() => database.exec('DROP TABLE t')));

  (() => new DatabaseSync(path).exec('BEGIN EXCLUSIVE'))();
  assert.throws(() => database.exec('CREATE TABLE u (v)'), /locked/);
  await eventually(succeeds(() => database.exec('CREATE TABLE u (v)')));
});
