// Unpacks the archive in BARE_ROOT, a Debian root that has only ca-certificates added. It runs there
// as deploy/Dockerfile would run it: as the first process, unprivileged, with no environment.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const https = require('node:https');
const { authority, localhost } = require('../support/certificates.cjs');
const { test } = require('../support/harness.cjs');
const { get, startProgram } = require('../support/service.cjs');
const { ROOT, STAGE, run } = require('./support.cjs');

const bare = fs.realpathSync(process.env.BARE_ROOT);
assert.notEqual(bare, '/');
const PLACE = '/opt/any whére';
const trusted = `${bare}/usr/local/share/ca-certificates/test.crt`;
const dockerfile = fs.readFileSync(`${ROOT}/deploy/Dockerfile`, 'utf8');
const instruction = (name) =>
  JSON.parse(new RegExp(`^${name} (.*)`, 'm').exec(dockerfile)[1]).slice(1);

const jail = [
  '--pid',
  '--kill-child',
  '--mount-proc',
  `--root=${bare}`,
  '--wd=/app',
  ...'/usr/bin/setpriv --reuid=65532 --regid=65532 --clear-groups --pdeathsig=KILL'.split(' '),
];
const start = (words) =>
  startProgram('unshare', [...jail, 'env', '-i', `${PLACE}/bin/spindle`, ...words]);

async function printed(code) {
  const child = start(['-e', code]);
  assert.equal(await child.ended, 0, child.output);
  return child.output.trim();
}

function setTrusted(isTrusted) {
  if (isTrusted) fs.writeFileSync(trusted, authority.cert);
  else fs.rmSync(trusted, { force: true });
  run('chroot', [bare, '/usr/sbin/update-ca-certificates', '--fresh']);
}

test('the archive unpacks anywhere, and has working Intl', async () => {
  for (const folder of [PLACE, '/app']) fs.rmSync(bare + folder, { recursive: true, force: true });
  fs.mkdirSync(bare + PLACE);
  run('tar', ['-xzf', `${STAGE}.tar.gz`, '-C', bare + PLACE, '--strip-components=1']);
  run('cp', ['-R', `${ROOT}/examples/report-service`, `${bare}/app`]);
  const month = `new Date(0).toLocaleString('ja', { month: 'long', hour: 'numeric', timeZone: 'Asia/Tokyo' })`;
  assert.equal(await printed(`console.log(${month}, fs.existsSync('${ROOT}'))`), '1月 9時 false');
});

test("TLS is verified against the system's trust store", async () => {
  await using server = https.createServer(localhost, (_, response) => response.end('trusted'));
  await once(server.listen(443, '127.0.0.1'), 'listening');
  const ask = `fetch('https://127.0.0.1').then((r) => r.text(), (e) => e.cause.code).then(console.log)`;
  setTrusted(false);
  assert.equal(await printed(ask), 'UNABLE_TO_VERIFY_LEAF_SIGNATURE');
  setTrusted(true);
  assert.equal(await printed(ask), 'trusted');
});

test("the Dockerfile's commands serve the example, check its health and stop it", async () => {
  assert.equal(await start(instruction('HEALTHCHECK CMD')).ended, 1);
  await using container = start(instruction('CMD'));
  await container.until(/is serving/);
  assert.equal((await get(3000, '/report/pooled?n=10')).body, '{"n":10,"result":55}');
  assert.match(
    (await get(9464, '/metrics')).body,
    /^spindle_loop_active_seconds_total\{.*thread="main"/m,
  );
  assert.equal(await start(instruction('HEALTHCHECK CMD')).ended, 0);
  const first = fs.readFileSync(`/proc/${container.pid}/task/${container.pid}/children`, 'utf8');
  process.kill(Number(first), 'SIGTERM');
  assert.equal(await container.ended, 0);
});
