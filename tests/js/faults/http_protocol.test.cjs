// RFC 9112 as clients really speak it: untidy requests work, and malformed ones are refused.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { test } = require('../../support/harness.cjs');
const { ask, get, talk, withServer } = require('../http/exchanges.cjs');

const CLOSE = 'Connection: close';
const CHUNKED = 'Transfer-Encoding: chunked';
const post = (path, lines, body) => get(path, ...lines).replace('GET', 'POST') + body;
const connect = (port) => net.connect(port, '127.0.0.1').setNoDelay().setEncoding('latin1');
const echoesIn = (reply) => reply.match(/^\{.*\}/gm).map((line) => JSON.parse(line));

// Writes apart from end(), so that the server must frame a body of unknown length.
function echo(req, res) {
  text(req).then(
    (body) => {
      const { method, url, httpVersion, headers, trailers } = req;
      res.write(JSON.stringify({ method, url, httpVersion, headers, trailers, body }));
      res.end();
    },
    () => res.destroy(),
  );
}

const testEcho = (name, body) => test(name, () => withServer({}, echo, body));

testEcho('a request may come a byte at a time', async (port, server) => {
  const socket = connect(port);
  const [accepted] = await once(server, 'connection');
  for (const byte of post('/?a=1', ['Content-Length: 7', CLOSE], 'spindle')) {
    while (accepted.bytesRead < socket.bytesWritten) await nextTurn();
    socket.write(byte);
  }
  const [{ method, url, body }] = echoesIn(await text(socket));
  assert.deepEqual([method, url, body], ['POST', '/?a=1', 'spindle']);
});

test('pipelined requests that finish in reverse are answered in order', () => {
  const held = [];
  const holdAll = (req, res) => {
    if (held.unshift([req, res]) === 3) for (const pair of held) echo(...pair);
  };
  return withServer({}, holdAll, async (port) => {
    const reply = await talk(port, get('/0') + get('/1') + get('/2', CLOSE));
    assert.deepEqual(
      echoesIn(reply).map(({ url }) => url),
      ['/0', '/1', '/2'],
    );
  });
});

testEcho('an HTTP/1.0 client gets no chunks, and its connection is closed', async (port) => {
  const reply = await talk(port, 'GET / HTTP/1.0\r\n\r\n');
  assert.doesNotMatch(reply, /transfer-encoding/i);
  assert.equal(echoesIn(reply)[0].httpVersion, '1.0');
});

testEcho('chunk extensions are skipped, and trailers kept', async (port) => {
  const chunks = '4;part=1\r\nspin\r\n00A;note="a;b";last\r\ndle turns!\r\n0\r\nX-Sum: 14\r\n\r\n';
  const [first, next] = echoesIn(
    await talk(port, post('/', [CHUNKED], chunks) + get('/next', CLOSE)),
  );
  assert.deepEqual([first.body, first.trailers], ['spindle turns!', { 'x-sum': '14' }]);
  assert.equal(next.url, '/next');
});

testEcho('a client that expects 100 gets it before it sends its body', async (port) => {
  const socket = connect(port);
  socket.write(post('/', ['Expect: 100-continue', 'Content-Length: 7', CLOSE], ''));
  assert.deepEqual(await once(socket, 'data'), ['HTTP/1.1 100 Continue\r\n\r\n']);
  socket.write('spindle');
  assert.equal(echoesIn(await text(socket))[0].body, 'spindle');
});

testEcho('a target in absolute form reaches the handler whole', async (port) => {
  assert.equal(echoesIn(await talk(port, get('http://a/b?c', CLOSE)))[0].url, 'http://a/b?c');
});

testEcho('repeated headers are lower-cased, trimmed and joined', async (port) => {
  const lines = ['X-Tag: a', 'x-TAG:b', 'X-tag: \t c \t', 'Cookie: p=1', 'COOKIE: q=2', CLOSE];
  assert.deepEqual(echoesIn(await talk(port, get('/', ...lines)))[0].headers, {
    host: 'a',
    'x-tag': 'a, b, c',
    cookie: 'p=1; q=2',
    connection: 'close',
  });
});

test("a server that allows half-open connections answers after the client's FIN", () =>
  withServer(
    {},
    (req, res) => req.socket.once('end', () => setImmediate(() => res.end('late'))),
    async (port, server) => {
      server.httpAllowHalfOpen = true;
      assert.match(await text(connect(port).end(get('/'))), /^HTTP\/1.1 200 .*late$/s);
    },
  ));

const malformed = {
  'both a length and chunks': post('/', ['Content-Length: 5', CHUNKED], '0\r\n\r\n'),
  'two lengths': post('/', ['Content-Length: 2', 'Content-Length: 4'], 'spin'),
  'a bad chunk size': post('/', [CHUNKED], '4q\r\nspin\r\n0\r\n\r\n'),
  'a space before a colon': get('/', 'X-Tag : a'),
  'no Host': 'GET / HTTP/1.1\r\n\r\n',
  'huge headers': get('/', ...Array(16).fill(`X-Pad: ${'a'.repeat(2000)}`)),
};
for (const [fault, request] of Object.entries(malformed)) {
  testEcho(`a request with ${fault} is refused, and the server goes on`, async (port) => {
    assert.match(await talk(port, request), /^HTTP\/1.1 (400|431) /);
    assert.equal((await ask(port)).statusCode, 200);
  });
}

test('a line break in a value never reaches the wire, however the header is set', () => {
  const codes = [];
  const tryAll = (_req, res) => {
    for (const value of ['\r\n', '\r', '\n'].map((lineBreak) => `a${lineBreak}X-Stray: b`)) {
      for (const set of [
        () => res.setHeader('X-Note', value),
        () => res.appendHeader('X-Note', [value]),
        () => res.writeHead(200, { 'X-Note': value }),
      ]) {
        try {
          set();
        } catch (error) {
          codes.push(error.code);
        }
      }
    }
    res.end();
  };
  return withServer({}, tryAll, async (port) => {
    assert.doesNotMatch(await talk(port, get('/', CLOSE)), /stray/i);
    assert.deepEqual(codes, Array(9).fill('ERR_INVALID_CHAR'));
  });
});
