'use strict';
const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { EventEmitter, EventEmitterAsyncResource, on, once } = require('node:events');
const { test } = require('../../support/harness.cjs');

test('once gives the arguments or the error, and leaves no listener', async () => {
  const emitter = new EventEmitter();
  const first = once(emitter, 'ready');
  emitter.emit('ready', 1, 2);
  assert.deepEqual(await first, [1, 2]);
  const second = once(emitter, 'ready');
  emitter.emit('error', new RangeError('no'));
  await assert.rejects(second, RangeError);
  assert.deepEqual(emitter.eventNames(), []);
});

test('on buffers events, pauses above the mark, and ends at a closing event', async () => {
  const calls = [];
  const emitter = Object.assign(new EventEmitter(), {
    pause: () => calls.push('pause'),
    resume: () => calls.push('resume'),
  });
  const events = on(emitter, 'n', { close: ['done'], highWaterMark: 2 });
  for (const number of [1, 2, 3]) emitter.emit('n', number);
  setImmediate(() => emitter.emit('done'));
  assert.deepEqual(await Array.fromAsync(events), [[1], [2], [3]]);
  assert.deepEqual(calls, ['pause', 'resume']);
});

test('an EventEmitterAsyncResource emits in the context that made it', () => {
  const storage = new AsyncLocalStorage();
  const emitter = storage.run('maker', () => new EventEmitterAsyncResource({ name: 'Job' }));
  let seen;
  emitter.on('go', () => {
    seen = storage.getStore();
  });
  storage.run('caller', () => emitter.emit('go'));
  assert.equal(seen, 'maker');
});
