'use strict';
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');
const { Pool } = require('spindle:pool');

const filename = require.resolve('./primes.js');
const pool = new Pool({ filename });
const script = `require('node:worker_threads').parentPort.postMessage(require(${JSON.stringify(filename)})(20000))`;

require('./serve.js')({
  faulty: () => once(new Worker(script, { eval: true }), 'message'),
  cured: () => pool.run(20_000),
});
