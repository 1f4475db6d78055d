'use strict';
const assert = require('node:assert/strict');
const { duplexPair } = require('node:stream');
const { setImmediate: turn } = require('node:timers/promises');
const tls = require('node:tls');
const { authority, localhost } = require('../../support/certificates.cjs');
const { test } = require('../../support/harness.cjs');

require('node:v8').setFlagsFromString('--expose-gc');
const collect = require('node:vm').runInNewContext('gc');

function echoingPair() {
  const [near, far] = duplexPair();
  const server = new tls.TLSSocket(far, { isServer: true, ...localhost });
  server.pipe(server);
  return tls.connect({ socket: near, ca: authority.cert });
}

/** Nothing here holds the sockets. */
async function collectUntil(isDone) {
  for (let round = 0; round < 500 && !isDone(); round++) {
    collect();
    await turn();
  }
  assert.ok(isDone());
}

test('a socket over a Duplex does its work with nobody holding it, and is then collected', async () => {
  let echoed = '';
  let isCollected = false;
  const registry = new FinalizationRegistry(() => (isCollected = true));
  (() => {
    const socket = echoingPair().on('data', (chunk) => (echoed += chunk));
    socket.write('hello');
    registry.register(socket);
  })();
  await collectUntil(() => isCollected);
  assert.equal(echoed, 'hello');
  registry.unregister(registry);
});

test('one that waits for its timeout is kept', async () => {
  let hasTimedOut = false;
  (() => void echoingPair().setTimeout(50, () => (hasTimedOut = true)))();
  while (!hasTimedOut) {
    collect();
    await turn();
  }
});
