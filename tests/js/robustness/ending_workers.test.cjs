// A worker may be ended in the middle of anything. ENDING_ROUNDS tries more moments.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');
const { localhost } = require('../../support/certificates.cjs');
const { scratch, seeded, test } = require('../../support/harness.cjs');

const ROUNDS = Number(process.env.ENDING_ROUNDS ?? 2);
const below = seeded(ROUNDS);
const workerData = { key: String(localhost.key), cert: String(localhost.cert), folder: scratch() };

// Each is repeated until the end comes.
const activities = {
  'serving HTTPS': `
    globalThis.server ??= https.createServer(workerData, (req, res) => req.pipe(res)).listen(0, '127.0.0.1');
    if (!server.listening) await events.once(server, 'listening');
    const target = { host: '127.0.0.1', port: server.address().port, method: 'PUT', rejectUnauthorized: false };
    await (await events.once(https.request(target).end(Buffer.alloc(1e6)), 'response'))[0].toArray();`,
  'serving HTTP/2': `
    globalThis.server ??= http2.createServer((req, res) => req.pipe(res)).listen(0, '127.0.0.1');
    if (!server.listening) await events.once(server, 'listening');
    globalThis.client ??= http2.connect('http://127.0.0.1:' + server.address().port);
    await client.request({ ':method': 'PUT' }).end(Buffer.alloc(1e5)).toArray();`,
  'copying and watching files': `
    const file = workerData.folder + '/a';
    globalThis.watcher ??= fs.watch(workerData.folder, () => {});
    await stream.promises.pipeline([Buffer.alloc(1e6)], zlib.createGzip(), fs.createWriteStream(file));
    await using handle = await fs.promises.open(file);
    await handle.readFile();`,
  hashing: `await Promise.all([util.promisify(crypto.scrypt)('a', 'b', 8, { N: 1024 }), crypto.subtle.digest('SHA-256', Buffer.alloc(1e6))]);`,
  cloning: `
    const { port1 } = new MessageChannel();
    parentPort.postMessage([port1, v8.deserialize(v8.serialize(new Map([[1, new Error()]])))], [port1]);
    await new Promise(setImmediate);`,
  'compiling in new contexts': `vm.runInNewContext('a + 1', { a: 1 }, { timeout: 60000 }); await import('data:text/javascript,' + Math.random());`,
  'running a child': `await events.once(child_process.spawn('true'), 'close');`,
  'running a worker': `await events.once(new worker_threads.Worker('', { eval: true }), 'exit');`,
  'being measured': `
    globalThis.watching ??= [perf_hooks.monitorEventLoopDelay().enable(), new PerformanceObserver(() => {}).observe({ type: 'gc' })];
    globalThis.kept = Array.from({ length: 1e5 }, () => ({}));
    await new Promise(setImmediate);`,
};
const MODULES =
  'child_process crypto events fs http2 https perf_hooks stream util v8 vm worker_threads zlib';

for (const [name, activity] of Object.entries(activities)) {
  test(`a worker can be ended while ${name}`, async () => {
    const source = `
      ${MODULES.replace(/\w+/g, "const $& = require('node:$&');")}
      const { parentPort, workerData } = worker_threads;
      (async () => { for (let round = 0; ; round++) { ${activity} if (round === 0) parentPort.postMessage('busy'); } })();`;
    for (let round = 0; round < ROUNDS; round++) {
      const worker = new Worker(source, { eval: true, workerData });
      await once(worker, 'message');
      if (name === 'being measured')
        await Promise.all([worker.startCpuProfile(), worker.startHeapProfile()]);
      await new Promise((resolve) => setTimeout(resolve, below(20)));
      assert.equal(await worker.terminate(), 1);
    }
  });
}

test('a worker can be ended just before V8 calls a hook', async () => {
  // Nothing looks for the end between the slow call and the hook.
  for (const hooked of ["import('node:os')", 'error.stack']) {
    const source = `
      const [error, text] = [new Error(), 'x'.repeat(2e7)];
      require('node:worker_threads').parentPort.postMessage('busy');
      for (;;) { text.toUpperCase(); ${hooked}; }`;
    const worker = new Worker(source, { eval: true });
    await once(worker, 'message');
    assert.equal(await worker.terminate(), 1);
  }
});
