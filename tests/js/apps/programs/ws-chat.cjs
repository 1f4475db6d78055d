'use strict';
// WebSocket echo and broadcast, sharing a port with an HTTP server.
const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const { once } = require('node:events');
const http = require('node:http');
const { WebSocket, WebSocketServer } = require('ws');
const { listen, close } = require('./support/net.cjs');

const server = http.createServer((_req, res) => res.end('ok'));
const hub = new WebSocketServer({
  noServer: true,
  perMessageDeflate: { threshold: 256 },
  maxPayload: 500_000,
});
server.on('upgrade', (req, socket, head) => {
  if (req.url === '/private')
    return socket.end('HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n');
  hub.handleUpgrade(req, socket, head, (peer) => {
    peer.on('error', () => {});
    peer.on('message', (data, binary) => {
      for (const target of req.url === '/echo' ? [peer] : hub.clients)
        target.send(data, { binary });
    });
  });
});

async function main() {
  const base = await listen(server, 'ws');
  const connect = async (route) => {
    const ws = new WebSocket(base + route);
    await once(ws, 'open');
    return ws;
  };

  const echo = await connect('/echo');
  for (const payload of ['héllo 🌍', 'repeat '.repeat(5000), randomBytes(200_000)]) {
    echo.send(payload);
    const [data, binary] = await once(echo, 'message');
    assert.equal(binary, Buffer.isBuffer(payload));
    assert.ok(data.equals(Buffer.from(payload)));
  }
  echo.send('two ', { fin: false });
  echo.send('parts', { fin: true });
  assert.equal(String((await once(echo, 'message'))[0]), 'two parts');
  echo.ping('beat');
  assert.equal(String((await once(echo, 'pong'))[0]), 'beat');
  assert.match(echo.extensions, /permessage-deflate/);
  echo.send(Buffer.alloc(600_000));
  assert.equal((await once(echo, 'close'))[0], 1009);

  const room = await Promise.all([1, 2, 3].map(() => connect('/room')));
  const heard = Promise.all(room.map((ws) => once(ws, 'message')));
  room[0].send('lunch?');
  assert.deepEqual(
    (await heard).map(([data]) => String(data)),
    ['lunch?', 'lunch?', 'lunch?'],
  );
  await assert.rejects(connect('/private'), /401/);

  const goodbyes = Promise.all(room.map((ws) => once(ws, 'close')));
  for (const peer of hub.clients) peer.close(1001, 'deploy');
  for (const [code, reason] of await goodbyes)
    assert.deepEqual([code, String(reason)], [1001, 'deploy']);
  hub.close();
  await close(server);
  console.log('ok ws-chat');
}
main();
