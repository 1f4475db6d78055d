'use strict';

const assert = require('node:assert');
const { exec, fork } = require('node:child_process');
const { once } = require('node:events');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { scratch, test } = require('../../support/harness.cjs');

const folder = scratch({
  'serve.js': `process.once('message', (_, shared) => {
    const server = require('node:net').createServer((socket) => {
      socket.end('child');
      server.close();
    });
    server.listen(shared, () => process.send('ready'));
  })`,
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

test("messages that wait behind a handle are dropped with the child, without an 'error'", async () => {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const child = fork(`${folder}/log.js`, { silent: true });
  child.send(1, server);
  child.send(2, server);
  child.send(3);
  child.kill('SIGKILL');
  assert.deepStrictEqual(await once(child, 'exit'), [null, 'SIGKILL']);
  server.close();
});

test('a server that listens on a received one takes its place, to the end', async () => {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  const child = fork(`${folder}/serve.js`);
  const exited = once(child, 'exit');
  child.send('take', server);
  await once(child, 'message');
  server.close();
  assert.strictEqual(await text(net.connect(port, '127.0.0.1')), 'child');
  assert.deepStrictEqual(await exited, [0, null]);
});

test('closing a server stops the one that took its place', async () => {
  const first = net.createServer().listen(0, '127.0.0.1');
  await once(first, 'listening');
  const { port } = first.address();
  await once(net.createServer().listen(first), 'listening');
  await once(first.close(), 'close');
  await assert.rejects(once(net.connect(port, '127.0.0.1'), 'connect'), { code: 'ECONNREFUSED' });
});
