'use strict';
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { measure } = require('../measure.cjs');

const CONNECTIONS = 32;

/** Shares `count` exchanges between clients that each make one at a time. */
async function drive(server, count, client) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  let left = count;
  const takeTurn = () => left-- > 0;
  const run = () => new Promise((done) => client(port, takeTurn, done));
  await Promise.all(Array.from({ length: CONNECTIONS }, run));
  server.close();
}

measure('TCP echo, 32 connections, both ends in one process', (count) => {
  const message = Buffer.alloc(64, 'e');
  const server = net.createServer((socket) => socket.on('data', (data) => socket.write(data)));
  return drive(server, count, (port, takeTurn, done) => {
    const next = () => (takeTurn() ? socket.write(message) : socket.end().on('close', done));
    const socket = net.connect(port, '127.0.0.1', next).on('data', next);
  });
});

measure('http.get, 32 at once, both ends in one process', async (count) => {
  const agent = new http.Agent({ keepAlive: true });
  const server = http.createServer((_request, response) => response.end('Hello, world\n'));
  await drive(server, count, (port, takeTurn, done) => {
    const onResponse = (response) => response.resume().on('end', next);
    const next = () =>
      takeTurn() ? http.get({ host: '127.0.0.1', port, agent }, onResponse) : done();
    next();
  });
  agent.destroy();
});
