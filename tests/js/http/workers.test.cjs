'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const net = require('node:net');
const { Worker } = require('node:worker_threads');
const { test } = require('../../support/harness.cjs');
const { ask, get } = require('./exchanges.cjs');

const SERVER = `
  const { parentPort } = require('node:worker_threads');
  const server = require('node:http').createServer((req, res) => {
    if (req.url === '/') return res.end('from a worker');
    parentPort.postMessage('stuck');
    for (;;);
  });
  server.listen(0, '127.0.0.1', () => parentPort.postMessage(server.address().port));`;

test('a worker that is ended inside a handler closes its connections', async () => {
  const worker = new Worker(SERVER, { eval: true });
  const [port] = await once(worker, 'message');
  assert.equal(`${(await ask(port)).body}`, 'from a worker');
  const client = net.connect(port, '127.0.0.1');
  client.write(get('/stuck') + get('/'));
  await once(worker, 'message');
  const [received] = await Promise.all([client.toArray(), worker.terminate()]);
  assert.deepEqual(received, []);
});
