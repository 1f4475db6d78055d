'use strict';

const assert = require('node:assert');
const vm = require('node:vm');
const { test } = require('../../support/harness.cjs');

test('the properties of a proxy are seen as global variables', () => {
  const script = "'use strict'; a = 2; ['a' in this, Object.hasOwn(this, 'a'), 'b' in this, a]";
  const seen = vm.runInNewContext(script, new Proxy({ a: 1 }, {}));
  assert.deepStrictEqual([...seen], [true, true, false, 2]);
});

test('redefining a global without a value keeps its value', () => {
  const script = "Object.defineProperty(this, 'a', { writable: false }); a";
  assert.strictEqual(vm.runInNewContext(script, { a: 1 }), 1);
});

test('a declared function can be redefined', () => {
  const script = "function a() {} Object.defineProperty(this, 'a', { get: () => 3 }); a";
  assert.strictEqual(vm.runInNewContext(script), 3);
});

test('an eager measurement of memory ends', async () => {
  assert((await vm.measureMemory({ execution: 'eager' })).total.jsMemoryEstimate > 0);
});
