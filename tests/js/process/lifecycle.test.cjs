'use strict';
const assert = require('node:assert');
const { test, runSelf, scratch } = require('../../support/harness.cjs');

const run = (script, ...flags) => runSelf([...flags, '-e', script]);

test('each way of ending has its exit code', () => {
  const codes = {
    'process.exitCode = "4"': 4,
    'process.exit(258)': 2,
    'process.on("exit", () => { process.exitCode = 5; }); process.exit(3)': 5,
    'throw null': 1,
    'process.on("uncaughtException", () => {}); throw 1': 0,
    'process.on("uncaughtException", () => { throw 2; }); throw 1': 7,
    'await new Promise(() => {})': 13,
  };
  for (const [script, code] of Object.entries(codes))
    assert.strictEqual(run(script).status, code, script);
  assert.throws(() => process.exit(1.5), { code: 'ERR_OUT_OF_RANGE' });
});

test('beforeExit can give the loop more work, and exit cannot', () => {
  const { stdout } = run(`process.once('beforeExit', () => setImmediate(console.log, 'more'));
    process.on('exit', () => { console.log('exit'); setImmediate(console.log, 'never'); });`);
  assert.strictEqual(stdout, 'more\nexit\n');
});

test('an uncaught error is printed with its line and its properties', () => {
  const { stderr } = run('\nthrow Object.assign(new Error("bad"), { code: "E_BAD" })');
  assert.match(stderr, /^\[eval\]:2\nthrow [^\n]*\n *\^\n\nError: bad\n.*code: 'E_BAD'/s);
});

test('a signal kills the process unless it has a listener', () => {
  const wait =
    'const timer = setInterval(() => {}, 1e6); const send = () => process.kill(process.pid, "SIGTERM");';
  assert.strictEqual(run(`${wait} send()`).signal, 'SIGTERM');
  const { stdout, signal } = run(
    `${wait} process.once('SIGTERM', (...args) => { console.log(...args); send(); }); send()`,
  );
  assert.deepStrictEqual([stdout, signal], ['SIGTERM 15\n', 'SIGTERM']);
  assert.throws(() => process.on('SIGKILL', () => {}), { code: 'EINVAL' });
  assert.throws(() => process.kill(process.pid, 'SIGNOTHING'), { code: 'ERR_UNKNOWN_SIGNAL' });
});

test('an unhandled rejection is treated as the flag says', () => {
  const modes = {
    throw: [1, ''],
    strict: [1, ''],
    warn: [0, 'on\n'],
    'warn-with-error-code': [1, 'on\n'],
    none: [0, 'on\n'],
  };
  for (const [mode, expected] of Object.entries(modes)) {
    const { status, stdout, stderr } = run(
      'Promise.reject(Error("lost")); setImmediate(console.log, "on")',
      `--unhandled-rejections=${mode}`,
    );
    assert.deepStrictEqual(
      [status, stdout, stderr.includes('lost')],
      [...expected, mode !== 'none'],
    );
  }
});

test('a rejection that is handled late is reported both times', () => {
  const { stdout } =
    run(`for (const name of ['unhandledRejection', 'rejectionHandled']) process.on(name, () => console.log(name));
    const late = Promise.reject(); setImmediate(() => late.catch(() => {}));
    const soon = Promise.reject(); process.nextTick(() => soon.catch(() => {}));`);
  assert.strictEqual(stdout, 'unhandledRejection\nrejectionHandled\n');
});

test('flags, NODE_OPTIONS and env files reach the program', () => {
  const cwd = scratch({
    'first one.cjs': 'globalThis.first = 1',
    '.env': 'A=file\nB=file',
    'main.js':
      'console.log(JSON.stringify([first, process.env.A, process.env.B, process.argv.slice(2), process.execArgv]))',
  });
  const env = { ...process.env, A: 'real', NODE_OPTIONS: '-r "./first one.cjs"' };
  const { stdout } = runSelf(['--env-file', '.env', 'main', '--version'], { cwd, env });
  assert.deepStrictEqual(JSON.parse(stdout), [
    1,
    'real',
    'file',
    ['--version'],
    ['--env-file', '.env'],
  ]);
  assert.strictEqual(runSelf(['-p', '1 + 1']).stdout, '2\n');
  assert.strictEqual(runSelf(['-'], { input: 'console.log(3)' }).stdout, '3\n');
  assert.strictEqual(runSelf(['--check'], { input: 'let let' }).status, 1);
});

test('a bad command line is named, and nothing runs', () => {
  const cases = [
    [['--no-such-flag'], /bad option: --no-such-flag/],
    [['--require'], /--require requires an argument/],
    [['--unhandled-rejections=maybe'], /invalid value for --unhandled-rejections/],
    [['--check', '-e', '1'], /either --check or --eval/],
    [['--env-file=absent.env', '-e', '1'], /absent\.env: not found/],
    [[], /is not allowed in NODE_OPTIONS/, { NODE_OPTIONS: '--eval 1' }],
  ];
  for (const [words, message, variables] of cases) {
    const { status, stderr } = runSelf(words, { env: { ...process.env, ...variables } });
    assert.match(stderr, message);
    assert.strictEqual(status, 9);
  }
  assert.match(runSelf(['absent.js']).stderr, /Cannot find module '.*absent\.js'/);
});

test('the environment holds strings, and children inherit it', () => {
  process.env.SPINDLE_TEST_VALUE = 5;
  assert.strictEqual(runSelf(['-p', 'process.env.SPINDLE_TEST_VALUE + 1']).stdout, '51\n');
  delete process.env.SPINDLE_TEST_VALUE;
  assert.ok(!('SPINDLE_TEST_VALUE' in process.env));
});

test('a report names the C library and the stack of an error', () => {
  const { header, sharedObjects, javascriptStack } = process.report.getReport(new Error('here'));
  assert.match(header.glibcVersionRuntime, /^2\.\d+/);
  assert.ok(sharedObjects.some((path) => path.includes('libc.so')));
  assert.deepStrictEqual([header.processId, javascriptStack.message], [process.pid, 'Error: here']);
});

test('built-ins keep working when the global is replaced', () => {
  const script =
    'globalThis.process = null; require("fs").promises.stat(".").then(() => { throw Error("mine"); })';
  const { status, stderr } = run(`console.log("printed"); ${script}`);
  assert.deepStrictEqual([status, /Error: mine/.test(stderr)], [1, true]);
});

test('a worker sees each change of the working folder', () => {
  const cwd = scratch({ 'inner/file': '' });
  const script = `
    const worker = new worker_threads.Worker(
      "const { parentPort: port } = require('worker_threads'); port.on('message', () => port.postMessage(process.cwd()))",
      { eval: true });
    const ask = async () => (worker.postMessage(0), console.log(...await events.once(worker, 'message')));
    ask().then(() => process.chdir('inner')).then(ask).then(() => worker.terminate());`;
  assert.equal(runSelf(['-e', script], { cwd }).stdout, `${cwd}\n${cwd}/inner\n`);
});
