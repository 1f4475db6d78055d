'use strict';
const assert = require('node:assert/strict');
const { exec, execFileSync, execSync, spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { text } = require('node:stream/consumers');
const { promisify } = require('node:util');
const { scratch, test } = require('../../support/harness.cjs');

test('a child gets its input, environment and folder, and its events come in order', async () => {
  const cwd = scratch();
  const child = spawn('sh', ['-c', 'cat; echo "$WORD $PWD"; exit 3'], { cwd, env: { WORD: 'hi' } });
  const seen = [];
  for (const name of ['spawn', 'exit']) child.on(name, () => seen.push(name));
  child.stdin.end('in ');
  const [output, status] = await Promise.all([text(child.stdout), once(child, 'close')]);
  assert.deepEqual([output, status, seen], [`in hi ${cwd}\n`, [3, null], ['spawn', 'exit']]);
});

test('a missing program is an error that names it', async () => {
  const expected = { code: 'ENOENT', path: 'no-such-program', spawnargs: ['x'] };
  await assert.rejects(once(spawn('no-such-program', ['x']), 'spawn'), expected);
  assert.throws(() => execFileSync('no-such-program', ['x']), {
    ...expected,
    message: 'spawnSync no-such-program ENOENT',
  });
});

test("the child's own PATH is searched, and a script without a first line runs in the shell", () => {
  const folder = scratch({ 'a/tool': 'not executable', 'b/tool': 'echo ran "$1"' });
  fs.chmodSync(`${folder}/b/tool`, 0o755);
  const run = (PATH) => spawnSync('tool', ['well'], { env: { PATH }, encoding: 'utf8' });
  assert.equal(run(`${folder}/a:${folder}/b`).stdout, 'ran well\n');
  assert.equal(run(`${folder}/a`).error.code, 'EACCES');
});

test('a child starts with no signal blocked or ignored, and none of our descriptors', () => {
  const fd = fs.openSync(__filename);
  const status = String(execFileSync('cat', ['/proc/self/status']));
  // Signals 32 and 33 are the C library's own, and its posix_spawn leaves them ignored.
  assert.match(status, /SigBlk:\s+0+\nSigIgn:\s+0{7}[01][08]0{7}\n/);
  assert.doesNotMatch(String(execSync('ls -l /proc/self/fd')), /running\.test/);
  fs.closeSync(fd);
});

test('descriptors can trade places', () => {
  const inner =
    "require('child_process').spawnSync('sh', ['-c', 'echo out; echo err >&2'], { stdio: [0, 2, 1] })";
  const { stdout, stderr } = spawnSync(process.execPath, ['-e', inner], { encoding: 'utf8' });
  assert.deepEqual([stdout, stderr], ['err\n', 'out\n']);
});

test('input and output larger than a pipe do not deadlock', () => {
  const input = Buffer.alloc(5e6, 'abc');
  assert.ok(spawnSync('cat', { input, maxBuffer: Infinity }).stdout.equals(input));
});

test('a timeout or too much output kills the child', async () => {
  const late = spawnSync('sleep', ['60'], { timeout: 5, killSignal: 'SIGKILL' });
  assert.deepEqual([late.error.code, late.signal, late.status], ['ETIMEDOUT', 'SIGKILL', null]);
  assert.equal(spawnSync('yes', { maxBuffer: 10 }).error.code, 'ENOBUFS');
  await assert.rejects(promisify(exec)('yes', { maxBuffer: 4 }), {
    code: 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER',
    stdout: 'y\ny\n',
  });
  await assert.rejects(promisify(exec)('exec sleep 60', { signal: AbortSignal.timeout(5) }), {
    name: 'AbortError',
  });
});

test("one child's output can be another's input", async () => {
  const first = spawn('printf', ['b\\na\\n']);
  const second = spawn('sort', { stdio: [first.stdout, 'pipe', 'inherit'] });
  assert.equal(await text(second.stdout), 'a\nb\n');
});
