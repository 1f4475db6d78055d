'use strict';

const assert = require('node:assert');
const { createHook, executionAsyncId, executionAsyncResource } = require('node:async_hooks');
const { once } = require('node:events');
const http = require('node:http');
const { test } = require('../../support/harness.cjs');

const types = new Map();
const ended = new Set();
createHook({ init: (id, type) => types.set(id, type), after: (id) => ended.add(id) }).enable();

/** The type of the resource that is running when `event` comes, and whether that has ended. */
const scopeOf = (emitter, event) =>
  new Promise((resolve) =>
    emitter.once(event, () => {
      const id = executionAsyncId();
      resolve([types.get(id), ended.has(id), id]);
    }),
  );

test('an uncaught error is handled inside the resource that threw, which then ends', async () => {
  setTimeout(assert.fail);
  const [type, hasEnded, id] = await scopeOf(process, 'uncaughtException');
  assert.deepStrictEqual([type, hasEnded, ended.has(id)], ['Timeout', false, true]);
});

test('an unhandled rejection is reported inside its promise', async () => {
  Promise.reject(new Error());
  assert.strictEqual((await scopeOf(process, 'unhandledRejection'))[0], 'PROMISE');
});

test('a message is delivered inside its port', async () => {
  const { port1, port2 } = new MessageChannel();
  port1.postMessage(1);
  assert.strictEqual((await scopeOf(port2, 'message'))[0], 'MESSAGEPORT');
});

test('each request has a resource of its own', async () => {
  const resources = new Set();
  const server = http.createServer((_request, response) => {
    resources.add(executionAsyncResource());
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  for (const path of ['/a', '/b']) {
    const options = { host: '127.0.0.1', port: server.address().port, path, agent: false };
    (await once(http.get(options), 'response'))[0].resume();
  }
  server.close();
  assert.strictEqual(resources.size, 2);
});
