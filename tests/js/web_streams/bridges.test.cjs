'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { Duplex, Readable, Writable, isDisturbed } = require('node:stream');
const { finished } = require('node:stream/promises');
const { test } = require('../../support/harness.cjs');

test('text passes through encoding and compression', async () => {
  const pieces = ReadableStream.from(['a\ud83d', '\ude00b'])
    .pipeThrough(new TextEncoderStream())
    .pipeThrough(new CompressionStream('gzip'))
    .pipeThrough(new DecompressionStream('gzip'))
    .pipeThrough(new TextDecoderStream());
  assert.equal((await Array.fromAsync(pieces)).join(''), 'a😀b');
});

test('bad compressed data is a TypeError', async () => {
  const source = new Blob(['not gzip']).stream().pipeThrough(new DecompressionStream('gzip'));
  await assert.rejects(Array.fromAsync(source), TypeError);
});

test('data and errors cross the adapters', async () => {
  const web = Readable.toWeb(Readable.from([1, 2]));
  assert.deepEqual(await Readable.fromWeb(web, { objectMode: true }).toArray(), [1, 2]);
  assert.equal(isDisturbed(web), true);
  const failing = new Writable({ write: (_chunk, _encoding, done) => done(new Error('full')) });
  await assert.rejects(new Blob(['x']).stream().pipeTo(Writable.toWeb(failing)), /full/);
});

test('finished watches a web stream without locking it', async () => {
  const stream = new ReadableStream({
    pull: (controller) => controller.error(new Error('broken')),
  });
  await assert.rejects(finished(stream), /broken/);
  assert.equal(stream.locked, false);
});

test('misuse has a code', () => {
  const stream = new ReadableStream();
  stream.getReader();
  assert.throws(() => stream.getReader(), { name: 'TypeError', code: 'ERR_INVALID_STATE' });
});

test('a stream can be transferred, and a File cloned', async () => {
  const stream = ReadableStream.from(['a', 'b']);
  const { moved, file } = structuredClone(
    { moved: stream, file: new File(['xyz'], 'name') },
    { transfer: [stream] },
  );
  const keepAlive = setInterval(() => {}, 1000);
  assert.deepEqual(await Array.fromAsync(moved).finally(() => clearInterval(keepAlive)), [
    'a',
    'b',
  ]);
  assert.deepEqual([file.name, await file.slice(1).text()], ['name', 'yz']);
});

test('a transform stream is transferred with both of its sides', async () => {
  const original = new TransformStream();
  const { readable, writable } = structuredClone(original, { transfer: [original] });
  const chunks = ReadableStream.from(['chunk']).pipeThrough({ readable, writable });
  assert.deepEqual(await Array.fromAsync(chunks), ['chunk']);
});

test('a web stream answers to the symbols that readable-stream asks', async () => {
  const stream = ReadableStream.from('ab');
  assert.equal(stream[Symbol.for('nodejs.stream.disturbed')], false);
  assert.deepEqual(await Array.fromAsync(stream), ['a', 'b']);
  assert.equal(stream[Symbol.for('nodejs.stream.readable')], false);
  await stream[Symbol.for('nodejs.webstream.isClosedPromise')].promise;
});

test('a destroyed stream does not look whole on the web', async () => {
  const web = Readable.toWeb(new Readable().destroy());
  await assert.rejects(web.getReader().read(), { name: 'AbortError' });
});

test('destroying a duplex aborts its web sink, and ignores a failure to cancel', async () => {
  let isAborted = false;
  const duplex = Duplex.fromWeb({
    readable: new ReadableStream({ cancel: () => Promise.reject(new Error('ignored')) }),
    writable: new WritableStream({
      abort() {
        isAborted = true;
      },
    }),
  });
  await once(duplex.destroy(), 'close');
  assert.ok(isAborted);
});

test('a chunk that cannot be compressed fails both sides', async () => {
  for (const chunk of [undefined, null, 3]) {
    const { readable, writable } = new CompressionStream('gzip');
    await assert.rejects(writable.getWriter().write(chunk), TypeError);
    await assert.rejects(readable.getReader().read(), TypeError);
  }
});

test("a Blob's parts become text in order, before its options are read", async () => {
  const parts = [{ toString: () => parts.pop() }, 'dropped'];
  assert.strictEqual(await new Blob(parts).text(), 'dropped');
});
