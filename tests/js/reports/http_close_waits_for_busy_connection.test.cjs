// server.close() drops an idle keep-alive connection, lets a request in flight finish,
// and calls back only once the connection that carried it has ended.
'use strict';
const assert = require('node:assert');
const http = require('node:http');
const net = require('node:net');
const { once } = require('node:events');
const { test } = require('../../support/harness.cjs');
const { eventually, sleep } = require('../../support/service.cjs');

function client(port, path) {
  const socket = net.connect(port, '127.0.0.1');
  const state = { socket, text: '', closed: false };
  socket.on('data', (chunk) => {
    state.text += chunk;
  });
  socket.on('error', () => {});
  socket.on('close', () => {
    state.closed = true;
  });
  socket.write(`GET ${path} HTTP/1.1\r\nHost: localhost\r\n\r\n`);
  return state;
}
const until = (what, check) => eventually(check, () => what);

test('close() drops an idle connection, and waits for a busy one', async () => {
  let slow;
  const server = http.createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    if (request.url === '/slow') slow = response;
    else response.end('quick answer');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const idle = client(server.address().port, '/quick');
  const busy = client(server.address().port, '/slow');
  await until('both requests arrive', () => slow && idle.text.includes('quick answer'));

  let drained = false;
  server.close(() => {
    drained = true;
  });
  await until('the idle connection is dropped', () => idle.closed);
  assert.ok(!busy.closed && !drained, 'the request in flight holds the server');

  slow.end('slow answer');
  await until('the request in flight is answered', () => busy.text.includes('slow answer'));
  await sleep(200);
  assert.ok(busy.closed || !drained, 'close() must not call back while a connection is open');
  busy.socket.end();
  await until('close() calls back', () => drained);
});
