'use strict';

const assert = require('node:assert');
const { AsyncLocalStorage } = require('node:async_hooks');
const v8 = require('node:v8');
const { runSelf, scratch, test } = require('../../support/harness.cjs');

const evaluate = (script, ...flags) => runSelf([...flags, '-e', script]);

test('facts about the process are read-only', () => {
  for (const name of ['pid', 'platform', 'version', 'versions', 'argv0'])
    assert.strictEqual(Reflect.set(process, name, 1), false, name);
  assert.throws(() => (process.debugPort = 80), { code: 'ERR_OUT_OF_RANGE' });
});

test("the allowed flags are safe from Set's own methods", () => {
  const flags = process.allowedNodeEnvironmentFlags;
  const before = [[...flags], flags.size];
  Set.prototype.clear.call(flags);
  Set.prototype.add.call(flags, '--made-up');
  assert.deepStrictEqual([[...flags], flags.size], before);
  assert(flags.has('--warnings') && !flags.has('--made-up'));
});

test('added capture callbacks are asked from the latest, until one takes the error', () => {
  const { stdout } = evaluate(`
    process.addUncaughtExceptionCaptureCallback((error) => console.log('first', error));
    process.addUncaughtExceptionCaptureCallback((error) => error === 1);
    process.on('uncaughtException', (error) => console.log('listener', error));
    setImmediate(() => { throw 2 });
    throw 1;`);
  assert.strictEqual(stdout, 'first 2\nlistener 2\n');
});

test('exit(undefined) clears the exit code, and exit() keeps it', () => {
  assert.strictEqual(evaluate('process.exitCode = 3; process.exit(undefined)').status, 0);
  assert.strictEqual(evaluate('process.exitCode = 3; process.exit()').status, 3);
});

test('a rejection in an exit listener is reported, by its class', () => {
  const { status, stderr } = evaluate("process.on('exit', () => Promise.reject(new Map()))");
  assert.strictEqual(status, 1);
  assert.match(stderr, /the reason "#<Map>"/);
});

test('--print comes before exit listeners, and refuses a module', () => {
  assert.strictEqual(runSelf(['-p', "process.on('exit', console.log), 'a'"]).stdout, 'a\n0\n');
  assert.strictEqual(runSelf(['-p', '\\-1']).stdout, '-1\n');
  assert.match(runSelf(['-p', 'await 1']).stderr, /ERR_EVAL_ESM_CANNOT_PRINT/);
  assert.strictEqual(evaluate('1', '--input-type=other').status, 9);
});

test('NODE_OPTIONS in an env file is applied, unless the environment has its own', () => {
  const folder = scratch({ '.env': 'NODE_OPTIONS="--no-deprecation --stack-trace-limit=3"' });
  const words = [`--env-file=${folder}/.env`, '-p', '!process.noDeprecation'];
  assert.strictEqual(runSelf(words).stdout, 'false\n');
  assert.strictEqual(runSelf(words, { env: { NODE_OPTIONS: '--no-warnings' } }).stdout, 'true\n');
});

test('every listed built-in module loads', () => {
  assert.strictEqual(evaluate("require('module').builtinModules.forEach(require)").status, 0);
});

test('a wrong main field is warned of', () => {
  const folder = scratch({ 'package.json': '{"main": "absent"}', 'index.js': '' });
  assert.match(runSelf([folder]).stderr, /\[DEP0128\].*package\.json' of 'absent'/);
});

test('require reads through a replaced readFileSync', () => {
  const file = `${scratch({ 'a.js': 'module.exports = 1' })}/a.js`;
  const script = `fs.readFileSync = () => 'module.exports = 2'; require(${JSON.stringify(file)})`;
  assert.strictEqual(runSelf(['-p', script]).stdout, '2\n');
});

test('disabling a storage reaches callbacks that are already waiting', async () => {
  const storage = new AsyncLocalStorage();
  const seen = storage.run(1, () => {
    const later = new Promise((resolve) => setImmediate(() => resolve(storage.getStore())));
    storage.disable();
    return later;
  });
  assert.strictEqual(await seen, undefined);
});

test('GCProfiler records the heap on each side of a collection', () => {
  const profiler = new v8.GCProfiler();
  profiler.start();
  v8.queryObjects(class {});
  const { statistics } = profiler.stop();
  const { beforeGC, afterGC } = statistics.find(({ gcType }) => gcType === 'MarkSweepCompact');
  assert(beforeGC.heapStatistics.usedHeapSize > 0 && afterGC.heapSpaceStatistics[0].spaceName);
  assert.strictEqual(profiler.stop(), undefined);
});

test('an odd value for a variable is a pending deprecation', () => {
  const script = 'process.env.A = undefined';
  assert.match(evaluate(script, '--pending-deprecation').stderr, /DEP0104/);
  assert.strictEqual(evaluate(script).stderr, '');
  assert.strictEqual(evaluate('process.env.A = 1', '--pending-deprecation').stderr, '');
});
