'use strict';
const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { randomBytes } = require('node:crypto');
const diagnostics = require('node:diagnostics_channel');
const { once } = require('node:events');
const fs = require('node:fs');
const http2 = require('node:http2');
const { duplexPair } = require('node:stream');
const { text } = require('node:stream/consumers');
const { scratch, seeded, test } = require('../../support/harness.cjs');
const { ask, closing, pair } = require('./support.cjs');

function echo(stream) {
  stream.respond();
  stream.pipe(stream);
}

test('bodies of any size come back unchanged, many at a time', async () => {
  await using both = await pair(echo);
  const below = seeded(1);
  const bodies = Array.from({ length: 40 }, (_, index) => randomBytes(below(2 ** (index % 21))));
  const answers = await Promise.all(bodies.map((body) => ask(both.client, {}, body)));
  for (const [index, { body }] of answers.entries()) assert.ok(body.equals(bodies[index]));
});

test('a session runs over any Duplex, with padding', async () => {
  const [near, far] = duplexPair();
  const paddingStrategy = http2.constants.PADDING_STRATEGY_MAX;
  http2.performServerHandshake(far, { paddingStrategy }).on('stream', echo);
  const client = http2.connect('http://localhost', {
    createConnection: () => near,
    paddingStrategy,
  });
  const body = randomBytes(200_000);
  assert.ok((await ask(client, {}, body)).body.equals(body));
  client.destroy();
});

test('repeated headers are joined, listed or ignored, each by its own rule', async () => {
  const client = { strictSingleValueFields: false };
  await using both = await pair((stream, headers) => stream.end(JSON.stringify(headers)), {
    client,
  });
  const sent = {
    cookie: ['a=1', 'b=2'],
    'set-cookie': 'c',
    'X-Many': [1, 2],
    etag: ['x', 'y'],
    ['__proto__']: 'p',
  };
  for (let round = 0; round < 3; round++) {
    const seen = Object.entries(JSON.parse((await ask(both.client, sent)).text));
    assert.deepEqual(seen.slice(4, 8), [
      ['cookie', 'a=1; b=2'],
      ['set-cookie', ['c']],
      ['x-many', '1, 2'],
      ['etag', 'x'],
    ]);
  }
});

test('headers that HTTP/2 forbids are refused before anything is sent', async () => {
  await using both = await pair(assert.fail);
  for (const [headers, code] of [
    [{ Connection: 'close' }, 'ERR_HTTP2_INVALID_CONNECTION_HEADERS'],
    [{ te: 'gzip' }, 'ERR_HTTP2_INVALID_CONNECTION_HEADERS'],
    [{ ':other': 'x' }, 'ERR_HTTP2_INVALID_PSEUDOHEADER'],
    [{ 'a b': 'x' }, 'ERR_INVALID_HTTP_TOKEN'],
    [{ etag: 'a', ETag: 'b' }, 'ERR_HTTP2_HEADER_SINGLE_VALUE'],
    [{ ':method': 'CONNECT' }, 'ERR_HTTP2_CONNECT_AUTHORITY'],
  ]) {
    assert.throws(() => both.client.request(headers), { code });
  }
});

test('sensitive headers stay marked, and a value with a line break is dropped', async () => {
  await using both = await pair((stream) => {
    stream.respond(
      { secret: 'x', split: 'a\r\nb: c', [http2.sensitiveHeaders]: ['Secret'] },
      { endStream: true },
    );
  });
  const { headers } = await ask(both.client);
  assert.deepEqual(Object.keys(headers), [':status', 'secret', 'date']);
  assert.deepEqual(headers[http2.sensitiveHeaders], ['secret']);
  assert.equal(Object.getPrototypeOf(headers), null);
});

test('informational headers come before the response, and trailers after the body', async () => {
  await using both = await pair((stream) => {
    stream.additionalHeaders({ ':status': 103 });
    stream.respond([':status', 201], { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ sum: 7 })).end('body');
  });
  const events = [];
  const request = both.client.request();
  for (const name of ['headers', 'response', 'trailers'])
    request.on(name, (seen) => events.push(seen[':status'] ?? seen.sum));
  assert.equal(await text(request), 'body');
  assert.deepEqual(events, [103, 201, '7']);
});

test('a pushed stream arrives with its request, unless the client forbids it', async () => {
  const onStream = (stream) => {
    if (stream.pushAllowed)
      stream.pushStream({ ':path': '/extra' }, (_error, pushed) => pushed.end('pushed'));
    stream.end(`${stream.pushAllowed}`);
  };
  await using both = await pair(onStream);
  const [[pushed, headers]] = await Promise.all([once(both.client, 'stream'), ask(both.client)]);
  assert.deepEqual([headers[':path'], await text(pushed)], ['/extra', 'pushed']);
  await using strict = await pair(onStream, { client: { settings: { enablePush: false } } });
  assert.equal((await ask(strict.client)).text, 'false');
});

test('a stream that nobody reads holds its writer back, and no other stream', async () => {
  let written = 0;
  await using both = await pair((stream, headers) => {
    const pour = () =>
      stream.write(
        Buffer.alloc(16384),
        (error) => error || stream.closed || (written++ < 1000 && pour()),
      );
    if (headers[':path'] === '/flood') pour();
    else stream.end('ok');
  });
  await once(both.client.request({ ':path': '/flood' }), 'response');
  for (let round = 0; round < 20; round++) assert.equal((await ask(both.client)).text, 'ok');
  assert.ok(written <= 12, `${written} chunks were taken`);
});

test('a reset reaches the other side with its code', async () => {
  await using both = await pair((stream) =>
    stream.on('error', () => {}).destroy(new Error('broken')),
  );
  await assert.rejects(ask(both.client), {
    code: 'ERR_HTTP2_STREAM_ERROR',
    message: /INTERNAL_ERROR/,
  });
  await using other = await pair((stream) => stream.respond());
  const aborter = new AbortController();
  const request = other.client.request({}, { signal: aborter.signal });
  const [[stream]] = await Promise.all([once(other.server, 'stream'), once(request, 'response')]);
  aborter.abort();
  await Promise.all([
    assert.rejects(once(request, 'close'), { name: 'AbortError' }),
    closing(stream),
  ]);
  assert.deepEqual([stream.aborted, stream.rstCode], [true, http2.constants.NGHTTP2_CANCEL]);
});

test('a server that answers without reading stops the upload', async () => {
  await using both = await pair((stream) => stream.end('no'));
  const request = both.client.request({ ':method': 'POST' });
  request.write('never ended');
  await closing(request.resume());
  assert.equal(request.rstCode, 0);
});

test('a file is sent whole, in part, or not at all', async () => {
  const contents = randomBytes(400_000);
  const folder = scratch({ file: contents });
  const fd = fs.openSync(`${folder}/file`);
  await using both = await pair((stream, { name, options = '{}' }) => {
    const onError = (error) => stream.end(error.code);
    if (name) stream.respondWithFile(`${folder}/${name}`, {}, { ...JSON.parse(options), onError });
    else stream.respondWithFD(fd, {}, JSON.parse(options));
  });
  const whole = await ask(both.client, { name: 'file' });
  assert.ok(whole.body.equals(contents));
  assert.equal(whole.headers['content-length'], '400000');
  for (const name of ['file', undefined]) {
    const { body } = await ask(both.client, { name, options: '{"offset":399990,"length":50}' });
    assert.ok(body.equals(contents.subarray(-10)));
  }
  assert.equal((await ask(both.client, { name: 'missing' })).text, 'ENOENT');
  assert.equal((await ask(both.client, { name: '.' })).text, 'ERR_HTTP2_SEND_FILE');
  fs.closeSync(fd);
});

test('a response is heard in the async context of its request', async () => {
  await using both = await pair((stream) => stream.end('x'));
  const storage = new AsyncLocalStorage();
  const heardIn = (store) =>
    new Promise((resolve) =>
      storage
        .run(store, () => both.client.request())
        .on('response', () => resolve(storage.getStore())),
    );
  assert.deepEqual(await Promise.all([1, 2, 3].map(heardIn)), [1, 2, 3]);
});

test('a silent stream times out', async () => {
  await using both = await pair((stream) => stream.setTimeout(1, () => stream.end('late')));
  assert.equal((await ask(both.client)).text, 'late');
});

test('channels and performance observers are told of each stream', async () => {
  const steps = [];
  for (const step of ['created', 'start', 'finish', 'close'])
    diagnostics.subscribe(
      `http2.server.stream.${step}`,
      ({ stream }) => stream.id === 101 && steps.push(step),
    );
  const entry = Promise.withResolvers();
  const observer = new PerformanceObserver((list) => {
    for (const { detail } of list.getEntriesByName('Http2Stream'))
      if (detail.bytesRead === 5) entry.resolve(detail);
  });
  observer.observe({ type: 'http2' });
  await using both = await pair((stream) => stream.end('hello'));
  await once(both.client, 'connect');
  both.client.setNextStreamID(101);
  await ask(both.client);
  assert.equal((await entry.promise).id, 101);
  observer.disconnect();
  assert.deepEqual(steps, ['created', 'start', 'finish', 'close']);
});

test('a window that the script has chosen is kept through a long body', async () => {
  const server = { settings: { initialWindowSize: 20_000 } };
  await using both = await pair(
    (stream) => {
      let widest = 0;
      stream.on('data', () => (widest = Math.max(widest, stream.state.localWindowSize)));
      stream.on('end', () => stream.end(`${widest}`));
    },
    { server },
  );
  await once(both.client, 'remoteSettings');
  assert.ok(Number((await ask(both.client, {}, Buffer.alloc(1e6))).text) <= 20_000);
});

test('a stream that is closed unread hears no more of its body, and ends', async () => {
  await using both = await pair((stream) => stream.end('unwanted'));
  const request = both.client.request({ ':method': 'POST' });
  request.on('response', () => request.close());
  await closing(request);
  assert.equal(request.readableLength, 0);
});

test('a request made before the session connects is ready in its own async context', async () => {
  await using both = await pair((stream) => stream.end());
  const storage = new AsyncLocalStorage();
  const seen = [1, 2].map((id) =>
    storage.run(
      id,
      () =>
        new Promise((resolve) =>
          both.client.request().on('ready', () => resolve(storage.getStore())),
        ),
    ),
  );
  assert.deepEqual(await Promise.all(seen), [1, 2]);
});

test('a response to a stream that was ended first ends with its headers', async () => {
  await using both = await pair((stream) => stream.end().respond());
  const [, flags] = await once(both.client.request(), 'response');
  assert.equal(flags & http2.constants.NGHTTP2_FLAG_END_STREAM, 1);
});

test('a write that a failure cuts short is told so', async () => {
  const { promise, resolve } = Promise.withResolvers();
  await using both = await pair((stream) =>
    stream.on('error', () => {}).write(Buffer.alloc(1e6), resolve),
  );
  const request = both.client.request().on('error', () => {});
  await once(request, 'response');
  request.destroy(new Error('gone'));
  assert.ok((await promise) instanceof Error);
});

test('a response can be read after the client has closed its session', async () => {
  using both = await pair((stream) => stream.end('kept'));
  const request = both.client.request().on('response', () => both.client.close());
  await once(request, 'response');
  await require('node:timers/promises').setTimeout(50); // For the connection to close, if it will.
  assert.equal(`${await once(request, 'data')}`, 'kept');
});

test('a failure just after the last write reaches the peer', async () => {
  for (const fail of [
    (stream) => stream.destroy(new Error('late')),
    (stream) => stream.close(2),
    (stream) => stream.session.destroy(new Error('late')),
  ]) {
    using both = await pair((stream) => fail(stream.on('error', () => {}).end('body')));
    both.client.on('error', () => {});
    await assert.rejects(text(both.client.request()), /INTERNAL_ERROR|code 2/);
  }
});

test('the pseudo-headers that a list lacks are put in front of it', async () => {
  using both = await pair((stream, _headers, _flags, raw) => stream.end(raw.join(' ')));
  assert.match(
    await text(both.client.request([':path', '/x', 'a', 'b'])),
    /^:method GET :authority \S+ :scheme http :path \/x a b$/,
  );
});
