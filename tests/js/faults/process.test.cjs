// How a program's failures reach whoever started it. tty/exit has the case of unsent output.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { runSelf, test } = require('../../support/harness.cjs');
const { startSelf } = require('../../support/service.cjs');

test('a reader that leaves is an EPIPE event on stdout', async () => {
  await using program = startSelf([
    '-e',
    `const printer = setInterval(() => process.stdout.write('.'), 1);
     process.stdout.once('error', (error) => {
       clearInterval(printer);
       console.error(error.code);
     });`,
  ]);
  await once(program.stdout, 'data');
  program.stdout.destroy();
  assert.equal(await program.ended, 0);
  assert.match(program.output, /EPIPE|ECONNRESET/);
});

test('endless recursion is a RangeError', () => {
  const descend = () => descend() + 1;
  assert.throws(descend, RangeError);
});

test('an unhandled rejection ends the program with its reason', () => {
  const source =
    "Promise.reject(new Error('nobody caught this')); setTimeout(console.log, 1, 'on')";
  const { status, stdout, stderr } = runSelf(['-e', source]);
  assert.deepEqual([status, stdout], [1, '']);
  assert.match(stderr, /nobody caught this/);
});
