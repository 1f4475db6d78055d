'use strict';
const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const { once } = require('node:events');
const { WebSocketServer } = require('ws');
const { test } = require('../../support/harness.cjs');

test('the global WebSocket talks to a ws server, with and without compression', async () => {
  for (const perMessageDeflate of [false, true]) {
    const server = new WebSocketServer({ port: 0, host: '127.0.0.1', perMessageDeflate });
    server.on('connection', (peer) =>
      peer.on('message', (data, binary) => peer.send(data, { binary })),
    );
    await once(server, 'listening');
    const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}`, 'chat');
    await once(socket, 'open');
    assert.equal(socket.protocol, 'chat');
    socket.send('héllo');
    assert.equal((await once(socket, 'message'))[0].data, 'héllo');
    const bytes = randomBytes(300_000);
    socket.send(bytes);
    assert.ok(bytes.equals(await (await once(socket, 'message'))[0].data.bytes()));
    socket.close(4000, 'done');
    assert.partialDeepStrictEqual(
      (await once(socket, 'close')).map(({ code, wasClean }) => [code, wasClean]),
      [[4000, true]],
    );
    server.close();
  }
});
