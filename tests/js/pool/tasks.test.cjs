// spindle-only: Node has no such pool
'use strict';
const assert = require('node:assert');
const { AsyncLocalStorage } = require('node:async_hooks');
const { availableParallelism } = require('node:os');
const { setTimeout: sleep } = require('node:timers/promises');
const { Pool } = require('spindle:pool');
const { test, runSelf, scratch } = require('../../support/harness.cjs');

const filename = require.resolve('./fixtures/tasks.cjs');

async function until(isDone) {
  while (!isDone()) await sleep(1);
}

/** Occupies `count` threads until `release` is called. */
async function occupy(pool, count, options) {
  const cells = new Int32Array(new SharedArrayBuffer(8));
  const tasks = Array.from({ length: count }, () => pool.run(cells, { name: 'hold', ...options }));
  await until(() => Atomics.load(cells, 0) === count);
  const release = () => Atomics.notify(cells, Atomics.store(cells, 1, 1));
  return { done: Promise.all(tasks), release };
}

function testPool(name, options, body) {
  test(name, async () => {
    await using pool = new Pool({ filename, maxThreads: 1, ...options });
    await body(pool);
  });
}

testPool(
  'tasks get their own results, and are counted',
  { maxThreads: undefined },
  async (pool) => {
    assert.deepStrictEqual([pool.minThreads, pool.maxThreads], [1, availableParallelism()]);
    const numbers = [...Array(500).keys()];
    assert.deepStrictEqual(await Promise.all(numbers.map((a) => pool.run({ a, b: 0 }))), numbers);
    const { waitTime, runTime } = pool.histogram;
    assert.deepStrictEqual([pool.completed, waitTime.count, runTime.count], [500, 500, 500]);
  },
);

const surroundings = { workerData: [1], env: { ONLY: 'this' }, argv: ['last'] };
testPool(
  'a task can name its function and file, and sees the options',
  surroundings,
  async (pool) => {
    assert.deepStrictEqual(await pool.run(0, { name: 'surroundings' }), [
      true,
      [1],
      'this',
      'last',
    ]);
    const folder = scratch({ 'twice.mjs': 'export default await ((n) => 2 * n);' });
    assert.strictEqual(await pool.run(4, { filename: `${folder}/twice.mjs` }), 8);
    await assert.rejects(pool.run(0, { name: 'absent' }), { code: 'ERR_POOL_NO_HANDLER' });
    await assert.rejects(pool.run(0, { filename: `${folder}/no.js` }), {
      code: 'ERR_MODULE_NOT_FOUND',
    });
  },
);

testPool('memory is transferred both ways', {}, async (pool) => {
  const memory = new ArrayBuffer(8);
  assert.strictEqual(await pool.run(memory, { name: 'size', transferList: [memory] }), 8);
  assert.ok(memory.detached);
  assert.deepStrictEqual(await pool.run(2, { name: 'bytes' }), new Uint8Array(2));
});

const limited = { resourceLimits: { maxOldGenerationSizeMb: 16, maxYoungGenerationSizeMb: 4 } };
testPool('a task that fails in any way fails alone', limited, async (pool) => {
  const failures = [
    ['fail', 0, { name: 'RangeError', code: 'E_FAR', stack: /tasks\.cjs/ }],
    ['size', () => {}, { name: 'DataCloneError' }],
    ['uncloneable', 0, { name: 'DataCloneError' }],
    ['exit', 3, { code: 'ERR_POOL_THREAD_EXITED', message: /3/ }],
    ['hoard', 0, { code: 'ERR_WORKER_OUT_OF_MEMORY' }],
  ];
  for (const [name, value, expected] of failures) {
    const [failing, next] = [pool.run(value, { name }), pool.run({ a: 1, b: 2 })];
    await assert.rejects(failing, expected);
    assert.strictEqual(await next, 3);
  }
});

testPool('a signal ends a task before, during or after its wait', {}, async (pool) => {
  await assert.rejects(pool.run(0, { signal: AbortSignal.abort('why') }), { cause: 'why' });
  const [first, second] = [new AbortController(), new AbortController()];
  const { done } = await occupy(pool, 1, { signal: first.signal });
  const waiting = pool.run(1, { name: 'exit', signal: second.signal });
  second.abort();
  await assert.rejects(waiting, { name: 'AbortError' });
  assert.strictEqual(pool.queueSize, 0);
  first.abort();
  await assert.rejects(done, { name: 'AbortError' });
  assert.strictEqual(await pool.run({ a: 1, b: 1 }), 2);
});

testPool("a timeout is counted from the task's start", {}, async (pool) => {
  const { release } = await occupy(pool, 1);
  let hasEnded = false;
  const stuck = pool.run(new Int32Array(new SharedArrayBuffer(8)), { name: 'hold', timeout: 1 });
  stuck.catch(() => (hasEnded = true));
  await sleep(20);
  assert.strictEqual(hasEnded, false);
  release();
  await assert.rejects(stuck, { code: 'ERR_POOL_TASK_TIMEOUT' });
});

testPool('a full queue refuses tasks', { maxQueue: 1 }, async (pool) => {
  const { release } = await occupy(pool, 1);
  const queued = pool.run({ a: 1, b: 1 });
  assert.deepStrictEqual([pool.queueSize, pool.needsDrain], [1, true]);
  await assert.rejects(pool.run({}), { code: 'ERR_POOL_QUEUE_FULL' });
  release();
  assert.strictEqual(await queued, 2);
});

testPool(
  'threads come with work and go when idle',
  { maxThreads: 3, idleTimeout: 1 },
  async (pool) => {
    const { release } = await occupy(pool, 3);
    assert.strictEqual(pool.threads.length, 3);
    release();
    await until(() => pool.threads.length === 1);
    assert.strictEqual(await pool.run({ a: 1, b: 1 }), 2);
  },
);

testPool('a free thread takes the next task while the main loop is held', {}, async (pool) => {
  await pool.run({});
  const cells = new Int32Array(new SharedArrayBuffer(8)).fill(1, 1);
  const tasks = Array.from({ length: 3 }, () => pool.run(cells, { name: 'hold' }));
  while (Atomics.load(cells, 0) < 3) Atomics.wait(cells, 1, 1, 1);
  await Promise.all(tasks);
});

testPool("a task settles in its caller's async context", {}, async (pool) => {
  const storage = new AsyncLocalStorage();
  const seen = ['a', 'b'].map((id) =>
    storage.run(id, () => pool.run({}).then(() => storage.getStore())),
  );
  assert.deepStrictEqual(await Promise.all(seen), ['a', 'b']);
});

test('closing waits for all tasks, for the running ones, or for none', async () => {
  const endings = [
    [(pool) => pool.close(), ['fulfilled', 'fulfilled']],
    [(pool) => pool.close({ force: true }), ['fulfilled', 'rejected']],
    [(pool) => pool.destroy(), ['rejected', 'rejected']],
  ];
  for (const [end, expected] of endings) {
    const pool = new Pool({ filename, maxThreads: 1 });
    const { done, release } = await occupy(pool, 1);
    const outcomes = Promise.allSettled([done, pool.run({})]);
    const ended = end(pool);
    release();
    await ended;
    assert.deepStrictEqual(
      (await outcomes).map(({ status }) => status),
      expected,
    );
    await assert.rejects(pool.run({}), { code: 'ERR_POOL_CLOSED' });
    assert.deepStrictEqual(pool.threads, []);
  }
});

testPool('closing gives up on a task after closeTimeout', { closeTimeout: 1 }, async (pool) => {
  const { done } = await occupy(pool, 1);
  await Promise.all([pool.close(), assert.rejects(done, { code: 'ERR_POOL_CLOSED' })]);
});

test('bad options are refused', () => {
  const bad = [null, { maxThreads: 0 }, { minThreads: 3, maxThreads: 2 }, { maxQueue: -1 }];
  for (const options of [...bad, { idleTimeout: '1' }, { filename: 1 }, { env: 1 }])
    assert.throws(() => new Pool(options), { code: /^ERR_(INVALID_ARG_TYPE|OUT_OF_RANGE)$/ });
});

test('a pool holds the process only while it has tasks', () => {
  const script = `new (require('spindle:pool'))({ filename: process.argv[1] }).run({ a: 1, b: 2 }).then(console.log)`;
  assert.strictEqual(runSelf(['-e', script, filename]).stdout, '3\n');
});

test('the sample for the type declarations runs', () => import('./fixtures/usage.mts'));
