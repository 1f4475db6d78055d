// Ways to talk to a server under test.
'use strict';
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');

/** Runs `body(port, server)` against a new server, which is closed afterwards. */
async function withServer(options, handler, body) {
  const server = http.createServer(options, handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await body(server.address().port, server);
  } finally {
    server.close().closeAllConnections();
  }
}

/** Sends `text`, and gives all that comes back until the server closes, without the dates. */
async function talk(port, text) {
  const socket = net.connect(port, '127.0.0.1').setEncoding('latin1');
  socket.write(text, 'latin1');
  return (await socket.toArray()).join('').replace(/Date: .*\r\n/g, '');
}

/** Gives the response, with its `body` read. */
async function ask(port, options = {}, body = undefined) {
  const [response] = await once(
    http.request({ host: '127.0.0.1', port, ...options }).end(body),
    'response',
  );
  return Object.assign(response, { body: Buffer.concat(await response.toArray()) });
}

const get = (path, ...lines) => [`GET ${path} HTTP/1.1`, 'Host: a', ...lines, '', ''].join('\r\n');

module.exports = { withServer, talk, ask, get };
