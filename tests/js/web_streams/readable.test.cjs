'use strict';
const assert = require('node:assert');
const { setImmediate: idle } = require('node:timers/promises');
const { test, seeded } = require('../../support/harness.cjs');

function fed(source = {}, strategy = undefined) {
  let controller;
  const start = (given) => {
    controller = given;
  };
  const stream = new ReadableStream({ ...source, start }, strategy);
  return { stream, controller };
}

test('a source is pulled up to its high-water mark, one pull at a time', async () => {
  const pulls = [];
  const pull = (controller) =>
    new Promise((resolve) => pulls.push(() => resolve(controller.enqueue('abc'))));
  const size = (chunk) => chunk.length;
  const { stream, controller } = fed({ pull }, { highWaterMark: 5, size });
  for (const expected of [1, 2, 2]) {
    await idle();
    assert.strictEqual(pulls.length, expected);
    if (controller.desiredSize > 0) pulls.at(-1)();
  }
  assert.strictEqual(controller.desiredSize, -1);
  assert.deepStrictEqual(await stream.getReader().read(), { done: false, value: 'abc' });
  assert.strictEqual(pulls.length, 3);
});

test('closing keeps what is queued, and an error drops it', async () => {
  const closing = fed();
  for (let number = 0; number < 5000; number++) closing.controller.enqueue(number);
  closing.controller.close();
  assert.deepStrictEqual(await Array.fromAsync(closing.stream), [...Array(5000).keys()]);
  const failing = fed();
  failing.controller.enqueue(1);
  failing.controller.error('broken');
  await assert.rejects(failing.stream.getReader().read(), /broken/);
});

test('releasing a reader fails its reads, and loses no chunk', async () => {
  const { stream, controller } = fed();
  const reader = stream.getReader();
  const read = reader.read();
  reader.releaseLock();
  await assert.rejects(read, { code: 'ERR_INVALID_STATE' });
  await assert.rejects(reader.closed, { message: 'Invalid state: Reader released' });
  controller.enqueue('kept');
  assert.strictEqual((await stream.getReader().read()).value, 'kept');
});

test("an iterator's calls settle in order, and leaving it cancels", async () => {
  const seen = [];
  const reasons = [];
  const { stream, controller } = fed({ cancel: (reason) => reasons.push(reason) });
  const iterator = stream.values();
  const calls = [iterator.next(), iterator.next(), iterator.return('enough'), iterator.next()];
  for (const call of calls) call.then(({ value }) => seen.push(value));
  await idle();
  for (const chunk of 'abc') controller.enqueue(chunk);
  await idle();
  assert.deepStrictEqual(seen, ['a', 'b', 'enough', undefined]);
  assert.deepStrictEqual(reasons, ['enough']);
  assert.strictEqual(stream.locked, false);
});

test('a stream from an iterable awaits its values, and returns it when cancelled', async () => {
  let isReturned = false;
  function* values() {
    try {
      yield* [Promise.resolve(1), 2, 3];
    } finally {
      isReturned = true;
    }
  }
  const reader = ReadableStream.from(values()).getReader();
  assert.deepStrictEqual([(await reader.read()).value, (await reader.read()).value], [1, 2]);
  await reader.cancel();
  assert.ok(isReturned);
});

test('the trunk of a tee is cancelled only with both branches', async () => {
  const reasons = [];
  const { stream, controller } = fed({ cancel: (reason) => reasons.push(reason) });
  const [left, right] = stream.tee();
  const leaving = left.cancel('left');
  controller.enqueue('still');
  const reader = right.getReader();
  assert.strictEqual((await reader.read()).value, 'still');
  assert.deepStrictEqual(reasons, []);
  await Promise.all([leaving, reader.cancel('right')]);
  assert.deepStrictEqual(reasons, [['left', 'right']]);
});

test('a close in the middle of an element fails the read', async () => {
  const { stream, controller } = fed({ type: 'bytes' });
  const read = stream.getReader({ mode: 'byob' }).read(new Uint16Array(2));
  controller.byobRequest.respond(1);
  assert.throws(() => controller.close(), /Partial read/);
  await assert.rejects(read, /Partial read/);
});

function randomByteStream(bytes, below) {
  let sent = 0;
  const pull = async (controller) => {
    if (below(3) === 0) await idle();
    const request = controller.byobRequest;
    if (sent === bytes.length) {
      controller.close();
      request?.respond(0);
      return;
    }
    const fills = request && below(2) === 0;
    const piece = bytes.slice(sent, sent + 1 + below(fills ? request.view.length : 20));
    sent += piece.length;
    if (!fills) return controller.enqueue(piece);
    request.view.set(piece);
    request.respond(piece.length);
  };
  const autoAllocateChunkSize = below(2) === 0 ? 1 + below(9) : undefined;
  return new ReadableStream(
    { type: 'bytes', pull, autoAllocateChunkSize },
    { highWaterMark: below(3) * 8 },
  );
}

async function readRandomly(stream, total, below) {
  const bytes = [];
  for (let done = false; !done; ) {
    const reader = stream.getReader({ mode: below(2) === 0 ? 'byob' : undefined });
    const length = 1 + below(12);
    const view = new Uint8Array(new ArrayBuffer(length + 3), below(4), length);
    const result = await reader.read(view, {
      min: 1 + below(Math.min(length, total - bytes.length)),
    });
    bytes.push(...(result.value ?? []));
    done = result.done;
    reader.releaseLock();
  }
  return bytes;
}

test('bytes arrive whole through any mix of readers, responses and tees', async () => {
  for (let seed = 1; seed <= 200; seed++) {
    const below = seeded(seed);
    const bytes = Uint8Array.from({ length: below(200) }, () => below(256));
    const stream = randomByteStream(bytes, below);
    const branches = seed % 2 === 0 ? stream.tee() : [stream];
    const reads = branches.map((branch) => readRandomly(branch, bytes.length, below));
    for (const read of await Promise.all(reads))
      assert.deepStrictEqual(read, [...bytes], `seed ${seed}`);
  }
});

test('a callback may be null, and a stream shows none of its state', () => {
  const stream = new ReadableStream({ pull: null, cancel: null });
  assert.deepStrictEqual(Object.keys(stream), []);
  assert.deepStrictEqual(Object.keys(stream.getReader()), []);
  assert.strictEqual(JSON.stringify(stream), '{}');
});
