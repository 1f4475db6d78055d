// spindle-only: the doctor is spindle's own.
// alone
'use strict';
const assert = require('node:assert/strict');
const path = require('node:path');
const { scratch, test } = require('../../support/harness.cjs');
const { command, freePort, startSelf } = require('../../support/service.cjs');

const EXAMPLES = path.resolve(__dirname, '../../../examples/doctor');
const cwd = scratch();

async function examine(subject, port, rate, env) {
  const words = [
    'doctor',
    subject,
    '--json',
    '--duration=2',
    `--rate=${rate}`,
    `--load=http://127.0.0.1:${port}/`,
  ];
  const { stdout } = await command(words, { cwd, env: { ...process.env, PORT: port, ...env } });
  return JSON.parse(stdout);
}
const summary = ({ verdict, summary: text, evidence }) =>
  `${verdict}: ${text} ${JSON.stringify(evidence)}`;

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
    const faulty = await examine(`${EXAMPLES}/${verdict}.js`, await freePort(), rate);
    assert.equal(faulty.verdict, verdict, summary(faulty));
    assert.match(String(faulty.culprit), culprit);
    const cured = await examine(`${EXAMPLES}/${verdict}.js`, await freePort(), rate, {
      CURED: '1',
    });
    assert.equal(cured.verdict, 'healthy', summary(cured));
  });
}

test('a saturated core gets that verdict, and is healthy as a supervised service', async () => {
  const script = `${EXAMPLES}/core-saturated.js`;
  const faulty = await examine(script, await freePort(), 1000);
  assert.equal(faulty.verdict, 'core-saturated', summary(faulty));

  const [name, port] = [`cure-${process.pid}`, await freePort()];
  await using service = startSelf(['serve', script, '--name', name, '--instances=2'], {
    env: { PORT: port },
  });
  await service.until(/is serving/);
  const cured = await examine(name, port, 1000);
  assert.deepEqual([cured.verdict, cured.evidence.processes], ['healthy', 2], summary(cured));
});
