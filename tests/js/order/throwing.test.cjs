'use strict';
const assert = require('node:assert/strict');
const { runSelf, test } = require('../../support/harness.cjs');

test('when the last immediate throws, those that it queued run before the timers', () => {
  const { stdout } = runSelf([
    '-e',
    `process.on('uncaughtException', () => {});
     setImmediate(() => {
       setTimeout(console.log, 1, 'timer');
       setImmediate(console.log, 'immediate');
       for (const due = Date.now() + 3; Date.now() < due; );
       throw new Error();
     });`,
  ]);
  assert.equal(stdout, 'immediate\ntimer\n');
});
