// Event loop utilization is high while a thread computes and low while it waits, and the
// parent can read a worker's figure while that worker is stuck in a loop.
'use strict';
const assert = require('node:assert');
const { performance } = require('node:perf_hooks');
const { Worker } = require('node:worker_threads');
const { once } = require('node:events');
const { test } = require('../../support/harness.cjs');
const { eventually, sleep } = require('../../support/service.cjs');

async function measure(source, during) {
  const before = source.eventLoopUtilization();
  await during();
  const { idle, active, utilization } = source.eventLoopUtilization(before);
  assert.ok(idle + active >= 200, `idle ${idle} and active ${active} account for the time`);
  return utilization;
}

test('utilization tells a busy thread from an idle one', async () => {
  await sleep(10);
  await eventually(async () => (await measure(performance, () => sleep(300))) < 0.5);
  assert.ok(
    (await measure(performance, () => {
      const until = Date.now() + 300;
      while (Date.now() < until);
    })) > 0.9,
    'computing main thread',
  );

  const worker = new Worker(
    `
    const { parentPort } = require('node:worker_threads');
    parentPort.on('message', (order) => {
      parentPort.postMessage(order);
      while (order === 'spin');
    });
  `,
    { eval: true },
  );
  const tell = (order) => {
    worker.postMessage(order);
    return once(worker, 'message');
  };
  await tell('wait');
  await sleep(50);
  await eventually(async () => (await measure(worker.performance, () => sleep(300))) < 0.5);
  await tell('spin');
  assert.ok((await measure(worker.performance, () => sleep(300))) > 0.9, 'stuck worker');
  await worker.terminate();
});
