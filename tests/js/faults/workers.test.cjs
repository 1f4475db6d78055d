// Worker threads fail alone, stop on demand, leak nothing and lose no messages.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const { Worker } = require('node:worker_threads');
const { test } = require('../../support/harness.cjs');
const { openFiles } = require('../../support/process_state.cjs');
const { eventually } = require('../../support/service.cjs');

const start = (source, options) =>
  new Worker(`const { parentPort, workerData } = require('worker_threads'); ${source}`, {
    eval: true,
    ...options,
  });

const failures = {
  throws: ["setImmediate(() => { throw new TypeError('snapped'); })", 'TypeError'],
  'recurses without end': ['const descend = () => descend() + 1; descend()', 'RangeError'],
  // It stops at 256 MiB, in case the limit is ignored.
  'outgrows its heap': [
    'globalThis.kept = []; while (kept.push(Array(1024).fill(0.5)) < 32768);',
    'ERR_WORKER_OUT_OF_MEMORY',
    { resourceLimits: { maxOldGenerationSizeMb: 32, maxYoungGenerationSizeMb: 4 } },
  ],
};
for (const [fault, [source, expected, options]] of Object.entries(failures)) {
  test(`a worker that ${fault} fails alone`, async () => {
    const seen = [];
    const worker = start(source, options).on('error', (error) =>
      seen.push(error.code ?? error.name),
    );
    seen.push(await new Promise((resolve) => worker.on('exit', resolve)));
    assert.deepEqual(seen, [expected, 1]);
  });
}

const threads = () => fs.readdirSync('/proc/self/task');
const OWN_THREAD = "require('fs').readlinkSync('/proc/thread-self').split('/').pop()";

for (const [state, source] of Object.entries({
  busy: 'for (;;);',
  waiting: 'Atomics.wait(workerData, 0, 0)',
})) {
  test(`terminate() ends the thread of a ${state} worker`, async () => {
    const workerData = new Int32Array(new SharedArrayBuffer(4));
    const worker = start(`parentPort.postMessage(${OWN_THREAD}); ${source}`, { workerData });
    const [thread] = await once(worker, 'message');
    assert.ok(threads().includes(thread));
    assert.equal(await worker.terminate(), 1);
    await eventually(() => !threads().includes(thread));
  });
}

test('every message sent before an exit arrives, in order', async () => {
  let received = 0;
  const worker = start(
    'for (let n = 0; n < 100000; n++) parentPort.postMessage({ n }); process.exit(0);',
  );
  await once(
    worker.on('message', ({ n }) => assert.equal(n, received++)),
    'exit',
  );
  assert.equal(received, 100_000);
});

test('workers that come and go give back their descriptors and memory', async () => {
  const cycle = async (count) => {
    for (let left = count; left > 0; left--) {
      const worker = start(
        'globalThis.kept = Array(2 ** 21).fill(0.5); parentPort.on("message", () => {}).postMessage(0);',
      );
      await once(worker, 'message');
      await worker.terminate();
    }
    return [openFiles(process.pid), process.memoryUsage.rss() / 2 ** 20];
  };
  const [filesBefore, mibBefore] = await cycle(5);
  const [files, mib] = await cycle(30);
  assert.ok(files <= filesBefore, `${files - filesBefore} more descriptors`);
  assert.ok(mib - mibBefore < (30 * 16) / 3, `${mib - mibBefore} MiB more, at 16 for each worker`);
});
