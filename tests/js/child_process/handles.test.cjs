'use strict';

const assert = require('node:assert');
const { exec, fork } = require('node:child_process');
const { once } = require('node:events');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { scratch, test } = require('../../support/harness.cjs');

const folder = scratch({
  'log.js': "process.on('message', (m, handle) => { console.log(m, !!handle); handle?.close() })",
});

test('messages wait behind an unconfirmed handle, and so does disconnecting', async () => {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const child = fork(`${folder}/log.js`, { silent: true });
  const room = [child.send(1, server), child.send(2, server), child.send(3)];
  assert.deepStrictEqual(room, [true, true, false]);
  child.disconnect();
  assert.strictEqual(await text(child.stdout), '1 true\n2 true\n3 false\n');
  server.close();
});

test("a failure to kill at the timeout goes to exec's callback", async () => {
  const { promise, resolve } = Promise.withResolvers();
  const child = exec('cat', { timeout: 1 }, resolve);
  child.kill = () => assert.fail('refused');
  assert.strictEqual((await promise).message, 'refused');
  child.stdin.end();
});
