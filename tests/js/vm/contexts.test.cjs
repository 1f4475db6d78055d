// flags: --experimental-vm-modules --no-warnings
'use strict';
const assert = require('node:assert');
const vm = require('node:vm');
const { test, runSelf } = require('../../support/harness.cjs');

test("a context's globals are its sandbox's, and its built-ins are its own", () => {
  const sandbox = vm.createContext({ given: 1, gone: 1 });
  vm.runInContext('var a = given; b = 2; let c = 3; function d() {} delete gone', sandbox);
  assert.deepStrictEqual(Object.keys(sandbox).sort(), ['a', 'b', 'd', 'given']);
  assert.strictEqual(vm.runInContext('c + typeof process', sandbox), '3undefined');
  assert.notStrictEqual(vm.runInContext('Array', sandbox), Array);
  Object.defineProperty(sandbox, 'fixed', { value: 1 });
  assert.throws(() => vm.runInContext('"use strict"; fixed = 2', sandbox), { name: 'TypeError' });
  assert.throws(() => vm.runInContext('1', {}), { code: 'ERR_INVALID_ARG_TYPE' });
});

test('errors name their file and line', () => {
  const options = { filename: 'made.js', lineOffset: 9 };
  assert.throws(() => vm.runInThisContext('null.a', options), { stack: /^made\.js:10\nnull\.a/ });
  assert.throws(() => new vm.Script('a b', options), {
    name: 'SyntaxError',
    stack: /^made\.js:10/,
  });
});

test('a timeout ends a loop, also in the microtasks of a context that has its own', () => {
  const expected = { code: 'ERR_SCRIPT_EXECUTION_TIMEOUT' };
  assert.throws(() => vm.runInThisContext('for (;;);', { timeout: 5 }), expected);
  const options = { timeout: 5, microtaskMode: 'afterEvaluate' };
  assert.throws(
    () => vm.runInNewContext('Promise.resolve().then(() => { for (;;); })', {}, options),
    expected,
  );
});

test('breakOnSigint ends the script, and leaves the signal to its listener afterwards', () => {
  const script = `const interrupt = () => process.kill(process.pid, 'SIGINT');
    const timer = setInterval(() => {}, 1e6);
    process.on('SIGINT', () => { console.log('listener'); clearInterval(timer); });
    try { vm.runInNewContext('interrupt(); for (;;);', { interrupt }, { breakOnSigint: true }); }
    catch ({ code }) { console.log(code); interrupt(); }`;
  assert.strictEqual(
    runSelf(['-e', script]).stdout,
    'ERR_SCRIPT_EXECUTION_INTERRUPTED\nlistener\n',
  );
});

test('a context can forbid code from strings', () => {
  const context = vm.createContext({}, { codeGeneration: { strings: false } });
  assert.throws(() => vm.runInContext('eval("1")', context), { name: 'EvalError' });
});

test('a code cache is used for its own source only', () => {
  const cachedData = new vm.Script('6 * 7').createCachedData();
  const script = new vm.Script('6 * 7', { cachedData, filename: 'other' });
  assert.deepStrictEqual([script.cachedDataRejected, script.runInNewContext()], [false, 42]);
  assert.strictEqual(new vm.Script('6 * 70', { cachedData }).cachedDataRejected, true);
});

test('a compiled function has its parameters and its extensions', () => {
  assert.strictEqual(
    vm.compileFunction('return a + b', ['a'], { contextExtensions: [{ b: 2 }] })(1),
    3,
  );
});

test('modules are linked, evaluated and imported through the given callbacks', async () => {
  const context = vm.createContext();
  const leaf = new vm.SyntheticModule(['n'], () => leaf.setExport('n', 2), { context });
  const root = new vm.SourceTextModule(
    'import { n } from "a"; export default n * (await import("b")).n * import.meta.n',
    {
      context,
      importModuleDynamically: () => leaf,
      initializeImportMeta: (meta) => Object.assign(meta, { n: 5 }),
    },
  );
  await assert.rejects(async () => root.evaluate(), { code: 'ERR_VM_MODULE_STATUS' });
  await root.link(() => leaf);
  await root.evaluate();
  assert.deepStrictEqual([root.status, root.namespace.default], ['evaluated', 20]);
  await assert.rejects(vm.runInThisContext('import("a")'), {
    code: 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING',
  });
});

test('a module that imports a missing name stays unlinked', async () => {
  const module = new vm.SourceTextModule('import { missing } from "a"');
  await assert.rejects(
    module.link(() => new vm.SourceTextModule('')),
    SyntaxError,
  );
  assert.strictEqual(module.status, 'unlinked');
});

test("a module has a code cache, and runs its context's own microtasks", async () => {
  const source = 'Promise.resolve().then(() => { globalThis.ran = true; })';
  const cachedData = new vm.SourceTextModule(source).createCachedData();
  assert.throws(() => new vm.SourceTextModule('0', { cachedData }), {
    code: 'ERR_VM_MODULE_CACHED_DATA_REJECTED',
  });
  const context = vm.createContext({}, { microtaskMode: 'afterEvaluate' });
  const module = new vm.SourceTextModule(source, { cachedData, context });
  await module.link(assert.fail);
  module.evaluate();
  assert.deepStrictEqual([context.ran, module.identifier], [true, 'vm:module(0)']);
});

test('memory is measured, and instances are counted', async () => {
  const timer = setInterval(() => {}, 1e6); // A measurement does not hold the loop.
  assert.ok((await vm.measureMemory({ execution: 'eager' })).total.jsMemoryEstimate > 0);
  clearInterval(timer);
  class Counted {}
  const kept = [new Counted(), new Counted()];
  assert.strictEqual(require('node:v8').queryObjects(Counted), kept.length);
});

test("an import that belongs to no script goes to its context's callback, or fails", async () => {
  const source = `Promise.resolve('import("node:fs")').then(eval)`;
  const context = vm.createContext({}, { importModuleDynamically: () => import('node:os') });
  assert.strictEqual(await vm.runInContext(source, context), await import('node:os'));
  await assert.rejects(vm.runInNewContext(source), {
    code: 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING',
  });
});
