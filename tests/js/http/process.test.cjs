'use strict';
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const http = require('node:http');
const { test, runSelf } = require('../../support/harness.cjs');
const { withServer, talk, get } = require('./exchanges.cjs');

test("a request's socket that is sent to another process is no longer the server's", () =>
  withServer({}, undefined, async (port, server) => {
    const source = "process.once('message', (_, socket) => socket.end('child'))";
    const child = spawn(process.execPath, ['-e', source], { stdio: [0, 1, 2, 'ipc'] });
    const answer = talk(port, get('/'));
    const [{ socket }] = await once(server, 'request');
    await new Promise((resolve) => child.send('socket', socket, resolve));
    assert.deepEqual([socket.parser, socket._httpMessage], [null, null]);
    assert.equal(await answer, 'child');
    child.kill();
  }));

test('disposing of a server that is not running fails', () =>
  assert.rejects(http.createServer()[Symbol.asyncDispose](), { code: 'ERR_SERVER_NOT_RUNNING' }));

test('NODE_DEBUG logs connections, after a warning', () => {
  const source = `const server = http.createServer((_, res) => res.end()).listen(0, '127.0.0.1', () =>
    http.get({ host: '127.0.0.1', port: server.address().port, agent: false }, () => process.exit()))`;
  const { stderr } = runSelf(['-e', source], { env: { ...process.env, NODE_DEBUG: 'http,net' } });
  for (const line of [/can expose sensitive data/, /^HTTP \d+: /m, /^NET \d+: /m])
    assert.match(stderr, line);
  assert.equal(stderr.match(/can expose/g).length, 1);
});

test('flags decide whether EventSource and WebSocket are globals', () => {
  const typesWith = (...flags) =>
    runSelf([...flags, '-p', 'typeof EventSource + " " + typeof WebSocket']).stdout;
  assert.equal(typesWith(), 'undefined function\n');
  assert.equal(
    typesWith('--experimental-eventsource', '--no-experimental-websocket'),
    'function undefined\n',
  );
});
