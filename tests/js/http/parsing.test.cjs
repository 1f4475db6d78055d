'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const { Duplex } = require('node:stream');
const { HTTPParser } = require('node:_http_common');
const { test } = require('../../support/harness.cjs');
const { withServer, talk, get } = require('./exchanges.cjs');

const OK = 'HTTP/1.1 200 OK\r\n';
const CHUNKED = 'Transfer-Encoding: chunked\r\n';
const BODY = '1\r\na\r\n0\r\n\r\n';

/** A request that is answered with `text`, on a stream that stays open. */
function answeredWith(text, options) {
  const stream = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
  const request = http.request({ ...options, createConnection: () => stream }).end();
  return request.on('finish', () => stream.push(text));
}

/** The body, or the code and the reason of the fault. */
const read = (text, options) =>
  new Promise((resolve) => {
    answeredWith(text, options)
      .on('error', (error) => resolve(`${error.code}: ${error.reason}`))
      .on('response', (response) =>
        response.toArray().then((all) => resolve(all.join('')), Boolean),
      );
  });

test('the lines around a chunk are judged as Node judges them, as soon as they go wrong', async () => {
  for (const [chunks, outcome] of [
    ['1;a=\r\na\r\n0;b="c\\" d";e\r\n\r\n', 'a'],
    ['1; a', 'HPE_STRICT: Invalid character in chunk extensions'],
    ['1;a\n', 'HPE_CR_EXPECTED: Missing expected CR after chunk extension name'],
    ['1;a="\n', 'HPE_STRICT: Invalid character in chunk extensions quoted value'],
    ['1x', 'HPE_INVALID_CHUNK_SIZE: Invalid character in chunk size'],
    ['1\ra', 'HPE_STRICT: Expected LF after chunk size'],
    ['1\r\na\n', 'HPE_CR_EXPECTED: Missing expected CR after chunk data'],
  ]) {
    assert.equal(await read(`${OK}${CHUNKED}\r\n${chunks}`), outcome);
  }
});

test('only the insecure parser reads a response whose framing is untidy', async () => {
  for (const rest of [
    `Content-Length: 3\r\n${CHUNKED}\r\n${BODY}`,
    `${CHUNKED}Content-Length: 3\r\n\r\n${BODY}`,
    `${CHUNKED}\r\n1 \r\na\r\n0\r\n\r\n`,
    `${CHUNKED}\r\n1\na\n0\n\r\n`,
  ]) {
    assert.match(await read(OK + rest), /^HPE_/);
    assert.equal(await read(OK + rest, { insecureHTTPParser: true }), 'a');
  }
});

test('what follows a 101 that is no upgrade is not taken for HTTP', async () => {
  assert.equal(await read('HTTP/1.1 101 Switching\r\n\r\nother'), '');
});

test('the response to CONNECT ends, though it has no fields', async () => {
  const [response] = await once(answeredWith(`${OK}\r\n`, { method: 'CONNECT' }), 'connect');
  assert.deepEqual(await response.toArray(), []);
});

test('a request that follows the last one is a client error', () =>
  withServer(
    {},
    (_req, res) => res.end(),
    async (port, server) => {
      const failed = once(server, 'clientError');
      const talked = talk(port, get('/', 'Connection: close') + get('/'));
      const [error, socket] = await failed;
      assert.equal(error.code, 'HPE_CLOSED_CONNECTION');
      socket.destroy();
      await talked;
    },
  ));

test('a connection whose answered request never ends is closed when it falls silent', () =>
  withServer(
    { keepAliveTimeout: 1, keepAliveTimeoutBuffer: 0 },
    (_req, res) => res.end('early'),
    async (port) => assert.match(await talk(port, get('/', 'Content-Length: 9')), /early$/),
  ));

function parserOfResponses(onHead) {
  const parser = new HTTPParser();
  parser.initialize(HTTPParser.RESPONSE, {});
  parser[HTTPParser.kOnHeadersComplete] = onHead;
  return parser;
}

test('a parser that is driven by hand heeds what its callback returns or throws', () => {
  const head = Buffer.from(`${OK}Content-Length: 2\r\n\r\n`);
  const two = Buffer.concat([head, head]);
  assert.equal(parserOfResponses(() => 1).execute(two), two.length);
  assert.equal(parserOfResponses(() => 2).execute(two), head.length);
  assert.throws(() => parserOfResponses(() => assert.fail('mine')).execute(head), /mine/);
});
