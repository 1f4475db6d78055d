'use strict';
// Two express workers on one port: crash recovery, merged metrics, and a
// SIGTERM that lets the request in flight finish.
const assert = require('node:assert/strict');
const cluster = require('node:cluster');
const { once } = require('node:events');
const express = require('express');
const prom = require('prom-client');
const { request } = require('./support/net.cjs');

const merged = new prom.AggregatorRegistry();

function serve() {
  const hits = new prom.Counter({ name: 'hits_total', help: 'Requests served' });
  const app = express();
  app.get('/pid', (_req, res) => {
    hits.inc();
    res.json(process.pid);
  });
  app.get('/slow', (_req, res) => {
    process.once('SIGTERM', () => setTimeout(() => res.send('finished'), 100));
    process.send({ busy: true });
  });
  const server = app.listen(0, '127.0.0.1');
  process.once('SIGTERM', () => server.close(() => cluster.worker.disconnect()));
}

async function supervise() {
  const start = async () => {
    const worker = cluster.fork();
    const [{ port }] = await once(worker, 'listening');
    return { worker, port };
  };
  const [a, b] = await Promise.all([start(), start()]);
  assert.equal(a.port, b.port);
  const get = (route) => request(`http://127.0.0.1:${a.port}${route}`, { agent: false });
  let sent = 0;
  const assertServedBy = async (...members) => {
    const pids = new Set();
    for (; pids.size < members.length && sent < 5000; sent++) pids.add((await get('/pid')).json());
    assert.deepEqual(pids, new Set(members.map(({ worker }) => worker.process.pid)));
  };
  await assertServedBy(a, b);
  assert.match(await merged.clusterMetrics(), new RegExp(`^hits_total ${sent}$`, 'm'));

  a.worker.process.kill('SIGKILL');
  assert.deepEqual(await once(a.worker, 'exit'), [null, 'SIGKILL']);
  const c = await start();
  await assertServedBy(b, c);

  const busy = new Promise((resolve) =>
    cluster.on('message', (_worker, message) => message.busy && resolve()),
  );
  const slow = get('/slow');
  await busy;
  const exits = Promise.all([b, c].map(({ worker }) => once(worker, 'exit')));
  for (const { worker } of [b, c]) process.kill(worker.process.pid, 'SIGTERM');
  assert.equal((await slow).text, 'finished');
  assert.deepEqual(await exits, [
    [0, null],
    [0, null],
  ]);
  assert.equal(b.worker.exitedAfterDisconnect, true);
  console.log('ok cluster-graceful');
}

if (cluster.isPrimary) supervise();
else serve();
