// refresh() re-arms a timer that has fired, from its own callback or later, and that timer
// alone keeps the process alive. It does not bring back a cleared timer.
'use strict';
const assert = require('node:assert');
const { setTimeout: sleep } = require('node:timers/promises');
const { test } = require('../../support/harness.cjs');

test('refresh() re-arms a timer that has fired', async () => {
  let fired = 0;
  let onFire;
  const timer = setTimeout(() => {
    fired++;
    onFire();
  }, 30);
  await new Promise((resolve) => {
    onFire = () => (fired < 3 ? timer.refresh() : resolve());
  });
  await sleep(80);
  assert.strictEqual(fired, 3);

  timer.unref().ref();
  const began = performance.now();
  await new Promise((resolve) => {
    onFire = resolve;
    assert.strictEqual(timer.refresh(), timer);
  });
  assert.strictEqual(fired, 4);
  assert.ok(performance.now() - began >= 25, 'the whole delay starts again');

  timer.refresh();
  clearTimeout(timer);
  timer.refresh();
  await sleep(80);
  assert.strictEqual(fired, 4, 'a cleared timer stays cleared');
});
