// Callbacks run in Node's order. ORDER_SEEDS=FIRST-LAST tries other programs.
'use strict';
const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const path = require('node:path');
const { promisify } = require('node:util');
const { scratch, test } = require('../../support/harness.cjs');
const { generate } = require('./generate.cjs');

const NODE = path.join(__dirname, '../../../.toolchain/bin/node');
const [first, last] = (process.env.ORDER_SEEDS ?? '1-36').split('-').map(Number);

for (let seed = first; seed <= last; seed++) {
  // Odd seeds throw, so the form changes every second seed.
  const [form, file] = seed % 4 < 2 ? ['cjs', 'program.cjs'] : ['esm', 'program.mjs'];
  test(`program ${seed} (${form}) runs its callbacks in Node's order`, async () => {
    const program = path.join(scratch({ [file]: generate(seed, form) }), file);
    const [expected, actual] = await Promise.all(
      [NODE, process.execPath].map((runtime) => promisify(execFile)(runtime, [program])),
    );
    assert.match(expected.stdout, /^end [1-9]/m);
    assert.equal(actual.stdout, expected.stdout);
  });
}
