// flags: --expose-gc
'use strict';
const assert = require('node:assert');
const { AsyncLocalStorage } = require('node:async_hooks');
const { once } = require('node:events');
const fs = require('node:fs');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const { test, runSelf } = require('../../support/harness.cjs');
const { compile } = require('./compile.cjs');

const file = compile(fs.readFileSync(`${__dirname}/fixtures/addon.c`));
const addon = require(file);
const prelude = `const addon = require(${JSON.stringify(file)});`;
const cell = () => new Int32Array(new SharedArrayBuffer(4));
const ignore = () => {};

async function collectUntil(isDone) {
  do {
    await nextTurn();
    globalThis.gc();
  } while (!isDone());
}

test('the collector runs the finalizers of wraps, externals and lent memory', async () => {
  const survivor = new addon.Box(1);
  (() => {
    new addon.Box(2);
    addon.wrap.call({}, 3);
    addon.removeWrap.call(new addon.Box(4));
    addon.external();
    assert.strictEqual(addon.externalBuffer().toString(), 'lent');
  })();
  await collectUntil(() => addon.finalized() >= 4);
  await collectUntil(() => true);
  assert.deepStrictEqual([addon.finalized(), survivor.value], [4, 1]);
});

test('values have their types, and numbers convert as documented', () => {
  const values = [undefined, null, true, 1, '', Symbol(), {}, ignore, addon.external(), 1n];
  assert.deepStrictEqual(values.map(addon.typeOf), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  for (const n of [-1.9, 2 ** 31, 2 ** 32 + 5, -(2 ** 63) - 4096, 1e300, Number.NaN, -Infinity])
    assert.strictEqual(addon.int32(n), n | 0);
  assert.deepStrictEqual([-2.5, 2 ** 53, Infinity].map(addon.int64), [-2n, 2n ** 53n, 0n]);
  for (const n of [0n, -1n, 3n ** 200n]) assert.strictEqual(addon.bigint(n), n);
  assert.throws(() => addon.int32('1'), { code: 'ERR_STATUS', message: 'A number was expected' });
  assert.strictEqual(addon.fileName(), `file://${file}`);
});

test('a string is cut to its buffer, between characters in UTF-8', () => {
  assert.strictEqual(addon.truncated('aé€b', 8, 6), 'aé');
  assert.strictEqual(addon.truncated('a\ud800', 8, 9), 'a\ufffd');
  assert.strictEqual(addon.truncated('aéb', 1, 3), 'aé');
  assert.strictEqual(addon.truncated('a€b', 16, 3), 'a€');
});

test('properties and calls pass values and exceptions through', () => {
  const error = new Error('thrown');
  const thrower = () => {
    throw error;
  };
  const isError = (caught) => caught === error;
  assert.strictEqual(addon.get('abc', 'length'), 3);
  assert.throws(() => addon.get(undefined, 'a'), TypeError);
  assert.throws(() => addon.get(new Proxy({}, { get: thrower }), 'a'), isError);
  assert.deepStrictEqual(addon.keys({ __proto__: { c: 1 }, b: 1, 0: 1, [Symbol()]: 1 }), [
    '0',
    'b',
    'c',
  ]);
  assert.deepStrictEqual(addon.call(Array.prototype.concat, [1], 2), [1, 2]);
  assert.throws(() => addon.call(thrower), isError);
  assert.strictEqual(addon.caught(thrower), error);
});

test('views are checked against their memory', () => {
  const memory = new ArrayBuffer(16);
  const view = addon.view(5, memory, 4, 3);
  assert.deepStrictEqual([view.constructor, view.byteOffset, view.length], [Int32Array, 4, 3]);
  assert.throws(() => addon.view(5, memory, 2, 1), {
    code: 'ERR_NAPI_INVALID_TYPEDARRAY_ALIGNMENT',
  });
  assert.throws(() => addon.view(5, memory, 4, 4), { code: 'ERR_NAPI_INVALID_TYPEDARRAY_LENGTH' });
  assert.deepStrictEqual(addon.copy(Uint8Array.of(1, 2, 3).subarray(1)), Buffer.of(2, 3));
  assert.deepStrictEqual(addon.copy(Buffer.alloc(0)), Buffer.alloc(0));
  const { buffer } = addon.externalBuffer();
  assert.throws(() => structuredClone(buffer, { transfer: [buffer] }), { name: 'DataCloneError' });
});

test('a class can be extended, and its methods refuse other receivers', () => {
  class Crate extends addon.Box {}
  const crate = new Crate(5);
  assert.deepStrictEqual([crate.unwrap(), crate.value, Crate.kind], [5, 5, 'box']);
  assert.deepStrictEqual([addon.Box.name, crate.unwrap.name], ['Box', 'unwrap']);
  assert.throws(() => crate.unwrap.call({}), { message: 'Illegal invocation' });
  assert.deepStrictEqual(structuredClone(crate), {});
});

test('any object is wrapped once and tagged once', () => {
  for (const object of [{}, Object.freeze([]), new Uint8Array(1), () => {}]) {
    assert.throws(() => addon.unwrap.call(object), { message: 'Invalid argument' });
    addon.wrap.call(object, 6);
    assert.throws(() => addon.wrap.call(object, 7), { message: 'Invalid argument' });
    assert.throws(() => addon.unwrap.call(Object.create(object)));
    assert.strictEqual(addon.unwrap.call(object), 6);
    addon.removeWrap.call(object);
    assert.strictEqual(addon.unwrap.call(addon.wrap.call(object, 8)), 8);
  }
  for (const object of [{}, new addon.Box(1), addon.external()]) {
    assert.strictEqual(addon.hasTag(object, 1), false);
    addon.tag(object, 1);
    assert.deepStrictEqual([addon.hasTag(object, 1), addon.hasTag(object, 2)], [true, false]);
    assert.throws(() => addon.tag(object, 2));
  }
});

test('a reference keeps its value only while it is counted', async () => {
  addon.keep({ kept: true });
  await collectUntil(() => true);
  assert.deepStrictEqual(addon.recall(), { kept: true });
  addon.weaken();
  await collectUntil(() => addon.recall() === undefined);
  assert.throws(addon.weaken);
});

test('four jobs run at once, and one behind them can be cancelled', async () => {
  const arrived = cell();
  const jobs = Array.from({ length: 4 }, () => addon.work(arrived, 5000, ignore));
  while (Atomics.load(arrived, 0) < 4) await nextTurn();
  assert.throws(addon.cancelLast);
  // More than any machine has cores.
  jobs.push(...Array.from({ length: 1100 }, () => addon.work(arrived, 5000, ignore)));
  const last = addon.work(arrived, 0, ignore);
  addon.cancelLast();
  assert.strictEqual(await last, 'cancelled');
  Atomics.store(arrived, 0, 5000);
  assert.deepStrictEqual(new Set(await Promise.all(jobs)), new Set(['done']));
});

test('callbacks from other threads run in the async context that asked for them', async () => {
  const storage = new AsyncLocalStorage();
  const storeSeenBy = (start) =>
    new Promise((resolve) => storage.run('mine', start, () => resolve(storage.getStore())));
  if (!process.versions.spindle) return; // Node loses it.
  assert.strictEqual(await storeSeenBy((done) => addon.work(cell(), 0, done)), 'mine');
  assert.strictEqual(await storeSeenBy((done) => addon.stream(1, 1, 0, done)), 'mine');
});

test('a thread-safe function delivers every call in order, with ticks between', async () => {
  for (const capacity of [0, 2]) {
    const seen = [];
    await new Promise((resolve) =>
      addon.stream(1, 1500, capacity, (n) => {
        seen.push(2 * n);
        process.nextTick(() => seen.push(2 * n + 1) === 3000 && resolve());
      }),
    );
    assert.deepStrictEqual(seen, [...Array(3000).keys()]);
  }
});

test('a full or aborted thread-safe function says so, and drops what it had', () => {
  const script = `${prelude} console.log(addon.overfill(() => console.log('called')))`;
  assert.strictEqual(runSelf(['-e', script]).stdout, '0 15 16\n');
});

test('what a callback throws is uncaught', () => {
  for (const start of ['addon.work(new Int32Array(1), 0,', 'addon.stream(1, 1, 0,']) {
    const { status, stderr } = runSelf([
      '-e',
      `${prelude} ${start} () => { throw Error('o' + 'w') })`,
    ]);
    assert.strictEqual(status, 1);
    assert.match(stderr, /Error: ow/);
  }
});

test('hooks, then finalizers run when a program or a worker ends by itself', () => {
  const script = `${prelude} addon.announceEnd()`;
  const inWorker = `new worker_threads.Worker(${JSON.stringify(script)}, { eval: true })`;
  for (const program of [script, inWorker]) {
    assert.strictEqual(
      runSelf(['-e', program]).stdout,
      'second hook\nfirst hook\nfinalizer\ninstance data\n',
    );
  }
});

test('a worker can be terminated inside a call, among threads and with work running', async () => {
  const scripts = [
    'for (;;) addon.call(() => { ready(); for (;;); })',
    'ready(); for (;;) new addon.Box(addon.copy(addon.externalBuffer()).length)',
    'addon.stream(1, -1, 1, ready)',
    'for (let n = 0; n < 20; n++) addon.work(workerData, 99, () => {}); ready()',
  ];
  for (const script of scripts) {
    const arrived = cell();
    const worker = new Worker(
      `${prelude} const { parentPort, workerData } = require('node:worker_threads');
      const ready = () => parentPort.postMessage(0); ${script}`,
      { eval: true, workerData: arrived },
    );
    await once(worker, 'message');
    const before = addon.finalized();
    const ended = worker.terminate();
    setTimeout(() => Atomics.store(arrived, 0, 99), 20);
    assert.strictEqual(await ended, 1);
    if (script.includes('addon.work')) assert.ok(addon.finalized() - before >= 20);
  }
});
