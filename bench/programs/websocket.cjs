'use strict';
const { once } = require('node:events');
const { WebSocket: Client, WebSocketServer } = require('ws');
const { measure } = require('../measure.cjs');

const CLIENTS = 16;

const echo = (Socket, message) => async (count) => {
  const server = new WebSocketServer({ port: 0, host: '127.0.0.1' });
  server.on('connection', (peer) =>
    peer.on('message', (data, binary) => peer.send(data, { binary })),
  );
  await once(server, 'listening');
  let left = count;
  const client = () =>
    new Promise((done) => {
      const socket = new Socket(`ws://127.0.0.1:${server.address().port}/`);
      socket.binaryType = 'arraybuffer';
      socket.onopen = socket.onmessage = () => (left-- > 0 ? socket.send(message) : socket.close());
      socket.onclose = done;
    });
  await Promise.all(Array.from({ length: CLIENTS }, client));
  server.close();
};

measure('WebSocket echo of 100 bytes, ws at both ends', echo(Client, 'x'.repeat(100)));
measure('WebSocket echo of 256 KiB, ws at both ends', echo(Client, Buffer.alloc(256 << 10)));
measure('WebSocket echo of 100 bytes, the global client', echo(WebSocket, 'x'.repeat(100)));
