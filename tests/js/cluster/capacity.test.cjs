'use strict';

const assert = require('node:assert');
const cluster = require('node:cluster');
const { on, once } = require('node:events');
const net = require('node:net');

function serve({ LIMIT, DROPS, PORT = 0 }) {
  const server = net.createServer(() => process.send(`accepted ${LIMIT}`));
  server.on('drop', () => process.send('dropped'));
  server.on('error', ({ message }) => process.send(message));
  server.dropMaxConnection = Boolean(DROPS);
  server.listen(Number(PORT), '127.0.0.1').maxConnections = Number(LIMIT);
}

/** What workers with these settings say of `count` connections. */
async function reports(settings, count) {
  const workers = settings.map((variables) => cluster.fork(variables));
  const [[{ port }]] = await Promise.all(workers.map((worker) => once(worker, 'listening')));
  const clients = Array.from({ length: count }, () =>
    net.connect(port, '127.0.0.1').on('error', () => {}),
  );
  const heard = [];
  for await (const [, message] of on(cluster, 'message')) if (heard.push(message) === count) break;
  for (const client of clients) client.destroy();
  await Promise.all(workers.map((worker) => once(worker, 'exit', worker.kill())));
  return heard.sort();
}

if (cluster.isWorker) serve(process.env);
else {
  const { test } = require('../../support/harness.cjs');

  test('a full worker leaves connections to the others', async () => {
    const heard = await reports([{ LIMIT: 0 }, { LIMIT: 1 }, { LIMIT: 3 }], 4);
    assert.deepStrictEqual(heard, ['accepted 1', ...Array(3).fill('accepted 3')]);
  });

  test('with dropMaxConnection it drops them', async () => {
    assert.deepStrictEqual(await reports([{ LIMIT: 0, DROPS: 1 }], 1), ['dropped']);
  });

  test('a port that is taken is reported as a failure to bind', async () => {
    const taken = net.createServer().listen(0, '127.0.0.1');
    await once(taken, 'listening');
    const { port } = taken.address();
    const worker = cluster.fork({ PORT: port });
    assert.strictEqual((await once(worker, 'message'))[0], `bind EADDRINUSE 127.0.0.1:${port}`);
    worker.kill();
    taken.close();
  });
}
