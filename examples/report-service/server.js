'use strict';
const express = require('express');
const { Pool } = require('spindle:pool');
const fibonacci = require('./fibonacci.js');

const LARGEST = 45;
const pool = new Pool({ filename: require.resolve('./fibonacci.js') });
const app = express();

app.get('/health', (_req, res) => res.json({ ok: true, pid: process.pid }));

app.use('/report', (req, res, next) => {
  res.locals.n = Number(req.query.n ?? 40);
  if (Number.isInteger(res.locals.n) && res.locals.n >= 0 && res.locals.n <= LARGEST) next();
  else res.status(400).json({ error: `n must be a whole number from 0 to ${LARGEST}` });
});

// This one holds the event loop, and spindle names the line.
app.get('/report', (_req, res) => {
  res.json({ n: res.locals.n, result: fibonacci(res.locals.n) });
});

// This one leaves the loop free.
app.get('/report/pooled', async (_req, res) => {
  res.json({ n: res.locals.n, result: await pool.run(res.locals.n) });
});

const server = app.listen(process.env.PORT ?? 3000, '127.0.0.1', (error) => {
  if (error) throw error;
  if (process.env.NODE_APP_INSTANCE > 0) return;
  const base = `http://127.0.0.1:${server.address().port}`;
  console.log(`Listening on ${base}. Try:
  curl ${base}/health
  curl ${base}/report?n=42          blocks the loop: watch this terminal
  curl ${base}/report/pooled?n=42   the same work, on a pool`);
});
