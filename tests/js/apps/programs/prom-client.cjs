'use strict';
// A /metrics endpoint whose default metrics must hold real values, not stubs.
const assert = require('node:assert/strict');
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');
const prom = require('prom-client');
const { listen, close, request } = require('./support/net.cjs');

prom.collectDefaultMetrics({ eventLoopMonitoringPrecision: 10 });
const latency = new prom.Histogram({
  name: 'http_seconds',
  help: 'Request time',
  labelNames: ['route'],
  buckets: [0.1, 1000],
});

const server = http.createServer(async (req, res) => {
  if (req.url === '/metrics')
    return res
      .setHeader('content-type', prom.register.contentType)
      .end(await prom.register.metrics());
  const stop = latency.startTimer({ route: req.url });
  const until = performance.now() + 150;
  let garbage;
  for (let round = 0; round < 2000 || performance.now() < until; round++)
    garbage = Array.from({ length: 1000 }, (_, i) => ({ i }));
  stop();
  res.end(String(garbage.length));
});

async function main() {
  const base = await listen(server);
  await sleep(50);
  await request(`${base}/report`);
  await sleep(50);

  const samples = new Map(
    (await request(`${base}/metrics`)).text
      .split('\n')
      .filter((line) => line && !line.startsWith('#'))
      .map((line) => [
        line.slice(0, line.lastIndexOf(' ')),
        Number(line.slice(line.lastIndexOf(' ') + 1)),
      ]),
  );
  const positive = (prefix) =>
    [...samples].some(([name, value]) => name.startsWith(prefix) && value > 0);

  assert.equal(samples.get('http_seconds_bucket{le="0.1",route="/report"}'), 0);
  assert.equal(samples.get('http_seconds_count{route="/report"}'), 1);
  assert.ok(
    samples.get('nodejs_eventloop_lag_max_seconds') >= 0.1,
    'the stall shows in the loop delay',
  );
  const missing = [
    'process_cpu_user_seconds_total',
    'process_start_time_seconds',
    'process_resident_memory_bytes',
    'process_open_fds',
    'process_max_fds',
    'nodejs_heap_size_used_bytes',
    'nodejs_external_memory_bytes',
    'nodejs_heap_space_size_used_bytes{space="old"}',
    'nodejs_gc_duration_seconds_count',
    'nodejs_version_info',
    'nodejs_active_handles{type="Server"}',
    'nodejs_active_resources{type="TCPServerWrap"}',
  ].filter((prefix) => !positive(prefix));
  assert.deepEqual(missing, []);

  await close(server);
  console.log('ok prom-client');
}
main();
