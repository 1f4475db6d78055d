// spindle-only: Node misreads a byte order mark, bare carriage returns and some empty values.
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

test('an empty value never swallows the next line, nor keeps `export` in its name', () => {
  assert.deepEqual({ ...parseEnv('A= \nB=1\nexport C=') }, { A: '', B: '1', C: '' });
});
