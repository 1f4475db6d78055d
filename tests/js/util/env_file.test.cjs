// spindle-only: Node takes a byte order mark for part of the first name.
'use strict';
const assert = require('node:assert/strict');
const { parseEnv } = require('node:util');
const { test } = require('../../support/harness.cjs');

test('a byte order mark is skipped', () => {
  assert.deepEqual({ ...parseEnv('\ufeffA=1') }, { A: '1' });
});
