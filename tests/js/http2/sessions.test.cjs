'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const http2 = require('node:http2');
const https = require('node:https');
const { text } = require('node:stream/consumers');
const { promisify } = require('node:util');
const { authority, localhost } = require('../../support/certificates.cjs');
const { seeded, test } = require('../../support/harness.cjs');
const { ask, closing, frame, listen, pair, rawClient } = require('./support.cjs');

// A GET of "/" from the static table, with the authority "a" (RFC 7541, appendix A).
const GET = [0x82, 0x86, 0x84, 0x01, 0x01, 0x61];

test('settings are packed, checked, sent and acknowledged', async () => {
  const settings = { enablePush: false, maxConcurrentStreams: 5, customSettings: { 99: 7 } };
  assert.deepEqual(http2.getUnpackedSettings(http2.getPackedSettings(settings)), settings);
  assert.throws(() => http2.getPackedSettings({ maxFrameSize: 1 }), {
    code: 'ERR_HTTP2_INVALID_SETTING_VALUE',
  });
  await using both = await pair(
    (stream) => stream.end(JSON.stringify(stream.session.remoteSettings)),
    {
      server: { remoteCustomSettings: [99] },
    },
  );
  await once(both.client, 'connect');
  assert.partialDeepStrictEqual(
    await promisify(both.client.settings).call(both.client, settings),
    settings,
  );
  assert.equal(both.client.pendingSettingsAck, false);
  assert.partialDeepStrictEqual(JSON.parse((await ask(both.client)).text), settings);
});

test('a ping comes back with its payload, and too many are cancelled', async () => {
  await using both = await pair(() => {}, { client: { maxOutstandingPings: 1 } });
  await once(both.client, 'connect');
  const ping = () =>
    new Promise((resolve) =>
      both.client.ping(Buffer.from('12345678'), (error, _time, back) =>
        resolve(error?.code ?? `${back}`),
      ),
    );
  assert.deepEqual(await Promise.all([ping(), ping()]), ['12345678', 'ERR_HTTP2_PING_CANCEL']);
});

test('closing a server lets its open streams finish, and admits no more', async () => {
  await using both = await pair(() => {});
  const answer = ask(both.client);
  const [stream] = await once(both.server, 'stream');
  const closed = once(both.server, 'close');
  both.server.close();
  await once(both.client, 'goaway');
  await assert.rejects(ask(both.client), { code: 'ERR_HTTP2_GOAWAY_SESSION' });
  stream.end(Buffer.alloc(500_000));
  assert.equal((await answer).body.length, 500_000);
  await closed;
});

test('a session that is destroyed with a code fails the streams of its peer', async () => {
  await using both = await pair((stream) => stream.on('error', () => {}).session.destroy(11));
  const closed = closing(both.client);
  await assert.rejects(ask(both.client), { code: 'ERR_HTTP2_SESSION_ERROR', message: /code 11/ });
  await closed;
});

test('the socket can be looked at but not used', async () => {
  await using both = await pair(() => {});
  await once(both.client, 'connect');
  const { socket } = both.client;
  assert.equal(socket.remotePort, both.port);
  assert.throws(() => socket.write('x'), { code: 'ERR_HTTP2_NO_SOCKET_MANIPULATION' });
  both.client.destroy();
  await once(both.client, 'close');
  assert.throws(() => socket.remotePort, { code: 'ERR_HTTP2_SOCKET_UNBOUND' });
});

test('ALPN chooses the protocol, and a secure session hears of origins and services', async () => {
  const options = { ...localhost, allowHTTP1: true, origins: ['https://other.test/x'] };
  const server = http2.createSecureServer(options, (request, response) =>
    response.end(request.httpVersion),
  );
  server.on('session', (session) => session.altsvc('h2=":81"', 'https://other.test'));
  const url = `https://127.0.0.1:${await listen(server)}`;
  const client = http2.connect(url, { ca: authority.cert });
  const [service, answer] = await Promise.all([once(client, 'altsvc'), ask(client)]);
  assert.deepEqual(
    [answer.text, client.alpnProtocol, service],
    ['2.0', 'h2', ['h2=":81"', 'https://other.test', 0]],
  );
  assert.deepEqual(client.originSet, [url, 'https://other.test']);
  const [response] = await once(https.get(url, { ca: authority.cert }), 'response');
  assert.equal(await text(response), '1.1');
  await promisify(server.close).call(server);
});

test('without allowHTTP1, an HTTP/1 client is told why it is refused', async () => {
  const server = http2.createSecureServer(localhost);
  const [response] = await once(
    https.get(`https://127.0.0.1:${await listen(server)}`, { ca: authority.cert }),
    'response',
  );
  assert.equal(response.statusCode, 403);
  assert.match(await text(response), /allowHTTP1/);
  server.close();
});

test('too many headers, or too many bytes of them, lose only their stream', async () => {
  const server = { maxHeaderListPairs: 6, settings: { maxHeaderListSize: 1000 } };
  await using both = await pair((stream) => stream.end('ok'), { server });
  assert.equal((await ask(both.client, { a: 1, b: 2 })).text, 'ok');
  for (const headers of [{ a: 1, b: 2, c: 3 }, { a: 'x'.repeat(1000) }])
    await assert.rejects(ask(both.client, headers), { message: /ENHANCE_YOUR_CALM/ });
  assert.equal((await ask(both.client)).text, 'ok');
});

test('a session that is over its memory refuses new streams', async () => {
  await using both = await pair((stream) => stream.on('error', () => {}).end(Buffer.alloc(3e6)), {
    server: { maxSessionMemory: 1 },
  });
  await once(both.client.request(), 'response');
  await assert.rejects(ask(both.client), { message: /ENHANCE_YOUR_CALM/ });
});

test('a peer that floods, or speaks something else, is dropped', async () => {
  const many = (make) =>
    Buffer.concat(Array.from({ length: 200 }, (_, index) => make(2 * index + 1)).flat());
  const server = { streamResetBurst: 10, streamResetRate: 1, maxSessionInvalidFrames: 10 };
  await using both = await pair((stream) => stream.on('error', () => {}), { server });
  for (const bytes of [
    many((id) => [frame(1, 5, id, GET), frame(3, 0, id, [0, 0, 0, 8])]),
    Buffer.concat([frame(1, 4, 1, GET), many(() => frame(0, 0, 1))]),
    frame(6, 1, 0, Buffer.alloc(8)),
    Buffer.from('GET / HTTP/1.1\r\n\r\n'),
  ]) {
    const socket = rawClient(both.port);
    socket.write(bytes);
    await closing(socket);
  }
});

test('frames may arrive a byte at a time', async () => {
  await using both = await pair(() => {});
  const socket = rawClient(both.port).setNoDelay();
  const body = once(both.server, 'stream').then(([stream]) => text(stream));
  for (const byte of Buffer.concat([frame(1, 4, 1, GET), frame(0, 1, 1, Buffer.from('slow'))])) {
    socket.write(Buffer.of(byte));
    await new Promise(setImmediate);
  }
  assert.equal(await body, 'slow');
  socket.destroy();
});

test('a server outlives any jumble of frames', async () => {
  const below = seeded(2);
  const behaviours = [
    (stream) => stream.pipe(stream),
    (stream) => stream.end(Buffer.alloc(100_000)),
    (stream) => stream.close(below(3)),
    (stream) =>
      stream.pushAllowed &&
      stream.pushStream({}, (_error, pushed) => pushed?.on('error', () => {}).end('x')),
    (stream) => setImmediate(() => stream.session?.[below(2) ? 'close' : 'destroy']()),
  ];
  await using both = await pair((stream, headers) => {
    if (headers.check) stream.end('alive');
    else behaviours[below(behaviours.length)](stream.on('error', () => {}));
  });
  for (let round = 0; round < Number(process.env.ROUNDS ?? 150); round++) {
    let id = -1;
    const nextId = () => (id += 2);
    const anyId = () => 2 * below(Math.max(id + 1, 2) / 2) + 1;
    const makers = [
      () => frame(1, 4 | below(2), nextId(), GET),
      () => frame(1, 4, nextId(), GET),
      () => frame(0, Number(below(4) === 0), anyId(), Buffer.alloc(below(3000))),
      () => frame(3, 0, anyId(), [0, 0, 0, below(9)]),
      () => frame(8, 0, below(2) * anyId(), [0, below(9), 0, 1]),
      () => frame(4, 0, 0, [0, 4, 0, below(2), 0, 0]),
      () => frame(6, 0, 0, Buffer.alloc(8)),
    ];
    const bytes = Buffer.concat(
      Array.from({ length: 20 }, (_, at) => makers[at < 3 ? 1 : below(makers.length)]()),
    );
    if (below(3) === 0) bytes[below(bytes.length)] = below(256);
    await closing(rawClient(both.port).end(bytes));
  }
  assert.equal((await ask(both.client, { check: 1 })).text, 'alive');
});

test('each GOAWAY of one packet is reported', async () => {
  await using both = await pair(() => {});
  await once(both.server, 'session');
  const arrived = once(both.server, 'session');
  const goaway = (code) => frame(7, 0, 0, [0, 0, 0, 0, 0, 0, 0, code]);
  const socket = rawClient(both.port);
  const [session] = await arrived;
  const codes = [];
  session.on('goaway', (code) => codes.push(code));
  socket.end(Buffer.concat([goaway(0), goaway(0)]));
  await closing(session);
  assert.deepEqual(codes, [0, 0]);
});

test('a socket with a data listener still closes after its session', async () => {
  await using both = await pair((stream) => stream.end('body'));
  const [socket] = await once(both.server, 'connection');
  const closed = once(
    socket.on('data', () => {}),
    'close',
  );
  await ask(both.client);
  both.client.close();
  assert.deepEqual(await closed, [false]);
});

test('custom settings show locally before they are acknowledged', async () => {
  const settings = { customSettings: { 77: 5 } };
  await using both = await pair(() => {}, { server: { settings } });
  const [session] = await once(both.server, 'session');
  assert.deepEqual({ ...session.localSettings.customSettings }, settings.customSettings);
});
