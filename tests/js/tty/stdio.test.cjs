'use strict';
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { WriteStream } = require('node:tty');
const { test, runSelf } = require('../../support/harness.cjs');

test('stdin can be piped to stdout', () => {
  const input = 'line\n'.repeat(100_000);
  assert.equal(runSelf(['-e', 'process.stdin.pipe(process.stdout)'], { input }).stdout, input);
});

test('a reader that has gone is an error event', async () => {
  const script = `process.stdout.on('error', (error) => process.exit(error.code === 'EPIPE' ? 3 : 4));
    process.stdin.once('data', () => process.stdout.write('late'));`;
  const child = spawn(process.execPath, ['-e', script]);
  await once(child.stdout.destroy(), 'close');
  child.stdin.write('go');
  assert.deepEqual(await once(child, 'exit'), [3, null]);
});

test('a paused stdin lets the process end', async () => {
  const child = spawn(process.execPath, [
    '-e',
    "process.stdin.once('data', () => setImmediate(() => process.stdin.pause()))",
  ]);
  child.stdin.write('go');
  assert.deepEqual(await once(child, 'exit'), [0, null]);
});

test('the colour depth follows the environment', () => {
  const depths = [
    {},
    { TERM: 'xterm' },
    { TERM: 'xterm-256color' },
    { FORCE_COLOR: '3' },
    { TERM: 'xterm', NO_COLOR: '1' },
  ];
  assert.deepEqual(
    depths.map((env) => WriteStream.prototype.getColorDepth(env)),
    [1, 4, 8, 24, 1],
  );
});
