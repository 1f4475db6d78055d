'use strict';
const assert = require('node:assert');
const { setImmediate: idle } = require('node:timers/promises');
const { test, seeded } = require('../../support/harness.cjs');

/** A stream that notes each call of its sink. Writes wait until `release` is called. */
function gated(strategy = undefined) {
  const calls = [];
  const gates = [];
  const stream = new WritableStream(
    {
      write(chunk) {
        calls.push(chunk);
        return new Promise((resolve, reject) => gates.push({ resolve, reject }));
      },
      close: () => calls.push('close'),
      abort: (reason) => calls.push(`abort: ${reason}`),
    },
    strategy,
  );
  async function release(failure) {
    await idle();
    gates.shift()[failure ? 'reject' : 'resolve'](failure);
    await idle();
  }
  return { stream, calls, release };
}

function endless() {
  const state = { made: 0, reason: undefined };
  const cancel = (reason) => {
    state.reason = reason;
  };
  const pull = (controller) => controller.enqueue(state.made++);
  return Object.assign(state, {
    stream: new ReadableStream({ pull, cancel }, { highWaterMark: 0 }),
  });
}

test('writes go one at a time, and a writer is ready when there is room', async () => {
  const { stream, calls, release } = gated({ highWaterMark: 2 });
  const writer = stream.getWriter();
  writer.write('a');
  writer.write('b');
  assert.strictEqual(writer.desiredSize, 0);
  writer.ready.then(() => calls.push('ready'));
  await release();
  const closing = writer.close();
  await release();
  await closing;
  assert.deepStrictEqual(calls, ['a', 'b', 'ready', 'close']);
});

test('an abort signals at once, waits for the write in flight and drops the rest', async () => {
  const { stream, calls, release } = gated();
  const writer = stream.getWriter();
  const writes = Promise.allSettled([writer.write('a'), writer.write('b')]);
  await idle();
  writer.abort('stop');
  await release();
  assert.deepStrictEqual(calls, ['a', 'abort: stop']);
  assert.deepStrictEqual(await writes, [
    { status: 'fulfilled', value: undefined },
    { status: 'rejected', reason: 'stop' },
  ]);
  let controller;
  const start = (given) => {
    controller = given;
  };
  new WritableStream({ start }).abort('early');
  assert.strictEqual(controller.signal.reason, 'early');
});

test('a pipe reads no more than its sink has room for', async () => {
  const source = endless();
  const { stream, release } = gated({ highWaterMark: 3 });
  const piping = assert.rejects(source.stream.pipeTo(stream), /full/);
  await idle();
  assert.strictEqual(source.made, 3);
  await release();
  assert.strictEqual(source.made, 4);
  await release('full');
  await piping;
  assert.strictEqual(source.reason, 'full');
  assert.ok(!source.stream.locked && !stream.locked);
});

test('a signal stops a pipe once what it read is written', async () => {
  const source = endless();
  const { stream, calls, release } = gated({ highWaterMark: 2 });
  const stopper = new AbortController();
  const piping = assert.rejects(source.stream.pipeTo(stream, { signal: stopper.signal }), /stop/);
  await idle();
  stopper.abort('stop');
  await release();
  await release();
  await piping;
  assert.deepStrictEqual([calls, source.reason], [[0, 1, 'abort: stop'], 'stop']);
});

test('a pipe can leave its sink open', async () => {
  const { stream, calls } = gated();
  await ReadableStream.from([]).pipeTo(stream, { preventClose: true });
  const broken = new ReadableStream({ start: (controller) => controller.error('broken') });
  await assert.rejects(broken.pipeTo(stream, { preventAbort: true }), /broken/);
  await ReadableStream.from([]).pipeTo(stream);
  assert.deepStrictEqual(calls, ['close']);
});

test('a transformer that fails or terminates ends both sides', async () => {
  for (const [transform, reason] of [
    [() => Promise.reject(new Error('bad chunk')), /bad chunk/],
    [(_, controller) => controller.terminate(), /has been terminated/],
  ]) {
    const source = endless();
    const reading = Array.fromAsync(source.stream.pipeThrough(new TransformStream({ transform })));
    await reading.then(
      (chunks) => assert.deepStrictEqual(chunks, []),
      (error) => assert.match(error.message, reason),
    );
    await idle();
    assert.match(source.reason.message, reason);
  }
});

test('chunks keep their order through transforms of any pace', async () => {
  for (let seed = 1; seed <= 100; seed++) {
    const below = seeded(seed);
    const pause = () => [undefined, undefined, Promise.resolve(), idle()][below(4)];
    let expected = [...Array(below(30)).keys()];
    let stream = ReadableStream.from(expected);
    for (let stage = below(4); stage > 0; stage--) {
      const spread = (number) => Array(number % 3).fill(number + stage);
      expected = [...expected.flatMap(spread), 100];
      const transformer = {
        transform(number, controller) {
          for (const each of spread(number)) controller.enqueue(each);
          return pause();
        },
        flush: (controller) => controller.enqueue(100),
      };
      const strategies = [{ highWaterMark: 1 + below(3) }, { highWaterMark: below(3) }];
      stream = stream.pipeThrough(new TransformStream(transformer, ...strategies));
    }
    const written = [];
    await stream.pipeTo(new WritableStream({ write: (number) => written.push(number) && pause() }));
    assert.deepStrictEqual(written, expected, `seed ${seed}`);
  }
});
