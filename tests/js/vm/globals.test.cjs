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

test('a variable may be declared again with let, in a later script', () => {
  const context = vm.createContext();
  vm.runInContext('var a = 1', context);
  assert.strictEqual(vm.runInContext('let a = 2; a', context), 2);
});

test("promise hooks see a context's promises, whichever came first", () => {
  const seen = [];
  const earlier = vm.createContext();
  const stop = require('node:v8').promiseHooks.onInit((promise) => seen.push(promise));
  const make = (context) => vm.runInContext('Promise.resolve()', context);
  const made = [earlier, vm.createContext()].map(make);
  stop();
  make(earlier);
  assert(seen.length === 2 && made.every((promise) => seen.includes(promise)));
});

test('an eager measurement of memory ends', async () => {
  assert((await vm.measureMemory({ execution: 'eager' })).total.jsMemoryEstimate > 0);
});
