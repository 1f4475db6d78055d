'use strict';
const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { duplexPair } = require('node:stream');
const { test } = require('../../support/harness.cjs');
const { withServer, talk, ask, get } = require('./exchanges.cjs');

const CLOSE = 'Connection: close';
const OK = `HTTP/1.1 200 OK\r\n${CLOSE}\r\n`;
const CHUNKED = `${OK}Transfer-Encoding: chunked\r\n\r\n`;

for (const touchesSocket of [false, true]) {
  const cases = {
    'a whole body gets a length': [(res) => res.end('é'), `${OK}Content-Length: 2\r\n\r\n\xc3\xa9`],
    'an encoding is honoured': [
      (res) => res.end('6869', 'hex'),
      `${OK}Content-Length: 2\r\n\r\nhi`,
    ],
    'a body after writeHead is one chunk': [
      (res) => res.writeHead(200).end('hi'),
      `${CHUNKED}2\r\nhi\r\n0\r\n\r\n`,
    ],
    'writes in one tick make one chunk': [
      (res) => {
        res.write('a');
        res.write(Buffer.from('bc'));
        res.write('\xe9', 'latin1');
        res.addTrailers({ Sum: 4 });
        res.end('d');
      },
      `${CHUNKED}5\r\nabc\xe9d\r\n0\r\nSum: 4\r\n\r\n`,
    ],
    'a write on the socket comes after earlier ones': [
      (res) => {
        res.setHeader('Content-Length', 2).write('a');
        res.socket.write('b');
        setImmediate(() => res.end());
      },
      `HTTP/1.1 200 OK\r\nContent-Length: 2\r\n${CLOSE}\r\n\r\nab`,
    ],
    'a 204 has no body': [
      (res) => res.writeHead(204).end('no'),
      `HTTP/1.1 204 No Content\r\n${CLOSE}\r\n\r\n`,
    ],
  };
  for (const [name, [respond, expected]] of Object.entries(cases)) {
    const handler = (req, res) => (!touchesSocket || req.socket) && respond(res);
    test(`${name}${touchesSocket ? ', once the socket is in use' : ''}`, () =>
      withServer({}, handler, async (port) =>
        assert.equal(await talk(port, get('/', CLOSE)), expected),
      ));
  }
}

test('a response larger than the kernel takes arrives whole before it is finished', () => {
  const body = Buffer.alloc(24 << 20, 'spindle');
  const { promise: finished, resolve } = Promise.withResolvers();
  return withServer(
    {},
    (_req, res) => res.end(body, resolve),
    async (port) => {
      assert.ok((await ask(port, { agent: false })).body.equals(body));
      await finished;
    },
  );
});

test('pipelined responses leave in the order of their requests', () =>
  withServer(
    {},
    (req, res) =>
      req.url === '/0'
        ? res.end('0')
        : setTimeout(() => res.end(req.url.slice(1)), req.url.slice(1)),
    async (port) => {
      const reply = await talk(port, get('/20') + get('/0') + get('/5') + get('/0', CLOSE));
      assert.deepEqual(reply.match(/(?<=\r\n\r\n)\d+/g), ['20', '0', '5', '0']);
    },
  ));

test('events come in order, and an unread request still ends', () => {
  const events = [];
  const { promise: closed, resolve } = Promise.withResolvers();
  const handler = (req, res) => {
    res.end('x');
    events.push(`complete ${req.complete}`);
    for (const name of ['finish', 'close']) res.on(name, () => events.push(`res ${name}`));
    req.on('end', () => events.push('req end')).on('close', resolve);
  };
  return withServer({}, handler, async (port) => {
    await Promise.all([ask(port), closed]);
    assert.deepEqual(events, ['complete false', 'res finish', 'req end', 'res close']);
  });
});

test('a request that nobody touched reads as ended afterwards', () => {
  let seen;
  return withServer(
    {},
    (req, res) => {
      seen = req;
      res.end();
    },
    async (port) => {
      await talk(port, get('/', 'X-A: 1', 'x-a: 2', 'Host: b', CLOSE));
      assert.deepEqual(
        [seen.complete, seen.readableEnded, seen.destroyed, seen.aborted],
        [true, true, true, false],
      );
      assert.deepEqual({ ...seen.headers }, { host: 'a', 'x-a': '1, 2', connection: 'close' });
      assert.deepEqual(seen.rawHeaders.slice(2, 6), ['X-A', '1', 'x-a', '2']);
    },
  );
});

test('the peer is still known when a last response finishes', () => {
  const { promise: address, resolve } = Promise.withResolvers();
  return withServer(
    {},
    (req, res) => res.end().on('finish', () => resolve(req.socket.remoteAddress)),
    async (port) => {
      await talk(port, get('/', CLOSE));
      assert.equal(await address, '127.0.0.1');
    },
  );
});

test('a store does not pass from one request on a connection to the next', () => {
  const storage = new AsyncLocalStorage();
  const handler = (req, res) => {
    const found = storage.getStore();
    storage.enterWith(req.url);
    setImmediate(() => res.end(`[${found} ${storage.getStore()}]`));
  };
  return withServer({}, handler, async (port) => {
    for (const path of ['/a', '/b'])
      assert.equal(`${(await ask(port, { path })).body}`, `[undefined ${path}]`);
  });
});

test("a socket's events do not carry the store of the request that first used it", () =>
  withServer({}, undefined, async (port, server) => {
    const storage = new AsyncLocalStorage();
    const client = net.connect(port, '127.0.0.1');
    client.write(get('/'));
    const [req] = await once(server, 'request');
    const socket = storage.run('first', () => req.socket);
    const seen = new Promise((resolve) => socket.on('close', () => resolve(storage.getStore())));
    client.destroy();
    assert.equal(await seen, undefined);
  }));

test('a client that leaves aborts its request and closes its response', () =>
  withServer({}, undefined, async (port, server) => {
    const client = net.connect(port, '127.0.0.1');
    client.write(get('/'));
    const [req, res] = await once(server, 'request');
    const { signal } = req;
    client.destroy();
    await once(res, 'close');
    assert.deepEqual([req.aborted, signal.aborted, res.writableFinished], [true, true, false]);
  }));

test('an idle connection is closed, but not one whose handler is slow', () =>
  withServer(
    { keepAliveTimeout: 10, keepAliveTimeoutBuffer: 0 },
    (req, res) => setTimeout(() => res.end(req.url), req.url === '/slow' ? 60 : 0),
    async (port) => {
      assert.match(await talk(port, get('/quick') + get('/slow')), /\/quick.*\/slow$/s);
    },
  ));

test('an upgrade gets the socket and the bytes that followed the head', () =>
  withServer({}, assert.fail, async (port, server) => {
    server.on('upgrade', (_req, socket, head) => socket.end(`got ${head}`));
    assert.equal(
      await talk(port, `${get('/', 'Connection: Upgrade', 'Upgrade: x')}early`),
      'got early',
    );
  }));

test('framing that could be read in two ways is refused', () =>
  withServer(
    {},
    (req) => req.resume(),
    async (port) => {
      for (const lines of [
        ['Content-Length: 1', 'Content-Length: 1'],
        ['Content-Length: 1, 1'],
        ['Content-Length: 1', 'Transfer-Encoding: chunked'],
        ['Transfer-Encoding: gzip'],
        ['Transfer-Encoding: chunked, gzip'],
        ['Transfer-Encoding:', ' chunked'],
      ]) {
        assert.equal(
          await talk(port, get('/', ...lines) + get('/')),
          `HTTP/1.1 400 Bad Request\r\n${CLOSE}\r\n\r\n`,
        );
      }
    },
  ));

test('a header cannot carry a line break', () => {
  const res = new http.ServerResponse({ method: 'GET' });
  assert.throws(() => res.setHeader('A', 'b\r\nC: d'), { code: 'ERR_INVALID_CHAR' });
  assert.throws(() => res.setHeader('A\n', 'b'), { code: 'ERR_INVALID_HTTP_TOKEN' });
  assert.throws(() => res.writeHead(200, { A: ['b', '\u010a'] }), { code: 'ERR_INVALID_CHAR' });
  assert.throws(() => res.writeHead(200, 'OK\r\nA: b'), { code: 'ERR_INVALID_CHAR' });
});

test('any Duplex will do for a connection', async () => {
  const [near, far] = duplexPair();
  http.createServer((req, res) => req.pipe(res)).emit('connection', far);
  assert.equal(
    `${(await ask(0, { method: 'POST', createConnection: () => near }, 'echo')).body}`,
    'echo',
  );
});

test('destroying a corked response fails the writes that it held', () => {
  const { promise, resolve } = Promise.withResolvers();
  const handler = (_req, res) => {
    res.cork();
    res.write('a', resolve);
    res.destroy();
  };
  return withServer({}, handler, async (port) => {
    assert.equal(await talk(port, get('/')), '');
    assert.equal((await promise).code, 'ERR_STREAM_DESTROYED');
  });
});

test('a body that came with its head is kept for a reader that has paused', () => {
  const { promise, resolve } = Promise.withResolvers();
  const handler = (req, res) => {
    const chunks = [];
    req.on('data', (chunk) => chunks.push(chunk)).pause();
    req.on('end', () => resolve(chunks.join()));
    res.on('close', () => setImmediate(() => req.resume())).end();
  };
  return withServer({}, handler, async (port) => {
    await ask(port, { method: 'PUT' }, 'body');
    assert.equal(await promise, 'body');
  });
});

test("the peer's address can still be read as a connection's last response closes", () => {
  const { promise, resolve } = Promise.withResolvers();
  const handler = async (req, res) => {
    await once(res.end(), 'close');
    resolve(req.socket.remoteAddress);
  };
  return withServer({}, handler, async (port) => {
    await talk(port, get('/', 'Connection: close'));
    assert.equal(await promise, '127.0.0.1');
  });
});

test('what the end of a response could not send yet counts towards its length', () => {
  let length;
  const handler = (_req, res) => {
    length = res.end(Buffer.alloc(30_000_000)).writableLength;
  };
  return withServer({}, handler, async (port) => {
    await ask(port);
    assert.ok(length > 0);
  });
});
