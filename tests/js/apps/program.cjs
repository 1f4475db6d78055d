// Each file of programs/ is a small service on real packages that checks itself.
'use strict';
const assert = require('node:assert/strict');
const path = require('node:path');
const { scratch } = require('../../support/harness.cjs');
const { startSelf } = require('../../support/service.cjs');

/** A program passes when it reaches its last line, and then ends by itself. */
async function runProgram(file, env = {}) {
  await using program = startSelf([path.join(__dirname, 'programs', file)], {
    env: { TMPDIR: scratch(), NO_COLOR: '1', NO_PROXY: '127.0.0.1', no_proxy: '127.0.0.1', ...env },
  });
  assert.equal(await program.ended, 0, program.output);
  assert.match(program.output, new RegExp(`^ok ${path.parse(file).name}$`, 'm'));
}

module.exports = { runProgram };
