'use strict';
const { once } = require('node:events');
const http2 = require('node:http2');
const net = require('node:net');
const { buffer } = require('node:stream/consumers');

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** A server that calls `handler` for `event`, and a client of it. Both end with the scope. */
async function pair(
  handler,
  { event = 'stream', server: serverOptions, client: clientOptions } = {},
) {
  const server = http2.createServer(serverOptions).on(event, handler);
  const port = await listen(server);
  const client = http2.connect(`http://127.0.0.1:${port}`, clientOptions);
  return {
    server,
    client,
    port,
    [Symbol.dispose]() {
      client.destroy();
      server.close();
    },
  };
}

/** The whole answer: `{ headers, trailers, body, text }`. */
async function ask(client, headers, payload) {
  const request = client.request({
    ...(payload === undefined ? {} : { ':method': 'POST' }),
    ...headers,
  });
  const answer = {};
  request.on('trailers', (trailers) => (answer.trailers = trailers));
  request.end(payload);
  [answer.headers] = await once(request, 'response');
  answer.body = await buffer(request);
  answer.text = String(answer.body);
  return answer;
}

const closing = (emitter) =>
  new Promise((resolve) => emitter.on('error', () => {}).on('close', resolve));

function frame(type, flags, id, payload = []) {
  const head = Buffer.alloc(9);
  head.writeUIntBE(payload.length, 0, 3);
  head.set([type, flags], 3);
  head.writeUInt32BE(id, 5);
  return Buffer.concat([head, Buffer.from(payload)]);
}

/** A client that writes its own frames. */
function rawClient(port) {
  const socket = net.connect(port, '127.0.0.1').on('error', () => {});
  socket.write(Buffer.concat([Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n'), frame(4, 0, 0)]));
  return socket.resume();
}

module.exports = { ask, closing, frame, listen, pair, rawClient };
