'use strict';
const assert = require('node:assert');
const hooks = require('node:async_hooks');
const { EventEmitter, EventEmitterAsyncResource } = require('node:events');
const { test } = require('../../support/harness.cjs');

const storage = new hooks.AsyncLocalStorage();
const current = () => storage.getStore();

const SOURCES = {
  timeout: setTimeout,
  immediate: setImmediate,
  tick: process.nextTick,
  microtask: queueMicrotask,
  promise: (done) => Promise.resolve().then(done),
  file: (done) => require('node:fs').readFile(__filename, done),
  crypto: (done) => require('node:crypto').pbkdf2('a', 'b', 1, 1, 'sha1', done),
  zlib: (done) => require('node:zlib').gzip('a', done),
  child: (done) => require('node:child_process').execFile('true', done),
};

test('a store follows every kind of callback, and no other', async () => {
  const names = Object.keys(SOURCES);
  const seen = names.map(
    (name) => new Promise((resolve) => storage.run(name, SOURCES[name], () => resolve(current()))),
  );
  assert.strictEqual(current(), undefined);
  assert.deepStrictEqual(await Promise.all(seen), names);
});

test('runs nest, end on a throw, and leave other storages alone', () => {
  const other = new hooks.AsyncLocalStorage({ defaultValue: 'default' });
  storage.run(1, () => {
    assert.throws(() => storage.run(2, assert.fail));
    assert.deepStrictEqual(
      [current(), storage.exit(current), other.getStore()],
      [1, undefined, 'default'],
    );
    assert.strictEqual(other.run(3, current), 1);
  });
});

test('enterWith lasts to the end of its callback', async () => {
  setImmediate(() => storage.enterWith('left'));
  assert.strictEqual(
    await new Promise((resolve) => setImmediate(() => resolve(current()))),
    undefined,
  );
});

test('a listener has the context of the emit, unless it was bound to another', () => {
  const seen = [];
  const note = () => seen.push(current());
  const [plain, own, snapshot] = storage.run('made', () => [
    new EventEmitter().on('x', note).on('x', hooks.AsyncResource.bind(note)),
    new EventEmitterAsyncResource({ name: 'own' }).on('x', note),
    hooks.AsyncLocalStorage.snapshot(),
  ]);
  storage.run('emitted', () => [plain.emit('x'), own.emit('x'), snapshot(note)]);
  assert.deepStrictEqual(seen, ['emitted', 'made', 'made', 'made']);
});

test("a hook follows a resource's life, with its ids", async () => {
  const events = [];
  let watched;
  const note = (name) => (id) => id === watched && events.push(name);
  const hook = hooks.createHook({
    init(id, type) {
      if (type === 'Watched') watched = id;
    },
    before: note('before'),
    after: note('after'),
    destroy: note('destroy'),
  });
  hook.enable();
  const resource = new hooks.AsyncResource('Watched', { triggerAsyncId: 77 });
  const ids = resource.runInAsyncScope(() => [hooks.executionAsyncId(), hooks.triggerAsyncId()]);
  const trigger = await new Promise((resolve) =>
    resource.runInAsyncScope(setTimeout, null, () => resolve(hooks.triggerAsyncId())),
  );
  resource.emitDestroy();
  while (events.length < 5) await new Promise(setImmediate);
  hook.disable();
  assert.deepStrictEqual([...ids, trigger], [watched, 77, watched]);
  assert.deepStrictEqual(events, ['before', 'after', 'before', 'after', 'destroy']);
});

test('callbacks have ids of their own with no hook enabled', async () => {
  hooks.executionAsyncId();
  const ids = [process.nextTick, setImmediate, setTimeout].map(
    (schedule) => new Promise((resolve) => schedule(() => resolve(hooks.executionAsyncId()))),
  );
  assert.strictEqual(new Set(await Promise.all(ids)).size, 3);
});

test('a hook is shown ports, and can do without promises', () => {
  const seen = [];
  const hook = hooks.createHook({ init: (_id, type) => seen.push(type), trackPromises: false });
  hook.enable();
  Promise.resolve(new MessageChannel());
  hook.disable();
  assert.deepStrictEqual(seen, ['MESSAGEPORT', 'MESSAGEPORT']);
});

test('a timer that is cleared is destroyed', async () => {
  const alive = new Set();
  const hook = hooks.createHook({
    init: (id, type) => type === 'Timeout' && alive.add(id),
    destroy: (id) => alive.delete(id),
  });
  hook.enable();
  clearTimeout(setTimeout(assert.fail, 1e6));
  assert.strictEqual(alive.size, 1);
  while (alive.size > 0) await new Promise(setImmediate);
  hook.disable();
});
