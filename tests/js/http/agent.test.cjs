'use strict';
const assert = require('node:assert/strict');
const domain = require('node:domain');
const { once } = require('node:events');
const http = require('node:http');
const https = require('node:https');
const { test } = require('../../support/harness.cjs');
const { withServer, ask } = require('./exchanges.cjs');

const greet = (_req, res) => res.end('hi');
const withAgent = (body) =>
  withServer({}, greet, (port) => {
    const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
    return body(port, { host: '127.0.0.1', port, agent }).finally(() => agent.destroy());
  });

test('the socket of a request that is destroyed before it has one goes to the pool', () =>
  withAgent(async (port, options) => {
    await once(http.get(options).destroy(), 'error');
    assert.equal((await ask(port, options)).req.reusedSocket, true);
  }));

test('aborting after the whole response has come is no error, and spares the socket', () =>
  withAgent(async (port, options) => {
    const aborter = new AbortController();
    const request = http.get({ ...options, signal: aborter.signal });
    const [response] = await once(request, 'response');
    response.on('data', () => aborter.abort());
    await once(request, 'close');
    assert.equal((await ask(port, options)).req.socket, request.socket);
  }));

test('a response keeps its client after its socket has gone back', () =>
  withAgent(async (port, options) => {
    const response = await ask(port, options);
    assert.equal(response.socket, null);
    assert.equal(response.client, response.req.socket);
  }));

test('a response on a pooled socket belongs to the domain of its own request', () =>
  withAgent(async (_port, options) => {
    for (const own of [domain.create(), domain.create()]) {
      const seen = await new Promise((resolve) => {
        const onResponse = (response) => response.resume().on('end', () => resolve(process.domain));
        own.run(() => http.get(options, onResponse));
      });
      assert.equal(seen, own);
    }
  }));

test('a callback that is not a function is refused', () => {
  const agent = { protocol: 'http:', addRequest: assert.fail };
  assert.throws(() => http.request({ agent }, 1), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => http.request('http://a/', { agent }, 1), { code: 'ERR_INVALID_ARG_TYPE' });
});

test('a secure pool is named by the settings that are in force', () => {
  const nameOf = (options) => new https.Agent().getName(options);
  assert.equal(nameOf({ ca: false, servername: false }), nameOf({}));
  assert.notEqual(nameOf({ rejectUnauthorized: null }), nameOf({}));
  assert.match(nameOf({ pfx: ['a', { buf: 'b', passphrase: 'q' }], passphrase: 'p' }), /:a:p:b:q:/);
});
