'use strict';
// Reports are computed on a worker pool while the health check keeps answering.
const assert = require('node:assert/strict');
const http = require('node:http');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const express = require('express');
const { Piscina } = require('piscina');
const { listen, close, request } = require('./support/net.cjs');

const pool = new Piscina({
  filename: path.join(__dirname, 'support/report-task.cjs'),
  minThreads: 2,
  maxThreads: 2,
});
const newGate = () => new Int32Array(new SharedArrayBuffer(8));
const started = async (gate) => {
  while (Atomics.load(gate, 0) === 0) await sleep(5);
};
const reportGate = newGate();

const app = express();
app.get('/health', (_req, res) => res.send('ok'));
app.get('/report', async (req, res) =>
  res.json(await pool.run({ n: Number(req.query.n), gate: req.query.held && reportGate })),
);
app.use((err, _req, res, _next) => res.status(422).json({ name: err.name, message: err.message }));

async function main() {
  const server = http.createServer(app);
  const base = await listen(server);

  let finished = false;
  const slow = request(`${base}/report?n=30&held=1`).finally(() => {
    finished = true;
  });
  await started(reportGate);
  for (let i = 0; i < 5; i++) assert.equal((await request(`${base}/health`)).text, 'ok');
  assert.equal(finished, false);
  Atomics.store(reportGate, 1, 1);
  assert.equal((await slow).json().value, 832040);
  assert.ok((await slow).json().threadId > 0);

  const batch = await Promise.all([10, 15, 20, 25].map((n) => request(`${base}/report?n=${n}`)));
  assert.deepEqual(
    batch.map((res) => res.json().value),
    [55, 610, 6765, 75025],
  );
  assert.deepEqual((await request(`${base}/report?n=-1`)).json(), {
    name: 'RangeError',
    message: 'n must not be negative',
  });

  const { buffer } = new Uint8Array([0, 1, 255]);
  const inverted = await pool.run(buffer, { name: 'invert', transferList: [buffer] });
  assert.equal(buffer.byteLength, 0);
  assert.deepEqual([...new Uint8Array(inverted)], [255, 254, 0]);

  // Cancelling must stop a thread that never returns to its event loop.
  const gate = newGate();
  const cancel = new AbortController();
  const runaway = pool.run({ n: 1, gate }, { signal: cancel.signal });
  await started(gate);
  cancel.abort();
  await assert.rejects(runaway, { name: 'AbortError' });
  assert.equal((await pool.run({ n: 12 })).value, 144);
  assert.ok(pool.histogram.runTime.max > 0);

  await close(server);
  await pool.destroy();
  console.log('ok express-piscina');
}
main();
