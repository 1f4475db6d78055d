// spindle-only: Node has no commands.
'use strict';
const assert = require('node:assert/strict');
const { runSelf, scratch, test } = require('../../support/harness.cjs');

const cwd = scratch({ 'start.js': 'console.log("ran")', serve: 'console.log("ran too")' });
const run = (...words) => runSelf(words, { cwd, env: { ...process.env, NODE_OPTIONS: undefined } });

test('a mistyped command gets the list of commands, and no stack', () => {
  const { status, stderr } = run('serv', 'start.js');
  assert.equal(status, 1);
  assert.match(stderr, /"serv" is not a command.\nThe commands are: serve reload .*\n$/);
});

test('a script may be named like a command', () => {
  assert.equal(run('start').stdout, 'ran\n');
  assert.equal(run('./serve').stdout, 'ran too\n');
});

test('a flag that spindle lacks comes with what to do', () => {
  assert.match(
    run('--inspect-brk=9229', 'start').stderr,
    /bad option: --inspect-brk=9229\n.*no debugger/,
  );
  assert.match(
    run('serve', 'start', '--port', '3').stderr,
    /--port\nA script's own flags go after --/,
  );
});
