'use strict';
const assert = require('node:assert/strict');
const { createHistogram } = require('node:perf_hooks');
const { test } = require('../../support/harness.cjs');

function histogramOf(...values) {
  const histogram = createHistogram();
  for (const value of values) histogram.record(value);
  return histogram;
}

test('a histogram describes its distribution', () => {
  const times = histogramOf(1, 2, 2, 3, 10, 100, 5000, 5001);
  assert.deepEqual(
    [0, 2, 5000].map((value) => times.cdf(value)),
    [0, 0.375, 1],
  );
  assert.deepEqual([times.ccdf(2), times.countAt(5000), times.countAt(7)], [0.625, 2, 0]);
  assert.deepEqual(
    [times.skewness.toFixed(6), times.kurtosis.toFixed(6)],
    ['1.153982', '-0.667239'],
  );
  assert.deepEqual(
    [...times.percentilesAt([90, 50])],
    [
      [50, 3],
      [90, 5003],
    ],
  );
  assert.deepEqual([histogramOf().cdf(1), histogramOf(2, 2, 2, 2).kurtosis], [0, 0]);
});

test('samples are filled in for a pause, and can be taken away', () => {
  const paused = histogramOf();
  paused.recordCorrected(10, 3);
  assert.deepEqual([paused.count, paused.min], [3, 4]);
  const rest = histogramOf(1, 2, 2, 9);
  rest.subtract(histogramOf(2, 4, 9, 9, 2 ** 50));
  assert.deepEqual([rest.count, rest.min, rest.max], [2, 1, 2]);
});
