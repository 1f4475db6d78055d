// What /proc says of another process, and a way to start one under resource limits.
'use strict';
const fs = require('node:fs');
const { eventually, sleep, startProgram } = require('./service.cjs');

const openFiles = (pid) => fs.readdirSync(`/proc/${pid}/fd`).length;
const state = (pid) => /\) (\w)/.exec(fs.readFileSync(`/proc/${pid}/stat`, 'latin1'))[1];

/** Waits until the main thread is seen asleep ten times running, which one that spins never is. */
const comesToRest = (pid) =>
  eventually(
    async () => {
      for (let look = 0; look < 10; look++, await sleep(3)) if (state(pid) !== 'S') return false;
      return true;
    },
    () => `process ${pid} stops spinning`,
  );

/** `startSelf` under the shell's `ulimit` with the given flag and value. */
const startLimited = (limit, args, options) =>
  startProgram(
    '/bin/sh',
    ['-c', `ulimit ${limit} && exec "$0" "$@"`, process.execPath, ...args],
    options,
  );

module.exports = { comesToRest, openFiles, startLimited };
