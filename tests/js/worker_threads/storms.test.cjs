// Workers are started, flooded and ended at every moment of their lives. `make sanitize` runs this.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const {
  BroadcastChannel,
  MessageChannel,
  Worker,
  receiveMessageOnPort,
} = require('node:worker_threads');
const { seeded, test } = require('../../support/harness.cjs');

const ROUNDS = Number(process.env.STORM_ROUNDS ?? 60);
const PRELUDE = "const { parentPort, workerData, Worker } = require('node:worker_threads');";
const start = (code, options) => new Worker(PRELUDE + code, { eval: true, ...options });

const OCCUPATIONS = [
  'for (;;);',
  'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);',
  'Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2); setInterval(() => {}, 1);',
  'for (;;) parentPort.postMessage({ list: [1, 2, 3], buffer: new ArrayBuffer(99) });',
  "(function again() { require('node:fs').readFile(process.execPath.replace(/[^/]*$/, ''), again); })();",
  "(function again() { require('node:crypto').pbkdf2('a', 'b', 500, 8, 'sha1', again); })();",
  "(function again() { require('node:zlib').gzip(Buffer.alloc(99999), again); })();",
  "new Worker('for (;;);', { eval: true });",
  `const http = require('node:http');
   const server = http.createServer((req, res) => res.end('ok')).listen(0, '127.0.0.1', function again() {
     http.get({ port: server.address().port, host: '127.0.0.1' }, (res) => res.resume().on('end', again));
   });`,
  "const channel = new BroadcastChannel('storm'); setInterval(() => channel.postMessage('news'), 1);",
  '(async () => { for (;;) await null; })();',
];

test('a worker can be terminated at any moment, whatever it is doing', async () => {
  const below = seeded(31);
  const listener = new BroadcastChannel('storm');
  listener.onmessage = ({ data }) => assert.equal(data, 'news');
  async function storm() {
    for (let round = 0; round < ROUNDS / 3; round++) {
      const worker = start(OCCUPATIONS[below(OCCUPATIONS.length)]);
      const ended = once(worker, 'exit');
      if (below(3) > 0) await once(worker, 'online');
      if (below(4) > 0) await sleep(below(30));
      await worker.terminate();
      assert.ok((await ended)[0] <= 1);
    }
  }
  await Promise.all([storm(), storm(), storm()]);
  listener.close();
});

test('messages from many workers arrive once and in order, up to the last before exit', async () => {
  const EACH = 50 * ROUNDS;
  const send = `for (let n = 0; n < ${EACH}; n++) parentPort.postMessage({ n }); process.exit();`;
  const receive = async () => {
    let next = 0;
    await once(
      start(send).on('message', ({ n }) => assert.equal(n, next++)),
      'exit',
    );
    return next;
  };
  assert.deepEqual(await Promise.all(Array.from({ length: 6 }, receive)), Array(6).fill(EACH));
});

test('a port that is passed from worker to worker loses nothing on the way', async () => {
  const { port1, port2 } = new MessageChannel();
  const relay = `const { message } = require('node:worker_threads').receiveMessageOnPort(workerData);
    parentPort.postMessage([message, workerData], [workerData]);`;
  let port = port2;
  for (let hop = 0; hop < ROUNDS / 4; hop++) {
    port1.postMessage(2 * hop);
    const worker = start(relay, { workerData: port, transferList: [port] });
    port1.postMessage(2 * hop + 1);
    const [[message, returned]] = await once(worker, 'message');
    assert.equal(message, hop);
    port = returned;
  }
  port.close();
});

test('a port that is only polled keeps no memory for each message', () => {
  const { port1, port2 } = new MessageChannel();
  const exchange = (count) => {
    for (let n = 0; n < count; n++) {
      port1.postMessage(n);
      assert.equal(receiveMessageOnPort(port2).message, n);
    }
    return process.memoryUsage.rss();
  };
  const warm = exchange(200_000);
  if (!process.env.SANITIZED) assert.ok(exchange(2_000_000) - warm < 30e6);
  port1.close();
});

test('a loop that makes arrays can be terminated once it is optimised', async () => {
  if (!process.versions.spindle) return; // Node's cannot.
  const turns = new Int32Array(new SharedArrayBuffer(4));
  const worker = start('for (;;) { globalThis.last = Array(1000).fill(0.5); workerData[0]++; }', {
    workerData: turns,
  });
  while (Atomics.load(turns, 0) < 200_000) await sleep(5);
  assert.equal(await worker.terminate(), 1);
});

test('workers that follow one another each get their own settings, and a clean world', async () => {
  const source = `
    const { parentPort, workerData, threadId, resourceLimits } = require('node:worker_threads');
    parentPort.postMessage([workerData, process.env.TURN, threadId, resourceLimits.stackSizeMb, globalThis.left]);
    globalThis.left = 'behind';`;
  for (let turn = 0; turn < 12; turn++) {
    const stackSizeMb = turn % 5 === 4 ? 2 : 4;
    const options = { workerData: turn, env: { TURN: `${turn}` }, resourceLimits: { stackSizeMb } };
    const worker = new Worker(source, { eval: true, ...options });
    const expected = [turn, `${turn}`, worker.threadId, stackSizeMb, undefined];
    const [[seen]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
    assert.deepEqual(seen, expected);
  }
});
