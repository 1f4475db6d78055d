'use strict';
const assert = require('node:assert/strict');
const { runSelf, scratch, test } = require('../../support/harness.cjs');

test('an ES module in a package with no type is warned of once, unless it is required', () => {
  const cwd = scratch({
    'package.json': '{}',
    'a.js': 'import "./b.js"',
    'b.js': 'export {}',
    'node_modules/c/package.json': '{}',
    'node_modules/c/index.js': 'export {}',
  });
  const count = (...args) => runSelf(args, { cwd }).stderr.split('TYPELESS_PACKAGE').length - 1;
  assert.equal(count('a.js'), 1);
  assert.equal(count('-e', 'import("./a.js")'), 1);
  assert.equal(count('-e', 'require("./b.js")'), 0);
  assert.equal(count('-e', 'import("c")'), 0);
});

test('register is deprecated', () => {
  assert.match(
    runSelf(['-e', 'require("module").register("data:text/javascript,")']).stderr,
    /DEP0205/,
  );
});
