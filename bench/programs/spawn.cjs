'use strict';
const { execFile, execFileSync, fork } = require('node:child_process');
const { once } = require('node:events');
const { promisify } = require('node:util');
const { measure } = require('../measure.cjs');

const run = promisify(execFile);
const LARGE = ['-c', String(16 * 1024 * 1024), '/dev/zero'];
const unlimited = { maxBuffer: Infinity, encoding: 'buffer' };

measure('run a small program', async (count) => {
  for (let i = 0; i < count; i++) await run('/bin/echo', ['hello']);
});
measure('run a small program and wait', async (count) => {
  for (let i = 0; i < count; i++) execFileSync('/bin/echo', ['hello']);
});
measure('collect 16 MiB from a program', async (count) => {
  for (let i = 0; i < count; i++) await run('head', LARGE, unlimited);
});
measure('collect 16 MiB from a program and wait', async (count) => {
  for (let i = 0; i < count; i++) execFileSync('head', LARGE, unlimited);
});

measure('send a child 1000 messages, each answered', async (count) => {
  const child = fork(require.resolve('../support/echo_child.cjs'));
  await once(child, 'message');
  for (let i = 0; i < count * 1000; i++) {
    child.send({ id: i, text: 'hello' });
    await once(child, 'message');
  }
  child.disconnect();
});
