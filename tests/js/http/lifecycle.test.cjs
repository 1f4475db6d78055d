// What becomes of a connection when an exchange does not go the usual way.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { duplexPair } = require('node:stream');
const { test, runSelf } = require('../../support/harness.cjs');
const { withServer, talk, ask, get } = require('./exchanges.cjs');

/** Serves `handler` in a process that survives a throw, and gives the lines that it prints. */
function printedBy(handler, prelude = '') {
  const source = `${prelude}
    process.on('uncaughtException', (error) => console.log(error.message));
    const server = http.createServer(${handler}).listen(0, '127.0.0.1', () =>
      http.get({ host: '127.0.0.1', port: server.address().port }, (res) =>
        res.resume().on('end', () => server.close())))`;
  return runSelf(['-e', source]).stdout.trim().split('\n');
}

test('an ordinary handler can take over the socket of an upgrade', () =>
  withServer(
    {},
    ({ socket }) => socket.pipe(socket).write('HTTP/1.1 101 Switching Protocols\r\n\r\n'),
    async (port) => {
      const socket = net.connect(port, '127.0.0.1').setEncoding('latin1');
      socket.write(get('/', 'Connection: upgrade', 'Upgrade: echo'));
      await once(socket, 'data');
      for (const frame of ['\x81one', '\x82two']) {
        socket.write(frame, 'latin1');
        assert.deepEqual(await once(socket, 'data'), [frame]);
      }
      assert.deepEqual(await socket.end().toArray(), []);
    },
  ));

test('junk is refused on a socket that a script only listens to', () =>
  withServer({}, undefined, async (port, server) => {
    server.on('connection', (socket) => socket.on('data', () => {}));
    assert.match(await talk(port, '\x81junk'), /^HTTP\/1.1 400/);
  }));

test('a response finishes although its handler then throws', () => {
  const channel = `diagnostics_channel.subscribe('http.server.response.finish', () => console.log('finished'))`;
  const lines = printedBy("(req, res) => { res.end(); throw new Error('thrown') }", channel);
  assert.deepEqual(lines, ['thrown', 'finished']);
});

test("a response closes although a listener for 'finish' throws", () => {
  const handler = `(req, res) => res.on('close', () => console.log('closed'))
    .on('finish', () => { throw new Error('thrown') }).end()`;
  assert.deepEqual(printedBy(handler), ['thrown', 'closed']);
});

test("messages belong to the server's domain", () => {
  const handler =
    '(req, res) => { console.log(req.domain === own, res.domain === own); res.end() }';
  assert.deepEqual(printedBy(handler, 'const own = domain.create(); own.enter();'), ['true true']);
});

test("a patch of every emitter sees 'connection'", () => {
  const patch = `require('http'); const { emit } = events.prototype;
    events.prototype.emit = function (name, ...args) {
      if (name === 'connection') console.log(name);
      return emit.call(this, name, ...args);
    };`;
  assert.deepEqual(printedBy('(req, res) => res.end()', patch), ['connection']);
});

test('the callback of end still has the socket', () =>
  withServer({}, undefined, async (port, server) => {
    const answer = ask(port);
    const [req, res] = await once(server, 'request');
    assert.equal(await new Promise((resolve) => res.end(() => resolve(res.socket))), req.socket);
    await answer;
  }));

test('a request is aborted before its signal, and its response sends no head', () =>
  withServer({}, undefined, async (port, server) => {
    const socket = net.connect(port, '127.0.0.1');
    socket.write(get('/'));
    const [req, res] = await once(server, 'request');
    socket.destroy();
    let wasAborted;
    req.signal.onabort = () => {
      wasAborted = req.aborted;
    };
    await once(res, 'close');
    assert.deepEqual([wasAborted, res.end('late').headersSent], [true, false]);
  }));

test('a whole response ends before its request closes, though the peer has ended', async () => {
  const [near, far] = duplexPair();
  far.resume().end('HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\na');
  const request = http.get({ createConnection: () => near }, (response) => response.resume());
  const hadEnded = new Promise((resolve) =>
    request.on('close', () => resolve(request.res.readableEnded)),
  );
  assert.equal(await hadEnded, true);
});

test("an error that a script emits on a client's socket ends the exchange", async () => {
  const [near, far] = duplexPair();
  const request = http.get({ createConnection: () => near }).on('error', () => {});
  await once(far, 'data');
  near.emit('error', new Error('by hand'));
  assert.equal(near.destroyed, true);
  await new Promise((resolve) => request.on('close', resolve));
});

test('a socket is kept after HEAD only if the response names its framing', () =>
  withServer(
    {},
    (req, res) => res.writeHead(200, req.url === '/' ? {} : { 'content-length': 1 }).end(),
    async (port) => {
      const keeps = async (path) => (await ask(port, { method: 'HEAD', path })).req.shouldKeepAlive;
      assert.deepEqual([await keeps('/'), await keeps('/sized')], [false, true]);
    },
  ));

test('ICE and RTSP pass for HTTP, each with its own methods', () =>
  withServer(
    {},
    (_req, res) => res.end(),
    async (port) => {
      const lines = ['SOURCE / ICE', 'OPTIONS * RTSP', 'GET / ICE', 'PUT / RTSP', 'GET / ICY'];
      const answers = await Promise.all(lines.map((line) => talk(port, `${line}/1.0\r\n\r\n`)));
      assert.equal(answers.map((text) => text.split(' ')[1]).join(), '200,200,400,400,400');
      const [near, far] = duplexPair();
      far.resume().end('RTSP/1.0 201 Made\r\n\r\nbody');
      const { statusCode, body } = await ask(0, { createConnection: () => near });
      assert.deepEqual([statusCode, `${body}`], [201, 'body']);
    },
  ));

test('each piece of a body is delivered before what follows it in the same read', () => {
  const seen = [];
  return withServer(
    {},
    (req) => req.on('readable', () => seen.push(`${req.read()}`)),
    async (port, server) => {
      server.on('clientError', (error, socket) => seen.push(error.code) && socket.destroy());
      await talk(port, `${get('/', 'Transfer-Encoding: chunked')}1\r\na\r\n1\r\nb\r\nz\r\n`);
      assert.deepEqual(seen, ['a', 'b', 'HPE_INVALID_CHUNK_SIZE']);
    },
  );
});

test("a target's authority holds only what a URL's may", () =>
  withServer(
    {},
    (_req, res) => res.end(),
    async (port) => {
      const statusOf = async (url) =>
        (await talk(port, `GET ${url} HTTP/1.0\r\n\r\n`)).split(' ')[1];
      for (const url of ['http://u:p@[::1]:8/<', 'http://a?|'])
        assert.equal(await statusOf(url), '200');
      for (const url of ['http://a<b/', 'http://a#b', 'http://a@@b', 'a:b'])
        assert.equal(await statusOf(url), '400');
    },
  ));
