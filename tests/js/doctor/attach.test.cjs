// spindle-only: the doctor is spindle's own.
// alone
'use strict';
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { scratch, test } = require('../../support/harness.cjs');
const {
  command,
  isInstalled,
  sleep,
  startProgram,
  startSelf,
} = require('../../support/service.cjs');

const HOSTILE = '<img src=x onerror=document.title=1>';
const cwd = scratch({
  [`${HOSTILE}.cjs`]: `console.log('up');
const evil = { '</script><b id=injected>'() { for (;;); } }; // </script><b id=injected>
setTimeout(Object.values(evil)[0], 50);`,
  'blocked.cjs': `require('node:net').createServer().listen(0, '127.0.0.1', () => setTimeout(() => {
    require('node:child_process').execSync('echo up; cat', { stdio: 'inherit' });
  }, 20));`,
  'large.cjs': `const parts = Array.from({ length: 60000 }, (_, index) => \`() => \${index}\`);
    globalThis.kept = eval(\`[\${parts}]\`).map((part) => part() && part);
    require('node:net').createServer().listen(0, '127.0.0.1', () => console.log('up'));`,
  'idle.cjs': "console.log('up'); setInterval(() => {}, 1000);",
});
const doctor = (...words) => command(['doctor', ...words], { cwd });

async function patient(script) {
  const child = startSelf([script], { cwd });
  await child.until(/up/);
  await sleep(100);
  return child;
}

test('it attaches to a process that is stuck for good, and leaves it running', async () => {
  await using stuck = await patient(`${HOSTILE}.cjs`);
  const { status, stdout } = await doctor(
    '--pid',
    `${stuck.pid}`,
    '--duration=1',
    '--json',
    '--fail-on=sync-io,cpu-bound',
    '--output=stuck.html',
  );
  const { verdict, culprit, cpuprofile } = JSON.parse(stdout);
  assert.deepEqual([status, verdict, culprit], [2, 'cpu-bound', `${cwd}/${HOSTILE}.cjs:2`]);
  assert.equal(stuck.exitCode, null);

  const { nodes, samples, timeDeltas } = JSON.parse(fs.readFileSync(cpuprofile));
  const ids = new Set(nodes.map(({ id }) => id));
  assert.ok(samples.length > 0 && samples.length === timeDeltas.length);
  assert.ok([...samples, ...nodes.flatMap(({ children }) => children)].every((id) => ids.has(id)));
});

test('in a browser the report has the verdict first, its charts, and names as text', () => {
  if (!isInstalled('chromium')) return;
  const flags = [
    '--headless',
    '--disable-gpu',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    `--user-data-dir=${scratch()}`,
  ];
  if (process.getuid() === 0) flags.push('--no-sandbox');
  const { stdout } = spawnSync('chromium', [...flags, '--dump-dom', `file://${cwd}/stuck.html`], {
    encoding: 'utf8',
  });
  const page = stdout.slice(stdout.lastIndexOf('<main'));
  assert.match(stdout, /<title>spindle doctor: cpu-bound<\/title>/);
  assert.match(page, /^<main[^>]*><p.*?<\/p><section[^>]*><h1[^>]*>cpu-bound<\/h1>/);
  assert.equal(page.match(/<canvas/g).length, 4);
  assert.match(page, /<svg[^>]*d3-flame-graph/);
  assert.match(page, /&lt;b id=injected&gt;/);
  assert.doesNotMatch(page.replace(/="[^"]*"/g, ''), /<b id|<img/);
});

test('it names a blocking call that never returns', async () => {
  await using blocked = await patient('blocked.cjs');
  const { stdout } = await doctor(`--pid=${blocked.pid}`, '--duration=1');
  assert.match(stdout, /^Verdict: sync-io\nexecSync .*\nWhere: .*blocked\.cjs:2/);
  blocked.stdin.end();
});

test('with no traffic it says so, and if the target dies the report covers what there was', async () => {
  const idle = await patient('idle.cjs');
  const recording = startSelf(['doctor', '--pid', `${idle.pid}`], { cwd });
  await recording.until(/Recording/);
  await sleep(600);
  idle.kill('SIGKILL');
  assert.equal(await recording.ended, 0);
  assert.match(recording.output, /Verdict: inconclusive\nThere was too little traffic/);
});

test("the profiler's own start is not counted against a program with much code", async () => {
  await using large = await patient('large.cjs');
  const { stdout } = await doctor('--pid', `${large.pid}`, '--duration=1', '--json');
  const { verdict, stalls } = JSON.parse(stdout);
  assert.deepEqual([verdict, stalls], ['inconclusive', []]);
});

test('Ctrl-C ends the recording, and the program that it started', async () => {
  const recording = startSelf(['doctor', 'idle.cjs'], { cwd });
  await recording.until(/up[\s\S]*Recording|Recording[\s\S]*up/);
  recording.kill('SIGINT');
  assert.equal(await recording.ended, 0);
  assert.ok(fs.existsSync(/Report: (.*)/.exec(recording.output)[1]));
});

test('a wrong target gets a clear message, and is left alone', async () => {
  await using other = startProgram('sleep', ['60']);
  for (const [words, message] of [
    [['--pid', `${other.pid}`], /is not running on spindle/],
    [['--pid', '4194305'], /there is no process/],
    [['--pid', 'first'], /is not a process id/],
    [['nothing'], /there is no file "nothing", and you are running no service/],
    [['idle.cjs', '--load', 'ftp://x'], /must begin with http:/],
    [['idle.cjs', '--fail-on', 'slow'], /"slow" is not a verdict/],
  ]) {
    const { status, stderr } = await doctor(...words);
    assert.notEqual(status, 0);
    assert.match(stderr, message);
  }
  assert.equal(other.signalCode, null);
});
