// spindle-only: the stall log is spindle's own.
// alone
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { runSelf, scratch, test } = require('../../support/harness.cjs');
const {
  Line,
  command,
  eventually,
  freePort,
  get,
  sleep,
  startSelf,
} = require('../../support/service.cjs');

const SERVER = `const hold = (ms) => { for (const from = process.cpuUsage(); process.cpuUsage(from).user < 1000 * ms; ) for (const end = Date.now() + 50; Date.now() < end; ); };
const server = require('node:http').createServer((req, res) => {
  if (req.url.startsWith('/hold')) hold(200);
  if (req.url === '/forever') for (;;);
  if (req.url === '/close') server.close(), setInterval(() => {}, 1000);
  if (req.url === '/sync') try { require('node:fs').statSync('.'); } catch (error) { return res.end(error.code); }
  if (req.url === '/later') return setTimeout(() => res.end(require('node:fs').readdirSync('/').length > 0 ? 'ok' : ''), 1);
  if (req.url === '/load') require('./lazy.cjs');
  if (req.url === '/fill') for (let i = 0; i < 1000; i++) require('fs').writeSync(2, 'x'.repeat(1000));
  res.end('ok');
}).listen(0, '127.0.0.1', () => setImmediate(() => console.log('port', server.address().port)));
hold(150);`;

async function serve(flags = [], { name = 'server.cjs', ...options } = {}) {
  const folder = scratch({ [name]: SERVER, 'lazy.cjs': "require('node:fs').statSync('.');" });
  const server = startSelf([...flags, `${folder}/${name}`], options);
  return Object.assign(server, { folder, port: (await server.until(/port (\d+)/))[1] });
}
const ask = async (server, question) =>
  JSON.parse((await command(['ask', `${server.pid}`, ...question.split(' ')])).stdout);

test('the log has the place first, then the stack, the request, the phase and the length', async () => {
  await using server = await serve();
  await get(server.port, '/hold?password=1', { headers: { cookie: 'secret' } });
  await server.until(/was blocked for \d+ ms/);
  const lines = server.output.split('\n').slice(1);
  assert.match(
    lines[0],
    /^spindle\[\d+\]: event loop blocked at \/.*\/server.cjs:1 \(\d+ ms so far\)$/,
  );
  assert.match(lines[1], /^ {4}at hold \(.*server.cjs:1:\d+\)$/);
  assert.deepEqual(lines.slice(-4, -2), [
    '  request: GET /hold',
    '  phase: poll, thread: main, kind: javascript',
  ]);
  assert.doesNotMatch(server.output, /password|secret/);
});

test('repeats are counted and not printed, and start-up is not counted', async () => {
  await using server = await serve();
  for (let count = 0; count < 3; count++) await get(server.port, '/hold');
  await eventually(async () => (await ask(server, 'stalls')).recent.length >= 3);
  const { sites } = await ask(server, 'stalls');
  assert.equal(sites.find(({ key }) => key.endsWith('server.cjs:1')).count, 3);
  assert.equal(server.output.match(/event loop blocked at/g).length, 1);
});

test('a script, and a worker that does not listen, stay silent', () => {
  const hold = 'for (const end = Date.now() + 200; Date.now() < end; );';
  assert.equal(runSelf(['-e', `setTimeout(() => { ${hold} })`]).stderr, '');
  const listening = `const s = net.createServer().listen(0);
    new worker_threads.Worker('setTimeout(() => { ${hold} })', { eval: true }).on('exit', () => s.close())`;
  assert.equal(runSelf(['-e', listening]).stderr, '');
});

test('flags raise the threshold or turn the log off, and a wrong value is refused', async () => {
  for (const flag of ['--stall-threshold=5000', '--stall-log=off']) {
    await using server = await serve([flag]);
    await get(server.port, '/hold');
    await get(server.port, '/');
    assert.doesNotMatch(server.output, /blocked/);
  }
  for (const flag of [
    '--stall-threshold=soon',
    '--stall-log=xml',
    '--admin=70000',
    '--sync-in-request=1',
  ]) {
    const { status, stderr } = runSelf([flag, '-e', '1']);
    assert.equal(status, 9);
    assert.ok(stderr.includes(`invalid value for ${flag.split('=')[0]}`), stderr);
  }
});

test('a source map moves the place to the original file', async () => {
  const map = JSON.stringify({ version: 3, sources: ['../src/app.ts'], mappings: 'AAyCA' });
  const folder = scratch({
    'out/app.cjs': `${SERVER}\n//# sourceMappingURL=app.cjs.map`,
    'out/app.cjs.map': map,
  });
  await using server = startSelf([`${folder}/out/app.cjs`]);
  await get((await server.until(/port (\d+)/))[1], '/hold');
  assert.equal((await server.until(/blocked at (\S+)/))[1], `${folder}/src/app.ts:42`);
});

test('a hostile path or file name stays text, in both formats', async () => {
  const name = 'a"b\n\x1b[31mc.cjs';
  for (const format of ['text', 'json']) {
    await using server = await serve(
      [`--stall-log=${format}`, '--insecure-http-parser', '--no-warnings'],
      { name },
    );
    using line = new Line(server.port);
    await line.ask('/hold"%0a\\')[0];
    await server.until(/was blocked|stall-end/);
    assert.doesNotMatch(server.output, /[\x1b\u009b]|a"b\n/);
    if (format === 'text') continue;
    assert.equal(JSON.parse(server.output.split('\n')[1]).site, `${server.folder}/${name}:1`);
  }
});

test('a full stderr pipe does not stop the watchdog', async () => {
  const admin = await freePort();
  await using server = await serve([`--admin=${admin}`, '--ready-limit=100']);
  server.stderr.pause();
  get(server.port, '/fill').catch(() => {});
  await eventually(async () => (await get(admin, '/readyz')).status === 503);
  assert.match(
    await eventually(async () => (await ask(server, 'stalls')).current[0]?.site),
    /server.cjs:9$/,
  );
  server.stderr.resume();
});

test('the admin port answers while the loop is stuck, and its probes follow their limits', async () => {
  const admin = await freePort();
  await using server = await serve([`--admin=${admin}`, '--ready-limit=100', '--live-limit=1500']);
  const statuses = async () => [
    (await get(admin, '/readyz')).status,
    (await get(admin, '/livez')).status,
  ];
  await get(server.port, '/');
  assert.deepEqual(await statuses(), [200, 200]);
  assert.equal((await get(admin, '/metrics', { method: 'POST' })).status, 405);
  assert.equal((await get(admin, '/stack')).status, 404);
  get(server.port, '/forever').catch(() => {});
  await eventually(async () => `${await statuses()}` === '503,200');
  await eventually(async () => `${await statuses()}` === '503,503');
  const { body } = await get(admin, '/metrics');
  assert.ok(Number(/^spindle_loop_blocked_seconds\S* (.*)/m.exec(body)[1]) > 1);
  assert.match(body, /^spindle_http_requests_total\{thread="main",status="2xx"\} 1$/m);
  assert.doesNotMatch(body, /server\.cjs/);
  assert.match(runSelf([`--admin=${admin}`, '-e', '1']).stderr, /EADDRINUSE.*127\.0\.0\.1/);
});

test('/readyz fails once the last server has closed', async () => {
  const admin = await freePort();
  await using server = await serve([`--admin=127.0.0.1:${admin}`]);
  await get(server.port, '/close');
  assert.deepEqual(await get(admin, '/readyz'), { status: 503, body: 'draining\n' });
});

test('lag is weighted by time, so one long stall moves its upper buckets', async () => {
  const admin = await freePort();
  await using server = await serve([`--admin=${admin}`]);
  await get(server.port, '/hold');
  await sleep(20);
  const { body } = await get(admin, '/metrics');
  const upTo = (bound) =>
    Number(
      body
        .split('\n')
        .find((line) => line.includes(`lag_seconds_bucket{thread="main",le="${bound}"}`))
        .split(' ')[1],
    );
  assert.ok(upTo('+Inf') - upTo('0.05') >= 140, body);
});

test('the control socket gives the stack, what holds the loop, and a profile', async () => {
  await using server = await serve();
  assert.deepEqual(await ask(server, 'alive'), [{ thread: 'main', holding: { TCPServerWrap: 1 } }]);
  let recording;
  const profiled = ask(server, 'profile 0.5').then((answer) => ([{ recording }] = answer));
  while (!recording) await Promise.race([profiled, get(server.port, '/hold')]);
  assert.ok(recording.cpu.nodes.some(({ callFrame }) => callFrame.url.endsWith('server.cjs')));
  get(server.port, '/forever').catch(() => {});
  await eventually(async () => (await ask(server, 'stack'))[0].stack[0]?.line === 4);
  assert.equal((await command(['ask', `${server.pid}`, 'nonsense'])).status, 1);
  assert.deepEqual(fs.readdirSync(server.folder).sort(), ['lazy.cjs', 'server.cjs']);
});

test('--sync-in-request reports each call site once, and not loading or start-up', async () => {
  await using server = await serve(['--sync-in-request=warn']);
  for (const path of ['/load', '/sync', '/sync', '/later'])
    assert.equal((await get(server.port, path)).body, 'ok');
  await server.until(/readdirSync called/);
  const reports = Array.from(
    server.output.matchAll(/(\w+) called while serving a request, at .*:(\d+)/g),
    (match) => match.slice(1),
  );
  assert.deepEqual(reports, [
    ['statSync', '6'],
    ['readdirSync', '7'],
  ]);

  await using strict = await serve(['--sync-in-request=throw']);
  assert.equal((await get(strict.port, '/sync')).body, 'ERR_SYNC_IN_REQUEST');
  assert.equal((await get(strict.port, '/load')).body, 'ok');
});

test('--cpu-prof writes a profile at exit, and on SIGTERM in the middle of a loop', async () => {
  const cwd = scratch();
  runSelf(['--cpu-prof', '--cpu-prof-name=a.cpuprofile', '-e', '1'], { cwd });
  const child = startSelf(
    [
      '--cpu-prof',
      '--cpu-prof-dir=out',
      '-e',
      'console.log("go"); (function spin() { for (;;); })()',
    ],
    { cwd },
  );
  await child.until(/go/);
  await sleep(100);
  child.kill();
  assert.equal(await child.ended, 'SIGTERM');
  assert.ok(JSON.parse(fs.readFileSync(`${cwd}/a.cpuprofile`)).nodes.length > 0);
  assert.match(
    fs.readFileSync(`${cwd}/out/${fs.readdirSync(`${cwd}/out`)}`, 'utf8'),
    /"functionName":"spin"/,
  );
});
