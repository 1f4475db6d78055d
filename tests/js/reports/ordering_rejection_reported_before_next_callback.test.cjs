// An unhandled rejection is reported when the callback that made it has drained its
// ticks and microtasks: before the next immediate or timer, and not if a tick handled it.
'use strict';
const assert = require('node:assert');
const { test } = require('../../support/harness.cjs');

let order;
process.on('unhandledRejection', (reason) => order.push(`unhandled ${reason}`));

test('a rejection is reported before the next callback', async () => {
  for (const [name, schedule] of [
    ['immediate', setImmediate],
    ['timer', (fn) => setTimeout(fn, 1)],
  ]) {
    order = [];
    await new Promise((resolve) => {
      schedule(() => {
        Promise.reject('lost');
        const rescued = Promise.reject('rescued');
        queueMicrotask(() => process.nextTick(() => rescued.catch(() => order.push('handled'))));
      });
      schedule(() => {
        order.push('sibling');
        setTimeout(resolve, 10);
      });
      const until = Date.now() + 5;
      while (Date.now() < until);
    });
    assert.deepStrictEqual({ [name]: order }, { [name]: ['handled', 'unhandled lost', 'sibling'] });
  }
});
