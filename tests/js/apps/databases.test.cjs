'use strict';
const { test } = require('../../support/harness.cjs');
const { startPostgres, startRedis } = require('./databases.cjs');
const { runProgram } = require('./program.cjs');

test('pg keeps a ledger in PostgreSQL', async () => {
  await using server = await startPostgres();
  await runProgram('pg.mjs', server.env);
});

test('ioredis caches, queues and reconnects', async () => {
  await using server = await startRedis();
  await runProgram('ioredis.cjs', server.env);
});
