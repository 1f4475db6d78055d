'use strict';

const assert = require('node:assert');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { Session } = require('node:inspector/promises');
const net = require('node:net');
const { runSelf, scratch, test } = require('../../support/harness.cjs');

test('the active handles are the sockets, servers and children themselves', async () => {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = net.connect(server.address().port, '127.0.0.1');
  const [[accepted]] = await Promise.all([once(server, 'connection'), once(client, 'connect')]);
  const child = spawn('cat');
  const active = () =>
    [server, client, accepted, child].map((each) => process._getActiveHandles().includes(each));
  assert.deepStrictEqual(active(), [true, true, true, true]);
  client.unref();
  server.unref();
  child.unref();
  assert.deepStrictEqual(active(), [false, false, true, false]);
  child.kill();
  client.destroy();
  server.close();
});

test('a report is written for an uncaught exception, and on a signal', () => {
  const triggerOf = (flag, script) => {
    const folder = scratch();
    runSelf([flag, `--report-dir=${folder}`, '--report-filename=r.json', '-e', script]);
    const { header, userLimits } = JSON.parse(fs.readFileSync(`${folder}/r.json`, 'utf8'));
    assert(userLimits.open_files.soft > 0);
    return header.trigger;
  };
  assert.strictEqual(triggerOf('--report-uncaught-exception', 'throw new Error()'), 'Exception');
  const signalled = `const timer = setInterval(() => {}, 1000);
    process.on('SIGUSR2', () => clearInterval(timer)).kill(process.pid, 'SIGUSR2');`;
  assert.strictEqual(triggerOf('--report-on-signal', signalled), 'Signal');
  assert.throws(() => (process.report.signal = 'other'), { code: 'ERR_UNKNOWN_SIGNAL' });
});

test('an inspector session takes profiles and a heap snapshot', async () => {
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.start');
  assert((await session.post('Profiler.stop')).profile.nodes.length > 0);
  await assert.rejects(session.post('Profiler.stop'), { code: 'ERR_INSPECTOR_COMMAND' });
  await session.post('HeapProfiler.startSampling', { samplingInterval: 1024 });
  assert((await session.post('HeapProfiler.stopSampling')).profile.head);
  let text = '';
  session.on('HeapProfiler.addHeapSnapshotChunk', ({ params }) => (text += params.chunk));
  await session.post('HeapProfiler.takeHeapSnapshot', null);
  assert(JSON.parse(text).snapshot.node_count > 0);
  session.disconnect();
});

test('a heap that runs out leaves a snapshot in the diagnostic folder', () => {
  const cwd = scratch({ 'out/.keep': '' });
  const flags = [
    '--max-old-space-size=16',
    '--heapsnapshot-near-heap-limit=1',
    '--diagnostic-dir=out',
  ];
  const { status } = runSelf(
    [...flags, '-e', 'for (const all = []; ; ) all.push(Array(999).fill(0))'],
    { cwd },
  );
  const names = fs.readdirSync(`${cwd}/out`).filter((name) => name.endsWith('.heapsnapshot'));
  assert.deepStrictEqual([status, names.length], [null, 1]);
  assert.ok(JSON.parse(fs.readFileSync(`${cwd}/out/${names[0]}`)).snapshot.node_count > 0);
});

test('the heap can be limited to a share of the memory', () => {
  const run = (share) =>
    runSelf([
      `--max-old-space-size-percentage=${share}`,
      '-p',
      'v8.getHeapStatistics().heap_size_limit',
    ]);
  const memory = Math.min(require('node:os').totalmem(), process.constrainedMemory() || Infinity);
  assert.ok(Math.abs(run(30).stdout - run(20).stdout - memory / 10) < 4e6);
  assert.strictEqual(run('half').status, 9);
});

test('WebAssembly traps a stray access, in a worker too', () => {
  // (memory 1) (func (export "f") (result i32) (i32.load (i32.const -1)))
  const bytes =
    '0061736d010000000105016000017f030201000503010001070501016600000a09010700417f2802000b';
  const script = `try { new WebAssembly.Instance(new WebAssembly.Module(Buffer.from('${bytes}', 'hex'))).exports.f() }
    catch (error) { console.log(error.message) }`;
  const { stdout } = runSelf([
    '-e',
    `${script}; new worker_threads.Worker(${JSON.stringify(script)}, { eval: true })`,
  ]);
  assert.strictEqual(stdout, 'memory access out of bounds\n'.repeat(2));
});

test('the console writes to a stream that has replaced process.stdout', () => {
  const script = `
    const value = new stream.Writable({ write: (text, _, done) => done(void fs.writeSync(1, '>' + text)) });
    Object.defineProperty(process, 'stdout', { value });
    console.log('moved');`;
  assert.strictEqual(runSelf(['-e', script]).stdout, '>moved\n');
});
