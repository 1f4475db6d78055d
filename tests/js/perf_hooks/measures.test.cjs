// flags: --expose-gc
'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const { createHistogram, monitorEventLoopDelay, timerify } = require('node:perf_hooks');
const { setTimeout: sleep } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const { test } = require('../../support/harness.cjs');

async function observed(type, cause) {
  let entries;
  const observer = new PerformanceObserver((list) => (entries = list.getEntries()));
  observer.observe({ type });
  cause();
  while (!entries) await sleep(1);
  observer.disconnect();
  return entries;
}

test('marks and measures are kept in order of their start', () => {
  performance.mark('b', { startTime: 7 });
  performance.mark('a', { startTime: 2, detail: { n: 1 } });
  assert.strictEqual(performance.measure('m', 'a', 'b').duration, 5);
  assert.deepStrictEqual(
    performance.getEntriesByType('mark').map(({ detail }) => detail),
    [{ n: 1 }, null],
  );
  performance.clearMarks('a');
  assert.throws(() => performance.measure('m', 'a'), { name: 'SyntaxError' });
});

test('observers are told of marks, timed functions and collections', async () => {
  assert.strictEqual((await observed('mark', () => performance.mark('seen')))[0].name, 'seen');
  const [call] = await observed('function', () => timerify(Math.max)(1, 2));
  assert.deepStrictEqual([call.name, call.detail], ['max', [1, 2]]);
  assert.strictEqual((await observed('gc', globalThis.gc))[0].entryType, 'gc');
});

test('a histogram gives its statistics, and refuses what it cannot hold', () => {
  const histogram = createHistogram();
  for (let value = 1; value <= 100; value++) histogram.record(value);
  const { min, max, mean, count } = histogram;
  assert.deepStrictEqual(
    [min, max, mean, count, histogram.percentile(99)],
    [1, 100, 50.5, 100, 99],
  );
  assert.throws(() => histogram.record(0), { code: 'ERR_OUT_OF_RANGE' });
  histogram.reset();
  assert.deepStrictEqual([histogram.count, histogram.mean], [0, Number.NaN]);
});

test('a cloned histogram shares its counts, also with another thread', async () => {
  const histogram = createHistogram();
  structuredClone(histogram).record(1);
  const source =
    'for (let n = 0; n < 1e4; n++) require("node:worker_threads").workerData.record(2)';
  const exits = [0, 1].map(() =>
    once(new Worker(source, { eval: true, workerData: histogram }), 'exit'),
  );
  await Promise.all(exits);
  assert.deepStrictEqual([histogram.count, histogram.min, histogram.max], [20_001, 1, 2]);
});

test('the delay monitor and the utilization both see a held loop', async () => {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  assert.deepStrictEqual([delay.enable(), delay.enable()], [true, false]);
  while (delay.count === 0) await sleep(1);
  const [before, count] = [performance.eventLoopUtilization(), delay.count];
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
  while (delay.count === count) await sleep(1);
  delay.disable();
  assert.ok(delay.max >= 29e6 && performance.eventLoopUtilization(before).active >= 29);
});
