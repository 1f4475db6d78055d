// spindle-only: the doctor is spindle's own.
// alone
// unsanitized: the cures are healthy only at full speed.
'use strict';
const assert = require('node:assert/strict');
const path = require('node:path');
const { scratch, test } = require('../../support/harness.cjs');
const { command, freePort, startSelf } = require('../../support/service.cjs');

const EXAMPLES = path.resolve(__dirname, '../../../examples/doctor');
const cwd = scratch();

/** Two seconds in which the machine was busy with something else may rightly get another verdict. */
async function expectVerdict(wanted, subject, rate, env = {}) {
  for (let triesLeft = 3; ; triesLeft--) {
    const PORT = env.PORT ?? (await freePort());
    const flags = ['--json', '--duration=2', `--rate=${rate}`, `--load=http://127.0.0.1:${PORT}/`];
    const { stdout } = await command(['doctor', subject, ...flags], {
      cwd,
      env: { ...process.env, PORT, ...env },
    });
    const report = JSON.parse(stdout);
    if (report.verdict === wanted) return report;
    assert.ok(
      triesLeft > 1,
      `${report.verdict}: ${report.summary} ${JSON.stringify(report.evidence)}`,
    );
  }
}

for (const [verdict, rate, culprit] of [
  ['waiting', 30, /^null$/],
  ['cpu-bound', 10, /primes\.js:[5-8]$/],
  ['sync-io', 15, /sync-io\.js:9$/],
  ['pool-saturated', 30, /pool-saturated\.js:5$/],
  ['worker-churn', 30, /worker-churn\.js:11$/],
  ['microtask-starvation', 5, /microtask-starvation\.js:7$/],
  ['gc-pressure', 40, /gc-pressure\.js:6$/],
]) {
  test(`the example of ${verdict} gets that verdict, and its cure is healthy`, async () => {
    const script = `${EXAMPLES}/${verdict}.js`;
    assert.match(String((await expectVerdict(verdict, script, rate)).culprit), culprit);
    await expectVerdict('healthy', script, rate, { CURED: '1' });
  });
}

test('a saturated core gets that verdict, and is healthy as a supervised service', async () => {
  const script = `${EXAMPLES}/core-saturated.js`;
  await expectVerdict('core-saturated', script, 1000);

  const [name, port] = [`cure-${process.pid}`, await freePort()];
  await using service = startSelf(['serve', script, '--name', name, '--instances=2'], {
    env: { PORT: port },
  });
  await service.until(/is serving/);
  assert.equal((await expectVerdict('healthy', name, 1000, { PORT: port })).evidence.processes, 2);
});
