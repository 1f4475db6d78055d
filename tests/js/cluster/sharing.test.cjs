'use strict';
const assert = require('node:assert/strict');
const cluster = require('node:cluster');
const dgram = require('node:dgram');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { scratch, test } = require('../../support/harness.cjs');

const folder = scratch({
  'worker.js': `
    const { worker } = require('cluster');
    if (process.env.UDP) {
      const socket = require('dgram').createSocket('udp4', (_, from) => socket.send('pong', from.port));
      socket.bind(0, '127.0.0.1');
    } else {
      const server = require('net').createServer((socket) => socket.end(String(worker.id)));
      server.on('error', (error) => process.send(error.code)).listen(JSON.parse(process.env.AT));
    }`,
});
cluster.setupPrimary({ exec: `${folder}/worker.js` });

async function start(count, env) {
  const workers = Array.from({ length: count }, () => cluster.fork(env));
  const addresses = await Promise.all(
    workers.map(async (worker) => (await once(worker, 'listening'))[0]),
  );
  return { workers, addresses };
}

async function stop(workers) {
  await Promise.all(workers.map((worker) => once(worker.disconnect(), 'exit')));
  for (const worker of workers) assert.equal(worker.exitedAfterDisconnect, true);
}

test('workers that ask for port 0 share one port, and all of them serve', async () => {
  const { workers, addresses } = await start(3, { AT: '{"port":0,"host":"127.0.0.1"}' });
  assert.equal(new Set(addresses.map(({ port }) => port)).size, 1);
  const served = new Set();
  for (let i = 0; i < 2000 && served.size < 3; i++)
    served.add(await text(net.connect(addresses[0].port, '127.0.0.1')));
  assert.equal(served.size, 3);
  await stop(workers);
});

test("a Unix socket's file goes with its last worker", async () => {
  const path = `${folder}/shared.sock`;
  const { workers } = await start(2, { AT: JSON.stringify({ path }) });
  await stop(workers.slice(0, 1));
  assert.equal(await text(net.connect(path)), String(workers[1].id));
  await stop(workers.slice(1));
  assert.equal(fs.existsSync(path), false);
});

test('workers share a UDP port', async () => {
  const { workers, addresses } = await start(2, { UDP: '1' });
  assert.equal(addresses[0].port, addresses[1].port);
  const client = dgram.createSocket('udp4');
  client.send('ping', addresses[0].port);
  assert.equal(String((await once(client, 'message'))[0]), 'pong');
  client.close();
  await stop(workers);
});

test("a port that is taken is the worker's error", async () => {
  const taken = net.createServer().listen(0, '127.0.0.1');
  await once(taken, 'listening');
  const worker = cluster.fork({
    AT: JSON.stringify({ port: taken.address().port, host: '127.0.0.1' }),
  });
  assert.equal((await once(worker, 'message'))[0], 'EADDRINUSE');
  taken.close();
  await stop([worker]);
});
