'use strict';
const assert = require('node:assert/strict');
const cluster = require('node:cluster');
const { once } = require('node:events');
const { scratch, test } = require('../../support/harness.cjs');
const { eventually, get } = require('../../support/service.cjs');

const folder = scratch({
  'worker.js': `
    const { id } = require('cluster').worker;
    const server = require('http').createServer((_, response) => response.end(String(id)));
    server.listen(0, '127.0.0.1', () => process.send(server.address().port));`,
});

test('HTTP workers share port 0, all serve, and end when the cluster disconnects', async () => {
  cluster.setupPrimary({ exec: `${folder}/worker.js` });
  const workers = [cluster.fork(), cluster.fork()];
  const fromAll = (event) => Promise.all(workers.map((worker) => once(worker, event)));
  const [[port], [other]] = await fromAll('message');
  assert.equal(other, port);
  const answered = new Set();
  await eventually(async () => answered.add((await get(port, '/')).body).size === 2);

  const exits = fromAll('exit');
  cluster.disconnect();
  assert.deepEqual((await exits).flat(), [0, null, 0, null]);
});
