// spindle-only: Node gives a blocked worker connections, and lets it outlive its primary.
'use strict';
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { scratch, test } = require('../../support/harness.cjs');

const folder = scratch({
  'app.js': `
    const cluster = require('cluster');
    if (cluster.isPrimary) {
      const ready = [cluster.fork(), cluster.fork()].map((worker) => require('events').once(worker, 'listening'));
      Promise.all(ready).then(([[{ port }]]) => {
        cluster.workers[1].once('message', () => console.log(port)).send('block');
      });
    } else {
      require('net').createServer((socket) => socket.end(String(cluster.worker.id))).listen(0, '127.0.0.1');
      process.on('message', () => {
        process.send('blocking');
        for (const end = Date.now() + 120000; Date.now() < end; );
      });
    }`,
});

test('a blocked worker takes no connection, and ends with its primary', async () => {
  const primary = spawn(process.execPath, [`${folder}/app.js`]);
  const port = Number((await once(primary.stdout, 'data'))[0]);
  try {
    for (let i = 0; i < 20; i++) assert.equal(await text(net.connect(port, '127.0.0.1')), '2');
  } finally {
    primary.kill('SIGKILL');
  }
  await once(primary, 'close'); // The workers hold its pipes open for as long as they live.
});
