'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { BlockList, BoundSocket, SocketAddress, connect, createServer } = require('node:net');
const { Worker } = require('node:worker_threads');
const { test } = require('../../support/harness.cjs');

test('a block list shares its rules with its clones, in any thread', async () => {
  const list = new BlockList();
  const clone = structuredClone(list);
  const source = "require('node:worker_threads').workerData.addSubnet('10.0.0.0', 8)";
  await once(new Worker(source, { eval: true, workerData: list }), 'exit');
  assert.deepEqual(
    [list.check('10.1.2.3'), clone.check('10.1.2.3'), clone.check('11.0.0.0')],
    [true, true, false],
  );
});

test('a socket address can be cloned', () => {
  const fields = { address: '::1', port: 80, family: 'ipv6', flowlabel: 3 };
  assert.deepEqual(structuredClone(new SocketAddress(fields)).toJSON(), fields);
});

const answerOf = async (port) => `${await connect(port, '127.0.0.1').toArray()}`;

/** Moves `handle` to a new thread, where `use` is called with it. */
function inWorker(handle, use) {
  const source = `(${use})(require('node:worker_threads').workerData)`;
  return once(
    new Worker(source, { eval: true, workerData: handle, transferList: [handle] }),
    'exit',
  );
}

test('a listening server moves to another thread', async () => {
  const server = createServer(assert.fail);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const ended = inWorker(server, (moved) =>
    moved.on('connection', (socket) => socket.end('moved', () => moved.close())),
  );
  assert.equal(server.listening, false);
  assert.equal(await answerOf(port), 'moved');
  await ended;
});

test('a socket moves to another thread, unless it has been used', async () => {
  await using server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const answer = answerOf(server.address().port);
  const [fresh] = await once(server, 'connection');
  await inWorker(fresh, (moved) => moved.end('moved'));
  assert.deepEqual([await answer, fresh.destroyed], ['moved', true]);

  const other = answerOf(server.address().port);
  const [used] = await once(server, 'connection');
  used.write('here');
  assert.throws(() => structuredClone(used, { transfer: [used] }), {
    code: 'ERR_WORKER_HANDLE_NOT_TRANSFERABLE',
  });
  used.end();
  assert.equal(await other, 'here');
});

test('a bound socket keeps its port when it moves', () => {
  const bound = new BoundSocket({ host: '127.0.0.1' });
  const address = bound.address();
  using moved = structuredClone(bound, { transfer: [bound] });
  assert.deepEqual(moved.address(), address);
  assert.throws(() => bound.address(), { code: 'ERR_SOCKET_HANDLE_ADOPTED' });
});
