// A server whose pool has done one task, and now has none.
'use strict';
const { Pool, Piscina } = process.getBuiltinModule('spindle:pool') ?? require('piscina');

const pool = new (Pool ?? Piscina)({
  filename: require.resolve('./add_task.cjs'),
  minThreads: 2,
  maxThreads: 2,
});
pool.run({ a: 1, b: 2 }).then(() => require('./blockable_server.cjs'));
