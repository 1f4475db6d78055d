'use strict';
const assert = require('node:assert');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { text } = require('node:stream/consumers');
const { setTimeout: sleep } = require('node:timers/promises');
const threads = require('node:worker_threads');
const { test } = require('../../support/harness.cjs');

const PRELUDE = 'const { parentPort, workerData, Worker } = require("node:worker_threads");';
const start = (source, options) => new threads.Worker(PRELUDE + source, { eval: true, ...options });

/** All that a worker emits, to its end. */
function outcomeOf(worker) {
  const outcome = { messages: [] };
  worker.on('message', (message) => outcome.messages.push(message));
  worker.on('error', (error) => Object.assign(outcome, { error }));
  return new Promise((resolve) => worker.on('exit', (code) => resolve({ ...outcome, code })));
}

test('a value that cannot be cloned transfers nothing', () => {
  const { port1, port2 } = new MessageChannel();
  const [memory, other] = [new ArrayBuffer(4), new MessageChannel()];
  assert.throws(() => port1.postMessage([memory, other.port1, () => {}], [memory, other.port1]), {
    name: 'DataCloneError',
  });
  assert.strictEqual(memory.byteLength, 4);
  assert.strictEqual(threads.receiveMessageOnPort(port2), undefined);
  other.port1.postMessage('still here');
  assert.deepStrictEqual(threads.receiveMessageOnPort(other.port2), { message: 'still here' });
});

test("a worker's error keeps its class, properties and cause", async () => {
  const { error, code } = await outcomeOf(
    start(
      'throw Object.assign(new TypeError("bad", { cause: new RangeError("why") }), { detail: [1] })',
    ),
  );
  assert.ok(error instanceof TypeError && error.cause instanceof RangeError);
  assert.deepStrictEqual([error.message, error.detail, code], ['bad', [1], 1]);
});

test('messages arrive once and in order, also just before an exit', async () => {
  const outcome = await outcomeOf(
    start('for (let n = 0; n < 5000; n++) parentPort.postMessage(n); process.exit(6)'),
  );
  assert.deepStrictEqual(outcome, { messages: [...Array(5000).keys()], code: 6 });
});

test('a worker that passes its memory limit fails alone', async () => {
  const resourceLimits = { maxOldGenerationSizeMb: 16, maxYoungGenerationSizeMb: 4 };
  const growths = ['for (let list; ; ) list = { list };'];
  // Node aborts the process for this one.
  if (process.versions.spindle) growths.push('for (const all = []; ; ) all.push(0.5);');
  for (const source of growths)
    assert.strictEqual(
      (await outcomeOf(start(source, { resourceLimits }))).error.code,
      'ERR_WORKER_OUT_OF_MEMORY',
    );
});

test('terminate stops a busy loop, a wait, endless microtasks and nested workers', async () => {
  const sources = [
    'for (;;) try { for (;;); } catch {}',
    'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)',
    '(function again() { queueMicrotask(again); })()',
    'new Worker("for (;;);", { eval: true })',
  ];
  for (const source of sources) {
    const worker = start(`parentPort.postMessage(0); ${source}`);
    await once(worker, 'message');
    assert.strictEqual(await worker.terminate(), 1);
    assert.strictEqual(worker.threadId, -1);
  }
});

test('a flood of messages does not starve a timer', async () => {
  const { port1, port2 } = new MessageChannel();
  port2.on('message', () => port1.postMessage(0));
  port1.postMessage(0);
  await sleep(5);
  port1.close();
});

test("a busy worker's output appears at once", async () => {
  const script = `new worker_threads.Worker('console.log("early"); for (;;);', { eval: true })`;
  const child = spawn(process.execPath, ['-e', script]);
  const [output] = await once(child.stdout, 'data');
  child.kill();
  assert.strictEqual(String(output), 'early\n');
});

test('a worker gets its data, its own environment and its standard streams', async () => {
  threads.setEnvironmentData('key', 'shared');
  const worker = start(
    `parentPort.postMessage([workerData, { ...process.env }, process.argv[2], require('node:worker_threads').getEnvironmentData('key')]);
    process.stdin.pipe(process.stdout);`,
    { workerData: new Set([1]), env: { A: 1 }, argv: [2], stdin: true, stdout: true },
  );
  worker.stdin.end('echoed');
  const [{ messages }, output] = await Promise.all([outcomeOf(worker), text(worker.stdout)]);
  assert.deepStrictEqual(
    [messages, output],
    [[[new Set([1]), { A: '1' }, '2', 'shared']], 'echoed'],
  );
});

test('shared memory wakes an asynchronous wait, and a broadcast reaches other threads', async () => {
  const cell = new Int32Array(new SharedArrayBuffer(4));
  const channel = new BroadcastChannel('news');
  const heard = once(channel, 'message');
  const { value: woken } = Atomics.waitAsync(cell, 0, 0);
  start('Atomics.notify(workerData, 0); new BroadcastChannel("news").unref().postMessage(7)', {
    workerData: cell,
  });
  assert.deepStrictEqual([await woken, (await heard)[0].data], ['ok', 7]);
  channel.close();
});

test("a worker's files are closed with it, unless it is told to leave them", async () => {
  const fs = require('node:fs');
  const source = 'parentPort.postMessage(require("node:fs").openSync(workerData))';
  for (const trackUnmanagedFds of [true, false]) {
    const { messages } = await outcomeOf(
      start(source, { workerData: __filename, trackUnmanagedFds }),
    );
    const link = `/proc/self/fd/${messages[0]}`;
    assert.strictEqual(
      fs.existsSync(link) && fs.readlinkSync(link) === __filename,
      !trackUnmanagedFds,
    );
  }
});

test('a worker reports all its limits, and may throw a symbol', async () => {
  const worker = start('throw Symbol.for("odd")', {
    resourceLimits: { maxOldGenerationSizeMb: 32 },
  });
  const { maxOldGenerationSizeMb, maxYoungGenerationSizeMb } = worker.resourceLimits;
  assert.deepStrictEqual([maxOldGenerationSizeMb, typeof maxYoungGenerationSizeMb], [32, 'number']);
  assert.strictEqual((await outcomeOf(worker)).error, Symbol.for('odd'));
});

test('a port is made only by a channel', () => {
  assert.strictEqual(new MessageChannel().port1.constructor, MessagePort);
  for (const make of [MessagePort, () => new MessagePort()])
    assert.throws(make, { code: 'ERR_CONSTRUCT_CALL_INVALID' });
});
