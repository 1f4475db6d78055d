'use strict';
const assert = require('node:assert');
const fs = require('node:fs');
const timers = require('node:timers/promises');
const { promisify } = require('node:util');
const { test, runSelf } = require('../../support/harness.cjs');

const printed = (script, ...flags) =>
  runSelf([
    ...flags,
    '-e',
    `const say = (word) => process.stdout.write(word + ' '); ${script}`,
  ]).stdout.trim();

test('ticks come before promises, but not at the top of an ES module', () => {
  const script = `Promise.resolve().then(() => say('promise')); process.nextTick(say, 'tick');`;
  assert.strictEqual(printed(script), 'tick promise');
  assert.strictEqual(printed(script, '--input-type=module'), 'promise tick');
});

test('ticks and promises drain after each timer and each immediate', async () => {
  for (const schedule of [setTimeout, setImmediate]) {
    const seen = [];
    await new Promise((resolve) => {
      schedule(() => {
        queueMicrotask(() => seen.push('microtask'));
        process.nextTick(() => seen.push('tick'));
      });
      schedule(() => resolve(seen.push('next')));
    });
    assert.deepStrictEqual(seen, ['tick', 'microtask', 'next']);
  }
});

test('after a file callback an immediate comes before a timer', async () => {
  const first = await new Promise((resolve) =>
    fs.stat('.', () => {
      setTimeout(resolve, 0, 'timer');
      setImmediate(resolve, 'immediate');
    }),
  );
  assert.strictEqual(first, 'immediate');
});

test('a chain of immediates does not starve a timer', async () => {
  let hasFired = false;
  setTimeout(() => (hasFired = true), 2);
  while (!hasFired) await timers.setImmediate();
});

test('a timer is cleared by itself, by its number or by an earlier one', async () => {
  clearTimeout(Number(setTimeout(assert.fail, 1)));
  clearImmediate(setImmediate(assert.fail));
  setTimeout(() => clearInterval(later), 1);
  const later = setTimeout(assert.fail, 1);
  let runs = 0;
  await new Promise((resolve) =>
    setInterval(function count() {
      if (++runs === 3) resolve(clearInterval(this));
    }),
  );
  await timers.setTimeout(5);
  assert.strictEqual(runs, 3);
});

test('a timer that has fired runs again when refreshed', async () => {
  let fired = Promise.withResolvers();
  const timer = setTimeout((word) => fired.resolve(word), 1, 'argument');
  await fired.promise;
  fired = Promise.withResolvers();
  timer.refresh();
  assert.strictEqual(await fired.promise, 'argument');
});

test('only referenced timers hold the process', () => {
  assert.strictEqual(
    printed(`setTimeout(say, 1e9, 'no').unref(); setTimeout(say, 1, 'yes').unref().ref()`),
    'yes',
  );
});

test('what follows a callback that throws still runs', () => {
  const script = `process.on('uncaughtException', say);
    setImmediate(() => { throw 'a'; }); setImmediate(() => {
      setTimeout(() => { throw 'b'; }); setTimeout(say, 1, 'c'); });`;
  assert.strictEqual(printed(script), 'a b c');
});

test('a delay out of range becomes 1, with a warning', () => {
  const script = `process.on('warning', ({ name }) => say(name)); setTimeout(say, 2 ** 31, 'fired')`;
  assert.strictEqual(printed(script), 'TimeoutOverflowWarning fired');
  assert.throws(() => setTimeout('code'), { code: 'ERR_INVALID_ARG_TYPE' });
});

test('the promise timers give their value, and can be aborted', async () => {
  assert.strictEqual(await promisify(setTimeout)(1, 'value'), 'value');
  const controller = new AbortController();
  const { signal } = controller;
  const long = timers.setTimeout(1e9, 0, { signal });
  const aborted = assert.rejects(long, { name: 'AbortError', cause: 'enough' });
  await assert.rejects(
    async () => {
      for await (const reason of timers.setInterval(1, 'enough', { signal }))
        controller.abort(reason);
    },
    { name: 'AbortError' },
  );
  await aborted;
});
