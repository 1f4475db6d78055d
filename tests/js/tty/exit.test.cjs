// spindle-only: Node can drop what a full socket has not taken when the process exits.
'use strict';
const assert = require('node:assert/strict');
const { test, runSelf } = require('../../support/harness.cjs');

test('output written before exit arrives whole', () => {
  const script = "process.stdout.write('x'.repeat(5e6)); process.exit()";
  assert.equal(runSelf(['-e', script], { maxBuffer: 6e6 }).stdout.length, 5e6);
});
