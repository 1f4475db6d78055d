// spindle-only: Node crashes here.
'use strict';
const assert = require('node:assert/strict');
const { runSelf, test } = require('../../support/harness.cjs');

test('a worker that ends in the middle of a heap profile touches no freed memory', () => {
  const source = `
    const { Worker } = require('node:worker_threads');
    const work = 'setInterval(() => { globalThis.kept = Array.from({ length: 1e5 }, () => ({})); })';
    const worker = new Worker(work, { eval: true });
    worker.on('online', async () => {
      await Promise.all([worker.startCpuProfile(), worker.startHeapProfile()]);
      setTimeout(() => worker.terminate(), 20);
    });`;
  // The C library then overwrites what is freed, also inside V8, where no sanitizer sees.
  const env = { ...process.env, MALLOC_PERTURB_: '165' };
  const { status, signal } = runSelf(['-e', source], { env });
  assert.deepEqual([status, signal], [0, null]);
});
