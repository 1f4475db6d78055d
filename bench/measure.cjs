// `measure(name, work)` times `work(count)`, which does something `count` times and may return a
// promise. It prints the rate as a line of JSON.
'use strict';

const TARGET_MS = Number(process.env.BENCH_MS ?? 300);
const only = new RegExp(process.env.BENCH_ONLY ?? '');
let queue = Promise.resolve();

async function time(work, count) {
  const start = performance.now();
  await work(count);
  return performance.now() - start;
}

async function rateOf(work) {
  // Finding the count also warms the code up.
  let count = 1;
  let elapsed = await time(work, count);
  for (let round = 0; elapsed < TARGET_MS / 3 || round === 0; round++) {
    count = Math.ceil(count * Math.min(4, TARGET_MS / Math.max(elapsed, 0.01)));
    elapsed = await time(work, count);
  }
  count = Math.ceil((count * TARGET_MS) / elapsed);
  return (1000 * count) / (await time(work, count));
}

/** `scale` is how many operations each of the `count` stands for. */
function measure(name, work, scale = 1) {
  if (!only.test(name)) return queue;
  queue = queue.then(async () => {
    console.log(JSON.stringify({ name, rate: scale * (await rateOf(work)) }));
  });
  return queue;
}

module.exports = { measure };
