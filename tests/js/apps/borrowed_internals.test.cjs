// What popular packages rely on beyond Node's documents. Each case names one that does.
'use strict';
const assert = require('node:assert/strict');
const { createHook, executionAsyncId } = require('node:async_hooks');
const { fork } = require('node:child_process');
const { EventEmitter, once } = require('node:events');
const http = require('node:http');
const https = require('node:https');
const net = require('node:net');
const { PassThrough } = require('node:stream');
const tls = require('node:tls');
const { runSelf, scratch, test } = require('../../support/harness.cjs');
const { ask, withServer } = require('../http/exchanges.cjs');

test('the stack of a secure request names node:https (agent-base)', () => {
  const agent = Object.assign(new https.Agent(), {
    addRequest() {
      throw new Error('looked');
    },
  });
  assert.throws(() => https.request({ agent }), { stack: /node:https:\d+/ });
});

test("events.once calls a look-alike emitter's own `once` (tinypool)", async () => {
  const inner = new EventEmitter();
  const outer = { on() {}, once: inner.once.bind(inner), removeListener() {} };
  setImmediate(() => inner.emit('exit', 7));
  assert.deepEqual(await once(outer, 'exit'), [7]);
});

test('a counted reference keeps a child waiting for its message (execa)', async () => {
  const folder = scratch({
    'child.js': `
      process.channel.refCounted();
      process.on('SIGUSR2', () => process.send('alive', () => process.channel.unrefCounted()));
      process.send('ready');`,
  });
  const child = fork(`${folder}/child.js`);
  const exit = once(child, 'exit');
  await once(child, 'message');
  child.kill('SIGUSR2');
  assert.equal((await once(child, 'message'))[0], 'alive');
  assert.deepEqual(await exit, [0, null]);
});

test('repl and inspector load (ts-node, debugger checks)', () => {
  assert.ok(new (require('node:repl').Recoverable)(new Error()) instanceof SyntaxError);
  assert.equal(require('node:inspector').url(), undefined);
});

test('async hooks can follow each request over a shared socket (cls-hooked)', async () => {
  const owners = new Map();
  let starting;
  const hook = createHook({
    init: (id) => owners.set(id, starting ?? owners.get(executionAsyncId())),
  }).enable();
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  const answerAs = (port, name) =>
    new Promise((resolve) => {
      starting = name;
      http.get({ host: '127.0.0.1', port, agent }, (response) => {
        response.resume();
        resolve(owners.get(executionAsyncId()));
      });
      starting = undefined;
    });
  await withServer(
    {},
    (_req, res) => res.end(),
    async (port) => {
      assert.deepEqual(await Promise.all([answerAs(port, 'a'), answerAs(port, 'b')]), ['a', 'b']);
    },
  );
  hook.disable();
});

/** Takes a socket over before it dials, as msw and nock do, and answers each write with `reply`. */
function takeOver(socket, reply) {
  socket._writeGeneric = (_isMany, _data, _encoding, done) => {
    done();
    socket.once('ready', () => {
      socket._unrefTimer();
      socket.push(reply);
    });
  };
  const handle = socket._handle;
  Object.assign(handle, {
    connect: (request) =>
      void setImmediate(() => request.oncomplete(0, handle, request, true, true)),
    getpeername: (into) => Object.assign(into, { address: 'pretended' }) && 0,
    readStart: () => 0,
  });
  return socket;
}

test('a socket can be taken over before it dials (msw, nock)', () =>
  withServer({}, assert.fail, async (port) => {
    const socket = takeOver(
      net.connect(port, '127.0.0.1'),
      'HTTP/1.1 299 OK\r\nContent-Length: 0\r\n\r\n',
    );
    const peer = once(socket, 'connect').then(() => socket.remoteAddress);
    assert.equal((await ask(port, { createConnection: () => socket })).statusCode, 299);
    assert.equal(await peer, 'pretended');
    socket.destroy();
  }));

test('a handshake can be pretended (msw, nock)', () =>
  withServer({}, assert.fail, async (port) => {
    const socket = takeOver(tls.connect({ port, host: '127.0.0.1', checkServerIdentity() {} }));
    Object.assign(socket._handle, {
      start() {},
      verifyError() {},
      getEphemeralKeyInfo: () => ({}),
      getSession() {},
      getALPNNegotiatedProtocol: () => 'h9',
    });
    socket.once('connect', () => socket._handle.onhandshakedone());
    await once(socket, 'secureConnect');
    assert.equal(socket.alpnProtocol, 'h9');
    socket.destroy();
  }));

test('HTTPParser can be driven by hand (msw 2, nock 14)', () => {
  const { HTTPParser, methods } = require('node:_http_common');
  const seen = [];
  const parser = new HTTPParser();
  parser.initialize(HTTPParser.REQUEST, {});
  parser[HTTPParser.kOnHeadersComplete] = (major, minor, fields, method, url) => {
    seen.push(`${methods[method]} ${url} ${major}.${minor} ${fields}`);
  };
  parser[HTTPParser.kOnBody] = (chunk) => seen.push(String(chunk));
  parser[HTTPParser.kOnMessageComplete] = () => seen.push('end');
  const input = Buffer.from(
    'PUT /a HTTP/1.1\r\nContent-Length: 2\r\n\r\nhiGET /b HTTP/1.1\r\n\r\n',
  );
  assert.equal(parser.execute(input), input.length);
  assert.deepEqual(seen, ['PUT /a 1.1 Content-Length,2', 'hi', 'end', 'GET /b 1.1 ', 'end']);
  assert.equal(parser.execute(Buffer.from('?')).code, 'HPE_INVALID_METHOD');
});

test("a request can inherit without the constructor's call (nock 13)", () => {
  const request = Object.setPrototypeOf(new http.OutgoingMessage(), http.ClientRequest.prototype);
  request.path = '/a';
  assert.equal(request.path, '/a');
});

test('a message that is built by hand supplies its own body (serverless-http)', async () => {
  const request = Object.assign(new http.IncomingMessage(new PassThrough()), { complete: true });
  request._read = () => {
    request.push('body');
    request.push(null);
  };
  assert.equal(String(await request.toArray()), 'body');
});

test("a TLS socket's handle knows what it runs over (http2-wrapper, which got loads)", () => {
  const socket = new tls.TLSSocket(new PassThrough());
  assert.equal(typeof socket._handle._parentWrap.constructor, 'function');
  socket.destroy();
});

test('built-in modules keep their own Promise and Date (Bluebird, fake timers)', () => {
  const { stdout, stderr } = runSelf([
    '-e',
    `const Own = Promise;
     globalThis.Promise = globalThis.Date = class { constructor() { throw new Error('replaced'); } };
     const asked = require('fs').promises.stat('.');
     asked.then(({ mtime }) => console.log(asked instanceof Own, mtime.getTime() > 0));`,
  ]);
  assert.equal(stdout, 'true true\n', stderr);
});

test("process's constructors can be called on a copy (Jest)", () => {
  const copy = Object.create(Object.getPrototypeOf(process));
  for (let at = process; Object.getPrototypeOf(at); ) {
    at = Object.getPrototypeOf(at);
    at.constructor.call(copy);
  }
  assert.deepEqual(copy.eventNames(), []);
});

test('a factory can be called with `new`, as many programs do', () => {
  const [crypto, zlib] = [require('node:crypto'), require('node:zlib')];
  assert.ok(new crypto.createHash('md5') instanceof crypto.Hash);
  assert.ok(new crypto.createSign('sha256') instanceof crypto.Sign);
  assert.ok(new zlib.createGzip() instanceof zlib.Gzip);
  for (const module of [http, https, net, tls]) {
    assert.ok(new module.createServer({}) instanceof module.Server);
  }
});

test('printing works after built-in prototypes have been extended or frozen', () => {
  const source =
    "Array.prototype[Symbol('own')] = Object.prototype[Symbol()] = 1; Object.freeze(String.prototype); console.log([{}])";
  assert.equal(runSelf(['-e', source]).stdout, '[ {} ]\n');
});
