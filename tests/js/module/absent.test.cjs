// spindle-only: Node has all of these
'use strict';
const assert = require('node:assert');
const { test } = require('../../support/harness.cjs');

test('a module that is not provided loads, and says so when it is used', () => {
  const expected = { code: 'ERR_NOT_IMPLEMENTED', message: /spindle does not provide/ };
  assert.throws(require('node:test'), expected);
  assert.throws(require('node:test/reporters').spec, expected);
  assert.throws(require('node:trace_events').createTracing, expected);
  assert.throws(() => new (require('node:wasi').WASI)(), expected);
  assert.strictEqual(require('node:sea').isSea(), false);
});
