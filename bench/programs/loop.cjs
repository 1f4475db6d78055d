'use strict';
const { AsyncLocalStorage } = require('node:async_hooks');
const { measure } = require('../measure.cjs');

const chain = (schedule) => (count) =>
  new Promise((resolve) => {
    let left = count;
    const step = () => (--left > 0 ? schedule(step) : resolve());
    schedule(step);
  });

measure('Loop turns (setImmediate chain)', chain(setImmediate));
measure('nextTick chain', chain(process.nextTick));

const BURST = 100_000;
measure(
  '100,000 timers set and fired',
  async (count) => {
    for (let burst = 0; burst < count; burst++) {
      await new Promise((resolve) => {
        let left = BURST;
        const fired = () => --left === 0 && resolve();
        for (let index = 0; index < BURST; index++) setTimeout(fired, 1);
      });
    }
  },
  BURST,
);

measure(
  '50,000 live timers, cleared and set again',
  (count) => {
    const idle = () => {};
    const lengthOf = (index) => 60_000 + ((index * 7919) % 5000);
    const timers = Array.from({ length: 50_000 }, (_, index) => setTimeout(idle, lengthOf(index)));
    for (let step = 0; step < count * 1000; step++) {
      const index = step % timers.length;
      clearTimeout(timers[index]);
      timers[index] = setTimeout(idle, lengthOf((step + 1) % 100_003));
    }
    timers.forEach(clearTimeout);
  },
  1000,
);

const storage = new AsyncLocalStorage();
async function readAfterAwait() {
  await null;
  return storage.getStore();
}
measure('AsyncLocalStorage.run around an await', async (count) => {
  for (let index = 0; index < count; index++) {
    if ((await storage.run(index, readAfterAwait)) !== index) throw new Error('lost the context');
  }
});
