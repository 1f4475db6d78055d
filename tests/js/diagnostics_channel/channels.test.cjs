'use strict';
const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const dc = require('node:diagnostics_channel');
const { test } = require('../../support/harness.cjs');

test('a subscriber gets messages until it unsubscribes', () => {
  const seen = [];
  const subscriber = (...args) => seen.push(args);
  dc.subscribe('jobs', subscriber);
  dc.channel('jobs').publish(1);
  assert.equal(dc.unsubscribe('jobs', subscriber), true);
  dc.channel('jobs').publish(2);
  assert.deepEqual([seen, dc.hasSubscribers('jobs')], [[[1, 'jobs']], false]);
});

test('a trace reports each stage, and runs inside the bound store', async () => {
  const tracing = dc.tracingChannel('work');
  const storage = new AsyncLocalStorage();
  const seen = [];
  const stages = ['start', 'end', 'asyncStart', 'asyncEnd', 'error'];
  tracing.subscribe(Object.fromEntries(stages.map((stage) => [stage, () => seen.push(stage)])));
  tracing.start.bindStore(storage, ({ id }) => id);
  assert.equal(
    tracing.traceSync(() => storage.getStore(), { id: 4 }),
    4,
  );
  assert.equal(storage.getStore(), undefined);
  await assert.rejects(
    tracing.tracePromise(() => Promise.reject(new RangeError('no'))),
    RangeError,
  );
  await new Promise((resolve) => tracing.traceCallback(setImmediate, 0, {}, null, resolve));
  assert.equal(
    seen.join(' '),
    'start end start end error asyncStart asyncEnd start end asyncStart asyncEnd',
  );
});
