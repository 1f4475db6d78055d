'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { Readable } = require('node:stream');
const { text } = require('node:stream/consumers');
const { pipeline } = require('node:stream/promises');
const { test } = require('../../support/harness.cjs');
const { ask, pair } = require('./support.cjs');

const serving = (handler) => pair(handler, { event: 'request' });

test('a request and its response have the shape that they have over HTTP/1', async () => {
  await using both = await serving(async (request, response) => {
    response.setHeader('Kept', 'a');
    response.appendHeader('kept', 'b');
    response.setHeader('gone', 'x');
    response.removeHeader('Gone');
    response.sendDate = false;
    response.writeHead(202, ['listed', '1']);
    response.end(
      [request.method, request.url, request.socket.remoteAddress, await text(request)].join(),
    );
    response.addTrailers({ late: 'yes' });
  });
  const answer = await ask(both.client, { ':path': '/a?b' }, 'sent');
  assert.deepEqual(Object.entries(answer.headers), [
    [':status', 202],
    ['kept', 'a, b'],
    ['listed', '1'],
  ]);
  assert.deepEqual([answer.text, answer.trailers.late], ['POST,/a?b,127.0.0.1,sent', 'yes']);
});

test('a pipeline into a response waits for the client', async () => {
  const done = Promise.withResolvers();
  await using both = await serving((_request, response) => {
    done.resolve(pipeline(Readable.from(Array(100).fill('x'.repeat(30_000))), response));
  });
  assert.equal((await ask(both.client)).body.length, 3e6);
  await done.promise;
});

test('HEAD and 204 get no body, and finish all the same', async () => {
  const finished = [];
  await using both = await serving((request, response) => {
    response.statusCode = Number(request.headers.status);
    finished.push(once(response, 'finish'));
    response.end('dropped');
  });
  for (const headers of [{ ':method': 'HEAD', status: 200 }, { status: 204 }])
    assert.equal((await ask(both.client, headers)).text, '');
  await Promise.all(finished);
});

test('expectations and CONNECT have default answers', async () => {
  await using both = await serving((request, response) => request.pipe(response));
  const request = both.client.request({ ':method': 'POST', expect: '100-continue' });
  await once(request, 'continue');
  assert.equal(await text(request.end('go')), 'go');
  assert.equal((await ask(both.client, { expect: 'more' })).headers[':status'], 417);
  assert.equal(
    (await ask(both.client, { ':method': 'CONNECT', ':authority': 'a:1' })).headers[':status'],
    405,
  );
});

test('a client that gives up aborts the request and closes the response', async () => {
  await using both = await serving((_request, response) => response.write('part'));
  const stream = both.client.request();
  const [request, response] = await once(both.server, 'request');
  stream.close(8);
  await Promise.all([once(request, 'aborted'), once(response, 'close')]);
  assert.deepEqual(
    [request.aborted, response.socket, response.write('more')],
    [true, undefined, false],
  );
});

test('a paused request keeps its body after the response has ended', async () => {
  const { promise, resolve } = Promise.withResolvers();
  using both = await serving((request, response) => {
    resolve(request.pause());
    response.end('thanks');
  });
  await ask(both.client, {}, 'upload');
  assert.equal(`${await once((await promise).resume(), 'data')}`, 'upload');
});

test('a response drains when its stream was written to directly', async () => {
  using both = await serving((_request, response) => {
    response.stream.write(Buffer.alloc(100_000));
    response.on('drain', () => response.end());
  });
  assert.equal((await ask(both.client)).body.length, 100_000);
});
