// spindle-only: these are where spindle differs from Node on purpose.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { text } = require('node:stream/consumers');
const { test } = require('../../support/harness.cjs');
const { ask, closing, pair } = require('./support.cjs');

test('a body that was cancelled part-way does not look whole', async () => {
  await using both = await pair((stream) => {
    stream.write('part');
    stream.close(8);
  });
  const request = both.client.request().resume();
  await closing(request);
  assert.equal(request.rstCode, 8);
});

test('a body that has arrived whole can be read after its socket has closed', async () => {
  await using both = await pair((stream) => stream.pause().respond({}, { endStream: true }));
  const arrived = once(both.server, 'stream');
  await ask(both.client, {}, 'kept');
  const [stream] = await arrived;
  const closed = once(stream.session, 'close');
  both.client.close();
  await closed;
  assert.equal(await text(stream), 'kept');
});

test('a long body that is being read gets a wider window', async () => {
  await using both = await pair((stream) => {
    stream.resume().on('end', () => stream.end(`${stream.state.localWindowSize}`));
  });
  assert.ok(Number((await ask(both.client, {}, Buffer.alloc(1e6))).text) > 65535);
});

test('a server holds little more than its memory limit of what it has not read', async () => {
  const streams = [];
  await using both = await pair((stream) => streams.push(stream.on('error', () => {})), {
    server: { maxSessionMemory: 1 },
  });
  const roundTrip = () => new Promise((resolve) => both.client.ping(resolve));
  const requests = Array.from({ length: 60 }, () => both.client.request({ ':method': 'POST' }));
  await once(requests[0], 'ready');
  await roundTrip();
  for (const request of requests) request.end(Buffer.alloc(60_000));
  for (let round = 0; round < 100; round++) await roundTrip();
  const held = streams.reduce((sum, stream) => sum + stream.readableLength, 0);
  assert.ok(held > 1e6 && held < 1.1e6, `${held} bytes are held`);
  const bodies = await Promise.all(streams.map(text));
  assert.equal(bodies.join('').length, 60 * 60_000);
});

test('a response that nobody has begun to read outlasts a server that says goodbye', async () => {
  await using both = await pair((stream) => {
    stream.session.close();
    stream.end('kept');
  });
  const request = both.client.request();
  await once(both.client, 'close');
  assert.equal(await text(request), 'kept');
});
