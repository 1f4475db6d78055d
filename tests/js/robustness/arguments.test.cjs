// spindle-only: some of these calls abort Node.
// Bad arguments may throw, but never crash. ARGUMENT_SEED and ARGUMENT_ROUNDS try more of them.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { scratch, test } = require('../../support/harness.cjs');
const { startSelf } = require('../../support/service.cjs');

const options = {
  seed: Number(process.env.ARGUMENT_SEED ?? 1),
  rounds: Number(process.env.ARGUMENT_ROUNDS ?? 16),
};

test('every member of the modules and their objects survives bad arguments', async () => {
  const [driver, subjects] = ['./calls.cjs', './subjects.cjs'].map((file) =>
    JSON.stringify(require.resolve(file)),
  );
  const source = `
    const { subjects, isSpared } = require(${subjects});
    require(${driver}).callAll(subjects, isSpared, ${JSON.stringify(options)});`;
  // Under ASan too, a huge allocation must simply fail.
  const env = { ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ''}:allocator_may_return_null=1` };
  // A call may be given 0, 1 or 2, so those are a file that can neither block nor be harmed.
  const logs = scratch();
  const [output, journal] = ['output', 'journal'].map((name) =>
    fs.openSync(`${logs}/${name}`, 'a+'),
  );
  await using child = startSelf(['-e', source], {
    cwd: scratch(),
    env,
    stdio: [output, output, output, journal],
  });
  const ending = await child.ended;
  const calls = fs.readFileSync(`${logs}/journal`, 'utf8').trimEnd().split('\n');
  const lastWords = fs.readFileSync(`${logs}/output`, 'utf8').slice(-3000);
  assert.deepEqual(
    [ending, calls.at(-1)],
    [0, 'survived'],
    `${ending} after ${calls.at(-1)}\n${lastWords}`,
  );
  assert.ok(calls.length > 800 * options.rounds, 'most members were reached');
});
