// spindle-only: some of these calls abort Node.
// Bad arguments may throw, but never crash. ARGUMENT_SEED and ARGUMENT_ROUNDS try more of them.
'use strict';
const assert = require('node:assert/strict');
const { scratch, test } = require('../../support/harness.cjs');
const { startSelf } = require('../../support/service.cjs');

const options = {
  seed: Number(process.env.ARGUMENT_SEED ?? 1),
  rounds: Number(process.env.ARGUMENT_ROUNDS ?? 16),
};

test('every member of the modules and their objects survives bad arguments', async () => {
  const [calls, subjects] = ['./calls.cjs', './subjects.cjs'].map((file) =>
    JSON.stringify(require.resolve(file)),
  );
  const source = `
    const { subjects, isSpared } = require(${subjects});
    require(${calls}).callAll(subjects, isSpared, ${JSON.stringify(options)});`;
  // Under ASan too, a huge allocation must simply fail.
  const env = { ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ''}:allocator_may_return_null=1` };
  await using child = startSelf(['-e', source], { cwd: scratch(), env });
  child.stdin.end();
  assert.equal(await child.ended, 0, child.output.slice(-2000));
  assert.ok(/^survived$/m.test(child.output), child.output.slice(-2000));
  assert.ok(child.output.split('\n').length > 800 * options.rounds, 'most members were reached');
});
