// A tick queued from a microtask runs only once the microtask queue is empty, even when
// it is the program's first tick. Batching loaders rely on this to flush once.
'use strict';
const assert = require('node:assert');
const { test } = require('../../support/harness.cjs');

const batches = [];
let open = null;
function load(key) {
  if (!open) {
    open = [];
    process.nextTick(() => {
      batches.push(open.join(''));
      open = null;
    });
  }
  open.push(key);
}
function round() {
  Promise.resolve()
    .then(() => load('a'))
    .then(() => load('d'))
    .then(() => load('e'));
  queueMicrotask(() => load('b'));
  (async () => {
    await null;
    load('c');
  })();
}

test('a tick waits for all microtasks', async () => {
  round();
  await new Promise((resolve) =>
    setTimeout(() => {
      round();
      setImmediate(resolve);
    }, 5),
  );
  await new Promise((resolve) =>
    setImmediate(() => {
      round();
      setImmediate(resolve);
    }),
  );
  assert.deepStrictEqual(batches, ['abcde', 'abcde', 'abcde']);
});
