// Messages that never stop arriving, from a worker or from a port answering itself,
// do not keep timers, immediates and file callbacks from running.
'use strict';
const assert = require('node:assert');
const fs = require('node:fs');
const { Worker, MessageChannel } = require('node:worker_threads');
const { test } = require('../../support/harness.cjs');

// Returns a message listener that calls `finish` once other work has had its turn, or late.
function watch(finish) {
  const starved = new Set(['timer', 'immediate', 'fs']);
  let deadline;
  return () => {
    if (!deadline) {
      deadline = Date.now() + 30_000;
      setTimeout(() => starved.delete('timer'), 20);
      setImmediate(() => starved.delete('immediate'));
      fs.stat(__filename, () => starved.delete('fs'));
    }
    if (starved.size && Date.now() < deadline) return true;
    finish([...starved]);
    return false;
  };
}

test('a flood of messages leaves room for other work', async () => {
  // Slot 0 counts the messages handled, so that the backlog stays bounded; slot 1 stops the flood.
  const shared = new Int32Array(new SharedArrayBuffer(8));
  const worker = new Worker(
    `
    const { parentPort, workerData: shared } = require('node:worker_threads');
    for (let sent = 0; !Atomics.load(shared, 1);) {
      if (sent - Atomics.load(shared, 0) < 5000) parentPort.postMessage(sent++);
    }
  `,
    { eval: true, workerData: shared },
  );
  const byWorker = await new Promise((resolve) => {
    const keepGoing = watch(resolve);
    worker.on('message', () => {
      Atomics.add(shared, 0, 1);
      if (!keepGoing()) Atomics.store(shared, 1, 1);
    });
  });
  await worker.terminate();
  assert.deepStrictEqual({ byWorker }, { byWorker: [] });

  const { port1, port2 } = new MessageChannel();
  const byPort = await new Promise((resolve) => {
    const keepGoing = watch(resolve);
    port1.on('message', () => {
      if (keepGoing()) port2.postMessage(0);
    });
    port2.postMessage(0);
  });
  port1.close();
  assert.deepStrictEqual({ byPort }, { byPort: [] });
});
