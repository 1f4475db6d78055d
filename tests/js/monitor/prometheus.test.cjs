// spindle-only: the admin port is spindle's own.
'use strict';
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { scratch, test } = require('../../support/harness.cjs');
const {
  answers,
  eventually,
  freePort,
  get,
  isInstalled,
  startProgram,
  startSelf,
} = require('../../support/service.cjs');

const SHIPPED = path.resolve(__dirname, '../../../deploy/prometheus');
const SERVER = `const { Pool } = require('spindle:pool');
const pool = new Pool({ filename: require.resolve('./task.cjs') });
require('node:http').createServer(async (req, res) => {
  if (req.url === '/forever') for (;;);
  res.end(await pool.run());
}).listen(process.env.PORT, '127.0.0.1');`;

async function serve() {
  const [port, admin] = [await freePort(), await freePort()];
  const cwd = scratch({
    'server.cjs': SERVER,
    'task.cjs': "module.exports = () => 'done';",
  });
  const server = startSelf([`--admin=${admin}`, 'server.cjs'], { cwd, env: { PORT: port } });
  await answers(port);
  return Object.assign(server, { port, admin });
}

test('promtool accepts the metrics and the rules', async () => {
  if (!isInstalled('promtool')) return;
  await using server = await serve();
  const { body: input } = await get(server.admin, '/metrics');
  for (const words of [['metrics'], ['rules', `${SHIPPED}/alerts.yml`]]) {
    const { status, stdout, stderr } = spawnSync('promtool', ['check', ...words], {
      input,
      encoding: 'utf8',
    });
    assert.equal(status, 0, stdout + stderr);
  }
});

test('every metric is in the reference', async () => {
  await using server = await serve();
  const reference = fs.readFileSync(`${SHIPPED}/../../docs/metrics.md`, 'utf8');
  const names = Array.from(
    (await get(server.admin, '/metrics')).body.matchAll(/^# TYPE (\S+)/gm),
    ([, name]) => name,
  );
  assert.ok(names.length > 30);
  assert.deepEqual(
    names.filter((name) => !reference.includes(`\`${name}\``)),
    [],
  );
});

test('Prometheus scrapes it, answers every query of the dashboard, and a stall fires the alerts', async () => {
  await using server = await serve();
  const port = await freePort();
  const config = {
    global: { scrape_interval: '250ms', evaluation_interval: '250ms' },
    rule_files: [`${SHIPPED}/alerts.yml`],
    scrape_configs: [
      { job_name: 'spindle', static_configs: [{ targets: [`127.0.0.1:${server.admin}`] }] },
    ],
  };
  const cwd = scratch({ 'prometheus.yml': JSON.stringify(config) });
  await using prometheus = startProgram('prometheus', [`--web.listen-address=127.0.0.1:${port}`], {
    cwd,
  });
  await prometheus.until(/ready to receive/);
  const query = async (text) =>
    JSON.parse((await get(port, `/api/v1/query?query=${encodeURIComponent(text)}`)).body).data
      .result;

  const { panels } = JSON.parse(fs.readFileSync(`${SHIPPED}/grafana-dashboard.json`));
  for (const { expr } of panels.flatMap(({ targets }) => targets)) {
    const text = expr.replaceAll('$instance', '.*').replaceAll('$__rate_interval', '1m');
    await eventually(
      async () => (await query(text)).length > 0,
      () => text,
    );
  }
  const firing = async () =>
    (await query('ALERTS{alertstate="firing"}')).map(({ metric }) => metric.alertname);
  get(server.port, '/forever').catch(() => {});
  await eventually(
    async () => `${(await firing()).sort()}` === 'SpindleLoopBlocked,SpindleLoopLag',
  );
});
