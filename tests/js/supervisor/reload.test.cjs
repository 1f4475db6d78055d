// spindle-only: the supervisor is spindle's own.
'use strict';
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const tls = require('node:tls');
const { scratch, test } = require('../../support/harness.cjs');
const {
  Line,
  answers,
  eventually,
  freePort,
  get,
  startProgram,
} = require('../../support/service.cjs');
const { APP, isRunning, serve } = require('./support.cjs');

const RELOADS = Number(process.env.RELOADS ?? 8);

/** Keeps clients asking for as long as `work` takes. Any failure of theirs fails the test. */
async function underLoad(ask, work) {
  let isOver = false;
  const clients = ask.map(async (once) => {
    while (!isOver) await once();
  });
  const outcome = work().finally(() => (isOver = true));
  await Promise.all([outcome, ...clients]);
}

async function reloadMany(service, check) {
  for (let version = 2; version < 2 + RELOADS; version++) {
    service.release(`${version}`);
    assert.equal((await service.order('reload')).status, 0);
    await eventually(async () => (await check()).version === `${version}`);
  }
}

test('reloads fail no request, and close no keep-alive connection', async () => {
  await using service = await serve();
  const lines = Array.from({ length: 8 }, () => new Line(service.port));
  const asks = [
    ...lines.map((line, index) => () => line.json(index % 2 ? '/' : '/slow?3')),
    () => get(service.port, '/'),
  ];
  using idle = new Line(service.port);
  await underLoad(asks, () => reloadMany(service, () => idle.json('/')));
  await eventually(async () => (await service.instances()).length === 2);
  for (const line of lines) assert.equal((await line.json('/')).version, `${RELOADS + 1}`);
});

test('reloads fail no request behind nginx, with its retries off', async () => {
  await using service = await serve();
  const port = await freePort();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
    .map((name) => `${name}_temp_path .;`)
    .join(' ');
  const prefix = scratch({
    'nginx.conf': `daemon off; master_process off; user root; pid nginx.pid; events {}
      http { access_log off; ${temporary}
        upstream app { server 127.0.0.1:${service.port} max_fails=0; keepalive 16; }
        server { listen 127.0.0.1:${port}; keepalive_requests 100000000;
          location / { proxy_pass http://app; proxy_http_version 1.1; proxy_set_header Connection ""; proxy_next_upstream off; } } }`,
  });
  await using _nginx = startProgram('nginx', ['-p', prefix, '-c', 'nginx.conf', '-e', 'stderr']);
  await answers(port);
  const lines = Array.from({ length: 9 }, () => new Line(port));
  const asks = lines.slice(1).map((line) => () => line.json('/'));
  await underLoad(asks, () => reloadMany(service, () => lines[0].json('/')));
});

test('a broken release is reported, and the old instances go on untouched', async () => {
  const ecosystem =
    "module.exports = { apps: [{ name: process.env.NAME, script: 'app.cjs', instances: 2, listen_timeout: 1500 }] }";
  const name = `broken-${process.pid}`;
  await using service = await serve({
    script: 'a.config.cjs',
    files: { 'a.config.cjs': ecosystem },
    name,
    env: { NAME: name },
  });
  const pids = async () =>
    (await service.instances()).filter(({ state }) => state !== 'starting').map(({ pid }) => pid);
  const before = await pids();
  using line = new Line(service.port);
  const asks = [
    () => line.json('/'),
    () => get(service.port, '/').then(({ body }) => assert.equal(JSON.parse(body).version, '1')),
  ];
  await underLoad(asks, async () => {
    for (const [version, cause] of [
      ['throws', /this release is broken/],
      ['throws later', /SyntaxError/],
      ['silent', /did not listen within 1500 ms/],
    ]) {
      service.release(version);
      const { status, stderr } = await service.order('reload');
      assert.equal(status, 1);
      assert.match(stderr, cause);
    }
  });
  assert.deepEqual(await pids(), before);
});

test('two reloads at once are taken in turn, and SIGHUP is one too', async () => {
  await using service = await serve();
  const outcomes = await Promise.all([service.order('reload'), service.order('reload')]);
  assert.deepEqual(
    outcomes.map(({ status }) => status),
    [0, 0],
  );
  service.release('2');
  service.kill('SIGHUP');
  await service.until(/(reloaded[\s\S]*){3}/);
  await eventually(async () => (await service.instances()).length === 2);
  assert.equal(JSON.parse((await get(service.port, '/')).body).version, '2');
});

test('a reload follows a link anew, and a restart does not', async () => {
  const files = { 'a/app.cjs': APP, 'a/version': 'a', 'b/app.cjs': APP, 'b/version': 'b' };
  await using service = await serve({
    files,
    script: 'current/app.cjs',
    prepare: (folder) => fs.symlinkSync('a', `${folder}/current`),
  });
  const version = async () => JSON.parse((await answers(service.port)).body).version;
  fs.rmSync(`${service.folder}/current`);
  fs.symlinkSync('b', `${service.folder}/current`);
  for (const { pid } of await service.instances()) process.kill(pid, 'SIGKILL');
  assert.equal(await version(), 'a');
  await service.order('reload');
  await eventually(async () => (await version()) === 'b');
});

test('an HTTPS client is told to close, and finishes what it had begun', async () => {
  const keys = scratch();
  const words =
    'req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=test'.split(' ');
  execFileSync('openssl', words, { cwd: keys, stdio: 'ignore' });
  await using service = await serve({ env: { TLS_FOLDER: keys } });
  using line = new Line(
    0,
    tls.connect({ host: '127.0.0.1', port: service.port, rejectUnauthorized: false }),
  );
  const { pid } = await line.json('/');
  const begun = line.json('/slow?800');
  await service.order('reload');
  assert.equal((await begun).pid, pid);
  while (!line.wasToldToClose) assert.equal((await line.json('/')).pid, pid);
  await eventually(() => !isRunning(pid));
});

test('a WebSocket outlives the reload, and is then closed with "going away"', async () => {
  await using service = await serve({ flags: ['--kill-timeout', '1500'] });
  const socket = new WebSocket(`ws://127.0.0.1:${service.port}/`);
  const closed = once(socket, 'close');
  await once(socket, 'open');
  await service.order('reload');
  assert.equal((await closed)[0].code, 1001);
});

test('an instance that will not drain is killed at the deadline', async () => {
  await using service = await serve({ flags: ['--kill-timeout', '300'] });
  get(service.port, '/hold?/never').catch(() => {});
  const [, pid] = await service.until(/holding (\d+)/);
  assert.equal((await service.order('reload')).status, 0);
  await service.until(/killed at its deadline/);
  assert.equal(isRunning(pid), false);
});
