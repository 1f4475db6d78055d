'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { Duplex, PassThrough, Readable, Writable, addAbortSignal, compose } = require('node:stream');
const { finished, pipeline } = require('node:stream/promises');
const { test } = require('../../support/harness.cjs');

async function* double(source) {
  for await (const number of source) yield number * 2;
}

test('pipeline joins iterables, functions and streams, and gives the last result', async () => {
  const sum = await pipeline(
    [1, 2, 3],
    double,
    new PassThrough({ objectMode: true }),
    async (source) => {
      let total = 0;
      for await (const number of source) total += number;
      return total;
    },
  );
  assert.equal(sum, 12);
});

test('one failure destroys every stream of a pipeline', async () => {
  const failure = new Error('no');
  const streams = [
    Readable.from(['a', 'b']),
    new PassThrough(),
    new Writable({ write: (_chunk, _, done) => done(failure) }),
  ];
  await assert.rejects(pipeline(streams), failure);
  assert.deepEqual(
    streams.map((stream) => stream.destroyed),
    [true, true, true],
  );
});

test('a signal aborts a pipeline, and a single stream', async () => {
  const controller = new AbortController();
  const { signal } = controller;
  const waits = [
    pipeline(new PassThrough(), new PassThrough(), { signal }),
    finished(addAbortSignal(signal, new PassThrough())),
  ];
  controller.abort('why');
  await Promise.all(
    waits.map((wait) => assert.rejects(wait, { name: 'AbortError', cause: 'why' })),
  );
});

test('with end: false the destination stays open and keeps no listeners', async () => {
  const target = new PassThrough();
  await pipeline(Readable.from(['a']), target, { end: false });
  await pipeline(Readable.from(['b']), target, { end: false });
  assert.equal((await target.end().toArray()).join(''), 'ab');
});

test('finished reports a stream that closed before its end', async () => {
  await assert.rejects(finished(new PassThrough().destroy()), {
    code: 'ERR_STREAM_PREMATURE_CLOSE',
  });
});

test('leaving a loop early destroys the stream and closes its generator', async () => {
  let isClosed = false;
  function* endless() {
    try {
      for (;;) yield 1;
    } finally {
      isClosed = true;
    }
  }
  const stream = Readable.from(endless());
  for await (const _ of stream) break;
  await assert.rejects(finished(stream), { name: 'AbortError' });
  assert.equal(isClosed, true);
});

test('compose and Duplex.from make one stream of several stages', async () => {
  const stream = compose(Duplex.from(double), double);
  stream.write(1);
  assert.deepEqual(await stream.end(2).toArray(), [4, 8]);
});

test('map keeps the order, and runs no more at once than it may', async () => {
  let running = 0;
  let most = 0;
  const slow = async (number) => {
    most = Math.max(most, ++running);
    for (let i = 0; i < 6 - number; i++) await new Promise(setImmediate);
    running--;
    return number;
  };
  assert.deepEqual(
    await Readable.from([1, 2, 3, 4, 5]).map(slow, { concurrency: 2 }).toArray(),
    [1, 2, 3, 4, 5],
  );
  assert.equal(most, 2);
});

test('the operators chain', async () => {
  const numbers = () => Readable.from([1, 2, 3, 4, 5, 6]);
  const chained = numbers()
    .drop(1)
    .filter((n) => n % 2 === 0)
    .flatMap((n) => [n, n])
    .take(3);
  assert.equal(await chained.reduce((a, b) => a + b), 8);
  assert.deepEqual(
    [
      await numbers().some((n) => n > 5),
      await numbers().every((n) => n > 5),
      await numbers().find((n) => n > 2),
    ],
    [true, false, 3],
  );
});

test('a pipeline that leaves its target open still reports the failure of its source', async () => {
  const source = new Readable({ read: () => source.destroy(new Error('lost')) });
  const target = new PassThrough();
  await assert.rejects(pipeline(source, target, { end: false }), /lost/);
  assert.equal(target.destroyed, false);
});

test('a duplex takes nothing from the stream that it is made of until it is read', async () => {
  const source = Readable.from(['a']);
  const duplex = Duplex.from(source);
  await new Promise(setImmediate);
  assert.equal(source.readableEnded, false);
  assert.deepEqual(await duplex.toArray(), ['a']);
});

test('composed web streams get the chunks as they are', async () => {
  const seen = [];
  const sink = new WritableStream({ write: (chunk) => void seen.push(chunk) });
  const composed = compose(ReadableStream.from(['a', {}]), sink);
  await new Promise((resolve) => composed.on('close', resolve));
  assert.deepEqual(seen, ['a', {}]);
  assert.equal(compose(new TransformStream(), new TransformStream()).readableObjectMode, false);
});

test('a late listener is told of an end that nobody heard', async () => {
  const stream = new Readable({ read() {} });
  stream.push(null);
  await new Promise(setImmediate);
  await new Promise((resolve) => stream.once('readable', resolve));
});

test('a stream that was destroyed stays unfinished, though it is then ended', async () => {
  const stream = new Writable().destroy();
  const outcome = finished(stream);
  stream.end();
  await assert.rejects(outcome, { code: 'ERR_STREAM_PREMATURE_CLOSE' });
});

test('a duplex fails with the stream that it is made of, though nobody reads it', async () => {
  const source = new Readable({ read: () => source.destroy(new Error('lost')) });
  const [error] = await once(Duplex.from({ readable: source }), 'error');
  assert.equal(error.message, 'lost');
});

test('a duplex that has been read to its end can be destroyed without an error', async () => {
  const duplex = Duplex.from({ readable: Readable.from([]), writable: new PassThrough() });
  await once(duplex.resume(), 'end');
  await new Promise(setImmediate);
  await once(duplex.destroy(), 'close');
});

test('a last stage that stops early releases the source', async () => {
  const source = new Readable({ read: () => setImmediate(() => source.push('a')) });
  const composed = compose(source, async function* (chunks) {
    yield (await chunks.next()).value;
  });
  const [error] = await once(composed.resume(), 'error');
  assert.equal(error.name, 'AbortError');
  assert.equal(source.destroyed, true);
});

test('a composed stream that ends in a web transform closes without an error', async () => {
  const composed = compose(ReadableStream.from(['a']), new TransformStream());
  await once(composed.resume(), 'close');
});

test('once a pipeline has succeeded, it no longer hides the errors of its result', async () => {
  const { promise, resolve } = Promise.withResolvers();
  const result = require('node:stream').pipeline([1], double, resolve);
  assert.equal(await promise, undefined);
  assert.throws(() => result.emit('error', new Error('late')), /late/);
});
