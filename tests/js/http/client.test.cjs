'use strict';
const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { once } = require('node:events');
const http = require('node:http');
const { duplexPair } = require('node:stream');
const { test } = require('../../support/harness.cjs');
const { withServer, ask } = require('./exchanges.cjs');

/** A request whose server sends `text` and closes. */
function answeredWith(text) {
  const [near, far] = duplexPair();
  far.resume().end(text, 'latin1');
  return ask(0, { createConnection: () => near });
}

test('requests share a socket, and each keeps its own async context', () =>
  withServer(
    {},
    (req, res) => res.end(`${req.socket.remotePort}`),
    async (port) => {
      const storage = new AsyncLocalStorage();
      const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
      const request = (resolve) =>
        http.get({ host: '127.0.0.1', port, agent }, (res) =>
          res.on('data', (data) => resolve([storage.getStore(), `${data}`])),
        );
      const seen = await Promise.all(
        [1, 2, 3].map((n) => storage.run(n, () => new Promise(request))),
      );
      assert.deepEqual(
        seen,
        [1, 2, 3].map((n) => [n, seen[0][1]]),
      );
      agent.destroy();
    },
  ));

test('a large upload comes back unchanged', () =>
  withServer(
    {},
    (req, res) => req.pipe(res),
    async (port) => {
      const body = Buffer.alloc(3_000_001, 'abcdefg');
      assert.ok((await ask(port, { method: 'POST' }, body)).body.equals(body));
    },
  ));

test('untidy responses are read', async () => {
  for (const text of [
    'HTTP/1.1 200\r\n\r\nhi',
    'HTTP/1.1 100 Continue\r\n\r\nHTTP/1.0 200 OK\r\nConnection: a b\r\n\r\nhi',
    'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n',
  ]) {
    assert.equal(`${(await answeredWith(text)).body}`, 'hi');
  }
});

test('a response that is cut short, missing or malformed is an error', async () => {
  await assert.rejects(answeredWith('HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhi'), {
    message: 'aborted',
  });
  await assert.rejects(answeredWith(''), { message: 'socket hang up', code: 'ECONNRESET' });
  await assert.rejects(answeredWith('HTTP/1.1 20 OK\r\n\r\n'), { code: 'HPE_INVALID_STATUS' });
});

test('a pooled socket on which the server speaks out of turn is dropped', () =>
  withServer(
    {},
    (_req, res) => res.end('real'),
    async (port, server) => {
      const agent = new http.Agent({ keepAlive: true });
      const [[accepted], first] = await Promise.all([
        once(server, 'connection'),
        ask(port, { agent }),
      ]);
      accepted.write('HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nfake');
      await once(first.req.socket, 'close');
      assert.equal(`${(await ask(port, { agent })).body}`, 'real');
      agent.destroy();
    },
  ));

test('a chunk size that cannot be one is refused before its line has ended', async () => {
  const [near, far] = duplexPair();
  const request = http.get({ createConnection: () => near }, (response) =>
    response.on('error', () => {}),
  );
  far.resume().write('HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\nzz');
  assert.equal((await once(request, 'error'))[0].code, 'HPE_INVALID_CHUNK_SIZE');
});

test('CONNECT names its target as the host, and a request has its high-water mark at once', () => {
  const request = http.request({
    method: 'CONNECT',
    path: 'far.test:443',
    highWaterMark: 99,
    createConnection() {},
  });
  assert.deepEqual(
    [request.getHeader('host'), request.writableHighWaterMark],
    ['far.test:443', 99],
  );
});

test('what a response is holding counts with its head and its framing', () =>
  withServer(
    {},
    (_request, response) => {
      response.write('abc');
      response.end(`${response.writableLength - response._header.length}`);
    },
    async (port) => assert.equal(`${(await ask(port)).body}`, 'abc8'),
  ));

test('a socket that waits in a pool has let go of its parser', () =>
  withServer(
    {},
    (_request, response) => response.end('done'),
    async (port) => {
      const agent = new http.Agent({ keepAlive: true });
      const [[socket]] = await Promise.all([once(agent, 'free'), ask(port, { agent })]);
      assert.equal(socket.parser, null);
      agent.destroy();
    },
  ));
