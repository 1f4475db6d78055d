'use strict';

const assert = require('node:assert');
const { once } = require('node:events');
const { locks, Worker } = require('node:worker_threads');
const { test } = require('../../support/harness.cjs');

/** Resolves, once the lock is held, with the request's promise and the way to release it. */
async function take(name, options = {}) {
  const [held, done] = [Promise.withResolvers(), Promise.withResolvers()];
  const request = locks.request(name, options, () => {
    held.resolve();
    return done.promise;
  });
  await held.promise;
  return { request, release: done.resolve };
}

const isFree = (name, mode) => locks.request(name, { mode, ifAvailable: true }, (l) => l !== null);

test('shared holders coexist, and an exclusive request waits for all of them', async () => {
  const readers = [await take('a', { mode: 'shared' }), await take('a', { mode: 'shared' })];
  assert.strictEqual(await isFree('a', 'exclusive'), false);
  const writer = locks.request('a', (lock) => lock.mode);
  const { held, pending } = await navigator.locks.query();
  assert.deepStrictEqual([held.length, pending.map(({ mode }) => mode)], [2, ['exclusive']]);
  for (const { release } of readers) release();
  assert.strictEqual(await writer, 'exclusive');
});

test('a lock is released when its callback throws', async () => {
  await assert.rejects(
    locks.request('b', async () => assert.fail()),
    { name: 'AssertionError' },
  );
  assert.strictEqual(await locks.request('b', (lock) => lock.name), 'b');
});

test("stealing a lock rejects its holder's request", async () => {
  const { request } = await take('c');
  const rejected = assert.rejects(request, { name: 'AbortError' });
  assert.strictEqual(await locks.request('c', { steal: true }, () => 1), 1);
  await rejected;
});

test('an aborted request never runs', async () => {
  const { release } = await take('d');
  const controller = new AbortController();
  let hasRun = false;
  const waiting = locks.request('d', { signal: controller.signal }, () => (hasRun = true));
  controller.abort(new RangeError());
  await assert.rejects(waiting, RangeError);
  release();
  await locks.request('d', () => {});
  assert.strictEqual(hasRun, false);
});

test("a worker's lock binds other threads, and ends with the worker", async () => {
  const source = `const { locks, parentPort } = require('node:worker_threads');
    locks.request('e', () => new Promise(() => parentPort.on('message', () => {}).postMessage(0)));`;
  const worker = new Worker(source, { eval: true });
  await once(worker, 'message');
  assert.strictEqual(await isFree('e'), false);
  await worker.terminate();
  assert(await isFree('e'));
});
