'use strict';
const assert = require('node:assert/strict');
const { createRequire } = require('node:module');
const { scratch, test } = require('../../support/harness.cjs');

test('a package.json that holds no object is refused', () => {
  for (const json of ['5', '"text"', 'null', '[]', '[{}]']) {
    const folder = scratch({ 'node_modules/p/package.json': json, 'node_modules/p/index.js': '' });
    assert.throws(
      () => createRequire(`${folder}/`)('p'),
      { code: 'ERR_INVALID_PACKAGE_CONFIG' },
      json,
    );
  }
});

test("an import's target may hold a colon, unless that makes it a URL", () => {
  const folder = scratch({
    'package.json': JSON.stringify({ imports: { '#file': 'p/a:b.js', '#url': 'p:a' } }),
    'node_modules/p/a:b.js': 'module.exports = 1',
  });
  const load = createRequire(`${folder}/main.js`);
  assert.equal(load('#file'), 1);
  assert.throws(() => load('#url'), { code: 'ERR_INVALID_PACKAGE_TARGET' });
});
