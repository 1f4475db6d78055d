'use strict';
const assert = require('node:assert/strict');
const { fork } = require('node:child_process');
const dgram = require('node:dgram');
const { on, once } = require('node:events');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { promisify } = require('node:util');
const { scratch, test } = require('../../support/harness.cjs');

const folder = scratch({
  'echo.js': "process.on('message', (message) => process.send(message));",
  'handles.js': `process.on('message', (kind, handle) => {
    if (kind === 'hold') handle.resume().write('held');
    else if (kind === 'socket') handle.end('from the child');
    else process.send(handle.address().port, () => handle.close());
  });`,
});

async function echoed(messages, serialization) {
  const child = fork(`${folder}/echo.js`, { serialization });
  for (const message of messages) child.send(message);
  const answers = [];
  for await (const [answer] of on(child, 'message'))
    if (answers.push(answer) === messages.length) break;
  child.disconnect();
  await once(child, 'exit');
  return answers;
}

test('messages of any size arrive whole and in order', async () => {
  const messages = [
    'é\n'.repeat(400000),
    null,
    ...Array.from({ length: 500 }, (_, id) => ({ id })),
  ];
  for (const serialization of ['json', 'advanced'])
    assert.deepEqual(await echoed(messages, serialization), messages);
});

test('advanced serialisation keeps what JSON loses', async () => {
  const messages = [new Map([[1n, new Date(5)]]), Buffer.from('bytes'), new Uint16Array([1, 2])];
  assert.deepEqual(await echoed(messages, 'advanced'), messages);
});

test('sending after disconnecting is an error', async () => {
  const child = fork(`${folder}/echo.js`);
  child.disconnect();
  const error = await new Promise((resolve) => child.send('late', resolve));
  assert.equal(error.code, 'ERR_IPC_CHANNEL_CLOSED');
});

test('sockets, servers and UDP sockets travel with a message', async () => {
  const child = fork(`${folder}/handles.js`);
  const server = net.createServer((socket) => child.send('socket', socket)).listen(0, '127.0.0.1');
  const udp = dgram.createSocket('udp4').bind(0, '127.0.0.1');
  await Promise.all([once(server, 'listening'), once(udp, 'listening')]);
  assert.equal(await text(net.connect(server.address().port, '127.0.0.1')), 'from the child');
  for (const handle of [server, udp]) {
    child.send('shared', handle);
    assert.equal((await once(child, 'message'))[0], handle.address().port);
    await once(handle.close(), 'close');
  }
  child.disconnect();
});

test('a server counts the connections that it has sent away, and closes after them', async () => {
  const child = fork(`${folder}/handles.js`);
  const server = net.createServer((socket) => child.send('hold', socket)).listen(0, '127.0.0.1');
  server.maxConnections = 1;
  await once(server, 'listening');
  const clients = [];
  for (let count = 1; count <= 3; count++) {
    clients.push(net.connect(server.address().port, '127.0.0.1'));
    await once(clients.at(-1), 'data');
    assert.equal(await promisify(server.getConnections).call(server), count);
  }
  const closed = once(server.close(), 'close');
  for (const client of clients) client.end();
  await closed;
  child.disconnect();
});
