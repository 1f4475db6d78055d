// Each client request sees its own AsyncLocalStorage store, also when it waited in the
// agent's queue or was given a keep-alive socket that an earlier request opened.
'use strict';
const assert = require('node:assert');
const http = require('node:http');
const { AsyncLocalStorage } = require('node:async_hooks');
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const { test } = require('../../support/harness.cjs');

test('a client request keeps its own store on a reused socket', async () => {
  let connections = 0;
  const server = http
    .createServer((_request, response) => {
      response.write('first half');
      setTimeout(() => response.end('second half'), 5);
    })
    .on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const tenant = new AsyncLocalStorage();
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  const fetchAs = (name) =>
    new Promise((resolve, reject) =>
      tenant.run(name, () => {
        const seen = new Set();
        http
          .get({ host: '127.0.0.1', port: server.address().port, agent }, (response) => {
            seen.add(tenant.getStore());
            response.on('data', () => seen.add(tenant.getStore()));
            response.on('end', () => resolve([...seen.add(tenant.getStore())]));
          })
          .on('error', reject);
      }),
    );

  const stores = await Promise.all(['red', 'green', 'blue'].map(fetchAs));
  await sleep(20);
  stores.push(await fetchAs('late'));
  assert.deepStrictEqual(stores, [['red'], ['green'], ['blue'], ['late']]);
  assert.strictEqual(connections, 1, 'the socket was reused');
  agent.destroy();
  server.close();
});
