// spindle-only: Node misreads a byte order mark and bare carriage returns.
'use strict';
const assert = require('node:assert/strict');
const { parseEnv } = require('node:util');
const { test } = require('../../support/harness.cjs');

test('a byte order mark is skipped', () => {
  assert.deepEqual({ ...parseEnv('\ufeffA=1') }, { A: '1' });
});

test('lines may end in a bare carriage return', () => {
  assert.deepEqual({ ...parseEnv('# note\rA=1\rB=2\r') }, { A: '1', B: '2' });
});
