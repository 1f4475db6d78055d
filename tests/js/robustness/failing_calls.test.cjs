// spindle-only: failing_calls.c follows the system calls that spindle makes.
// Each body runs in a process of its own, with the names of PRELUDE in scope.
'use strict';
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { authority, localhost } = require('../../support/certificates.cjs');
const { scratch, test } = require('../../support/harness.cjs');
const { startLimited } = require('../../support/process_state.cjs');

const shim = `${scratch()}/failing_calls.so`;
const compiler = path.join(__dirname, '../../../.toolchain/bin/gcc');
execFileSync(compiler, ['-shared', '-fPIC', '-o', shim, `${__dirname}/failing_calls.c`, '-ldl']);

const ASAN_OPTIONS = `${process.env.ASAN_OPTIONS ?? ''}:verify_asan_link_order=0`;

const PRELUDE = `
  const { once } = events;
  const { Worker } = worker_threads;
  const { text } = require('stream/consumers');
  const SAMPLE = 'spindle é '.repeat(300);
  const ALWAYS = 1e9;
  const EVERY_SECOND = -1;
  const hit = (call, code, times) => process.chdir('!' + [call, os.constants.errno[code] ?? 0, times].join(' '));
  const mend = (call) => hit(call, '', 0);
  const same = assert.strictEqual;
  const failsWith = (code, action) => assert.rejects(async () => action(), { code });
  const identity = () => ({ key: fs.readFileSync('key'), cert: fs.readFileSync('cert') });
  async function echoServer(client = http, options = {}) {
    const server = client.createServer(options, (req, res) => req.pipe(res)).listen(0, '127.0.0.1').unref();
    await once(server, 'listening');
    const target = { host: '127.0.0.1', port: server.address().port, method: 'POST', agent: false };
    return async () => same(await text((await once(client.request(target).end(SAMPLE), 'response'))[0]), SAMPLE);
  }
  /** Uses up every descriptor, and gives a way to free them. */
  function exhaust() {
    const held = [];
    assert.throws(() => { for (;;) held.push(fs.openSync('key')); }, { code: 'EMFILE' });
    return (count = held.length) => held.splice(0, count).forEach((fd) => fs.closeSync(fd));
  }`;

function testAlone(name, body, { env, stdio } = {}) {
  test(name, async () => {
    const source = `${PRELUDE}\n(async () => { ${body} })().then(() => console.log('recovered'));`;
    await using child = startLimited('-n 128', ['-e', source], {
      cwd: scratch({ key: localhost.key, cert: localhost.cert }),
      env: { LD_PRELOAD: shim, ASAN_OPTIONS, SSL_CERT_FILE: authority.certFile, ...env },
      stdio,
    });
    assert.equal(await child.ended, 0, child.output);
    assert.match(child.output, /^recovered$/m);
  });
}

const everyKindOfTransfer = `
  fs.writeFileSync('a', SAMPLE);
  await fs.promises.appendFile('a', SAMPLE);
  await stream.promises.pipeline(fs.createReadStream('a'), fs.createWriteStream('b'));
  same(fs.readFileSync('b', 'utf8'), SAMPLE + SAMPLE);
  same(await fs.promises.readFile('b', 'utf8'), SAMPLE + SAMPLE);
  fs.writeFileSync('module.js', 'module.exports = ' + JSON.stringify(SAMPLE));
  same(require('./module.js'), SAMPLE);
  await (await echoServer())();
  await (await echoServer(https, identity()))();
  same(child_process.execFileSync('cat', { input: SAMPLE, encoding: 'utf8' }), SAMPLE);
  fs.writeFileSync('child.js', 'process.once("message", (message) => process.send(message))');
  const child = child_process.fork('child.js', { execArgv: [] });
  child.send(SAMPLE);
  same((await once(child, 'message'))[0], SAMPLE);`;

testAlone(
  'interrupted calls are made again',
  `for (const call of ['read', 'write', 'open', 'accept', 'wait']) hit(call, 'EINTR', EVERY_SECOND);
  ${everyKindOfTransfer}`,
);

testAlone(
  'short reads and writes lose nothing',
  `for (const call of ['read', 'write']) hit(call, 'short', ALWAYS);
  ${everyKindOfTransfer}`,
);

testAlone(
  'a full disk is ENOSPC in every form of writing',
  `hit('write', 'ENOSPC', ALWAYS);
  await failsWith('ENOSPC', () => fs.writeFileSync('a', SAMPLE));
  await failsWith('ENOSPC', () => fs.promises.appendFile('a', SAMPLE));
  await failsWith('ENOSPC', () => stream.promises.pipeline([SAMPLE], fs.createWriteStream('a')));
  await failsWith('ENOSPC', () => fs.writevSync(fs.openSync('a', 'w'), [Buffer.from(SAMPLE)]));
  mend('write');
  await fs.promises.writeFile('a', SAMPLE);`,
);

testAlone(
  'a socket that the kernel has no memory for fails alone',
  `const ask = await echoServer();
  for (const [call, code] of [['write', 'ENOMEM'], ['read', 'ENOMEM'], ['watch', 'ENOSPC']]) {
    hit(call, code, 1);
    await assert.rejects(ask, { code: new RegExp(code + '|ECONNRESET|EPIPE') });
    await ask();
  }`,
);

testAlone(
  'a listener that cannot accept rests between tries',
  `const ask = await echoServer();
  for (const code of ['ENOMEM', 'ENFILE']) {
    const before = performance.now();
    hit('accept', code, 5);
    await ask();
    assert.ok(performance.now() - before >= 50);
  }`,
);

testAlone(
  'a package.json that could not be read is not remembered as missing',
  `fs.mkdirSync('node_modules/p', { recursive: true });
  fs.writeFileSync('node_modules/p/package.json', '{ "main": "main.js" }');
  fs.writeFileSync('node_modules/p/main.js', 'module.exports = 1');
  hit('open', 'ENOMEM', ALWAYS);
  await failsWith('ENOMEM', () => require('p'));
  mend('open');
  same(require('p'), 1);`,
);

testAlone(
  'with no descriptor left everything says EMFILE, and works again later',
  `const ask = await echoServer();
  const actions = [
    ask,
    () => fs.promises.readFile('key'),
    () => fs.promises.readdir('.'),
    () => fs.watch('.').close(),
    () => once(child_process.spawn('true'), 'exit'),
    () => once(net.createServer().unref().listen(0, '127.0.0.1'), 'listening'),
    () => once(dgram.createSocket('udp4').unref().bind(0, '127.0.0.1'), 'listening'),
  ];
  const startWorker = () => once(new Worker('', { eval: true }), 'exit');
  using alive = setInterval(() => {}, 1000);
  const free = exhaust();
  for (const action of actions) await failsWith('EMFILE', action);
  await failsWith('ERR_WORKER_INIT_FAILED', startWorker);
  free();
  for (const action of [...actions, startWorker]) await action();`,
);

testAlone(
  'trusted authorities that could not be read are read later',
  `const ask = await echoServer(https, { ...identity(), ca: [] });
  const free = exhaust();
  await failsWith('EMFILE', ask);
  free();
  await ask();`,
);

testAlone(
  'the sender of a socket that had no room is warned, and its next arrives',
  `fs.writeFileSync('child.js', \`
    const server = require('net').createServer().listen(0, '127.0.0.1', () => process.send('ready'));
    process.removeAllListeners('warning').on('warning', ({ name }) => process.send(name));
    process.on('message', (name) => process.send(name, server)).on('disconnect', () => server.close());\`);
  const child = child_process.fork('child.js', { execArgv: [] });
  await once(child, 'message');
  const fetchServer = async (name) => child.send(name) && once(child, 'message');
  const free = exhaust();
  same((await fetchServer('first'))[0], 'SentHandleNotReceivedWarning');
  free();
  (await fetchServer('second'))[1].close();
  child.disconnect();`,
);

testAlone(
  'without threads, pool work is still done and a worker is refused',
  `hit('thread', 'EAGAIN', ALWAYS);
  await fs.promises.writeFile('a', await util.promisify(zlib.gzip)(SAMPLE));
  same(String(zlib.gunzipSync(await fs.promises.readFile('a'))), SAMPLE);
  same((await dns.promises.lookup('localhost', 4)).address, '127.0.0.1');
  await failsWith('ERR_WORKER_INIT_FAILED', () => once(new Worker('', { eval: true }), 'exit'));
  for (let kept = [], count = 0; count < 1e6; count++) kept.push({ count });
  mend('thread');
  same((await once(new Worker('', { eval: true }), 'exit'))[0], 0);`,
);

testAlone(
  'an inherited descriptor does not reach a child, even on a kernel without close_range',
  `assert.ok(fs.existsSync('/proc/self/fd/9'));
  same(child_process.spawnSync('test', ['-e', '/proc/self/fd/9']).status, 1);`,
  { env: { FAILING_CALL: 'close 38 1' }, stdio: Array(10).fill('pipe') },
);
