'use strict';

const assert = require('node:assert');
const { once } = require('node:events');
const { text } = require('node:stream/consumers');
const { Worker } = require('node:worker_threads');
const { runSelf, test } = require('../../support/harness.cjs');

const start = (source, options) => new Worker(source, { eval: true, ...options });
const exitOf = (worker) => new Promise((resolve) => worker.on('exit', resolve));

test('a worker that is stuck still answers questions', async () => {
  const worker = start(`require('node:worker_threads').parentPort.postMessage(0);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`);
  await once(worker, 'message');
  assert.deepStrictEqual(Object.keys(await worker.cpuUsage()), ['user', 'system']);
  const heap = await worker.getHeapStatistics();
  assert(heap.used_heap_size > 0 && heap.does_zap_garbage === false);
  assert(JSON.parse(await (await worker.startCpuProfile()).stop()).nodes);
  assert(JSON.parse(await (await worker.startHeapProfile({ stackDepth: 4 })).stop()).head);
  assert(JSON.parse(await text(await worker.getHeapSnapshot())).snapshot.node_count > 0);
  assert.throws(() => worker.getHeapSnapshot({ exposeInternals: 1 }), TypeError);
  await worker.terminate();
  await assert.rejects(worker.cpuUsage(), { code: 'ERR_WORKER_NOT_RUNNING' });
});

test("a throw in a worker's exit listener keeps its exit code", async () => {
  for (const handler of ['', "process.on('uncaughtException', () => {})"]) {
    const worker = start(`process.on('exit', () => { throw new Error() }); ${handler}`);
    assert.strictEqual(await exitOf(worker.on('error', () => {})), 0);
  }
});

test('reading the output of an unreferenced worker keeps the process alive', () => {
  const script = `const options = { eval: true, stdout: true };
    const worker = new worker_threads.Worker('setTimeout(console.log, 20, "late")', options);
    worker.unref();
    worker.stdout.on('data', (data) => fs.writeSync(1, data));`;
  assert.strictEqual(runSelf(['-e', script]).stdout, 'late\n');
});

test("a patched stdout sees a worker's output", () => {
  const script = `process.stdout.write = (data) => fs.writeSync(1, '> ' + data);
    new worker_threads.Worker('console.log(1)', { eval: true });`;
  assert.strictEqual(runSelf(['-e', script]).stdout, '> 1\n');
});

test("a worker is warned when it closes another thread's descriptor", async () => {
  const source = `const { parentPort, workerData } = require('node:worker_threads');
    process.on('warning', ({ message }) => parentPort.postMessage(message));
    require('node:fs').closeSync(workerData);`;
  const workerData = require('node:fs').openSync(__filename);
  const [message] = await once(start(source, { workerData, stderr: true }), 'message');
  assert.match(message, /closed but not opened in unmanaged mode/);
});

test('an error that cannot be described still reaches the parent', async () => {
  const source = `Object.defineProperty(Object.prototype, 'value', { get() {} });
    delete Array.prototype[Symbol.iterator];
    throw new Error();`;
  const [error] = await once(start(source), 'error');
  assert.strictEqual(error.code, 'ERR_WORKER_UNSERIALIZABLE_ERROR');
});

test('a file handle in a message that is never read is closed', () => {
  const script = `fs.promises.open(process.execPath).then((handle) => {
    const { fd } = handle;
    const { port1, port2 } = new MessageChannel();
    port1.postMessage(handle, [handle]);
    port2.close(() => setImmediate(() => {
      gc();
      gc();
      try { fs.fstatSync(fd) } catch ({ code }) { console.log(code) }
    }));
  })`;
  assert.strictEqual(runSelf(['--expose-gc', '-e', script]).stdout, 'EBADF\n');
});

test('every flag that a worker cannot take is named', () => {
  assert.throws(() => start('', { execArgv: ['--one', '--two'] }), /flags: --one, --two$/);
  assert.throws(() => start('', { execArgv: ['--secure-heap=4'] }), /--secure-heap=4$/);
});

test('a broadcast channel that is closed by its listener delivers no more', async () => {
  const [sender, receiver, witness] = [1, 2, 3].map(() => new BroadcastChannel('closing'));
  const seen = [];
  receiver.onmessage = ({ data }) => seen.push(data) && receiver.close();
  sender.postMessage(undefined);
  sender.postMessage(2);
  await new Promise((resolve) => (witness.onmessage = ({ data }) => data === 2 && resolve()));
  sender.close();
  witness.close();
  assert.deepStrictEqual(seen, [null]);
});
