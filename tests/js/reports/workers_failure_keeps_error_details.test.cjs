// An error that ends a worker reaches the parent with its class and its own properties,
// before 'exit'. A worker stopped in the middle of a loop exits with code 1.
'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');
const { test } = require('../../support/harness.cjs');

test("a worker's failure keeps its details", async () => {
  const failing = new Worker(
    `
    setTimeout(() => {
      const error = new RangeError('row out of range');
      error.code = 'E_ROW';
      error.job = { id: 7, rows: [1, 2] };
      throw error;
    }, 1);
  `,
    { eval: true },
  );
  const errors = [];
  failing.on('error', (error) => errors.push(error));
  assert.strictEqual(await new Promise((resolve) => failing.on('exit', resolve)), 1);
  assert.strictEqual(errors.length, 1);
  assert.ok(errors[0] instanceof RangeError, 'the class survives');
  assert.strictEqual(errors[0].message, 'row out of range');
  assert.strictEqual(errors[0].code, 'E_ROW');
  assert.deepStrictEqual(errors[0].job, { id: 7, rows: [1, 2] });

  const spinning = new Worker(
    `
    require('node:worker_threads').parentPort.postMessage('busy');
    for (;;);
  `,
    { eval: true },
  );
  await once(spinning, 'message');
  assert.strictEqual(await spinning.terminate(), 1);
});
