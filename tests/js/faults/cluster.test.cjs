// A cluster whose processes are killed. cluster/blocked_worker has the cases of a blocked worker.
'use strict';
const assert = require('node:assert/strict');
const { scratch, test } = require('../../support/harness.cjs');
const { eventually, freePort, get, startSelf } = require('../../support/service.cjs');

const folder = scratch({
  'app.js': `
    const cluster = require('cluster');
    if (cluster.isPrimary) {
      cluster.on('exit', () => cluster.fork()).on('listening', () => console.log('listening'));
      cluster.fork();
      cluster.fork();
    } else {
      require('http').createServer((_, res) => res.end(String(process.pid))).listen(process.argv[2], '127.0.0.1');
    }`,
});

async function startCluster() {
  const port = await freePort();
  const primary = startSelf([`${folder}/app.js`, String(port)]);
  await primary.until(/(listening\n){2}/);
  return Object.assign(primary, { port });
}

test('a killed worker fails only the requests that it held, and its replacement serves', async () => {
  await using primary = await startCluster();
  const servers = new Set();
  let failures = 0;
  const clients = Array.from({ length: 4 }, async () => {
    while (servers.size < 3) {
      await get(primary.port, '/').then(
        ({ body }) => servers.add(Number(body)),
        () => failures++,
      );
    }
  });
  await eventually(() => servers.size === 2);
  process.kill([...servers][0], 'SIGKILL');
  await Promise.all(clients);
  assert.ok(failures <= clients.length, `${failures} failed`);
});

test('idle workers end with a killed primary', async () => {
  const primary = await startCluster();
  primary.kill('SIGKILL');
  await primary.ended; // The workers hold its pipes open for as long as they live.
  await eventually(() =>
    get(primary.port, '/').then(
      () => false,
      ({ code }) => code === 'ECONNREFUSED',
    ),
  );
});
