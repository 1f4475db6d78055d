'use strict';
const assert = require('node:assert/strict');
const { EventEmitter } = require('node:events');
const { test } = require('../../support/harness.cjs');

test('the table of listeners has no prototype, also once it has been emptied', () => {
  const emitter = new EventEmitter().on('a', assert.ok).on('b', assert.ok).off('a', assert.ok);
  assert.deepEqual(emitter._events, { __proto__: null, b: assert.ok });
  assert.deepEqual(emitter.removeAllListeners()._events, { __proto__: null });
});

test("a listener's own call and apply are not used", () => {
  const calls = [];
  const listener = Object.assign((value) => calls.push(value), { call: null, apply: null });
  const emitter = new EventEmitter().on('go', listener);
  emitter.emit('go', 1);
  emitter.once('go', listener).emit('go', 2);
  assert.deepEqual(calls, [1, 2, 2]);
});
