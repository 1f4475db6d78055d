// A request id follows each request across every kind of asynchronous step
// and reaches the log without being passed by hand.
import assert from 'node:assert/strict';
import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { pbkdf2 } from 'node:crypto';
import { lookup } from 'node:dns';
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { gzip } from 'node:zlib';
import express from 'express';
import pino from 'pino';
import { listen, close, request } from './support/net.cjs';

const context = new AsyncLocalStorage();
const records = [];
const log = pino(
  { mixin: () => ({ id: context.getStore() }) },
  { write: (line) => records.push(JSON.parse(line)) },
);
const bus = new EventEmitter().setMaxListeners(0);
const ticker = setInterval(() => bus.emit('tick'), 5);

// Each step logs from inside its callback, where await cannot restore the context.
const steps = {
  timer: (done) => setTimeout(done, 2),
  immediate: (done) => setImmediate(done),
  tick: (done) => process.nextTick(done),
  microtask: (done) => queueMicrotask(done),
  thenable: async (done) => {
    await { then: (resolve) => setTimeout(resolve, 1) };
    done();
  },
  file: (done) => fs.readFile(import.meta.filename, done),
  stream: (done) =>
    fs
      .createReadStream(import.meta.filename)
      .on('end', done)
      .resume(),
  crypto: (done) => pbkdf2('a', 'b', 10, 16, 'sha256', done),
  zlib: (done) => gzip('text', done),
  dns: (done) => lookup('localhost', done),
  keepAliveClient: (done) => http.get(`${base}/ping`, (res) => res.on('end', done).resume()),
  boundListener: (done) => bus.once('tick', AsyncResource.bind(done)),
};

const app = express();
app.get('/ping', (_req, res) => res.json(context.getStore() ?? null));
app.use((req, _res, next) => context.run(req.get('x-request-id'), next));
app.post('/orders', express.json(), async (req, res) => {
  for (const [name, step] of Object.entries(steps)) {
    await new Promise((resolve) =>
      step(() => {
        log.info({ expected: req.body.id }, name);
        resolve();
      }),
    );
  }
  res.json(context.getStore());
});
const server = http.createServer(app);
const base = await listen(server);

for (const round of ['cold', 'warm']) {
  const ids = Array.from({ length: 10 }, (_, i) => `${round}-${i}`);
  const replies = await Promise.all(
    ids.map((id) => request(`${base}/orders`, { json: { id }, headers: { 'x-request-id': id } })),
  );
  assert.deepEqual(
    replies.map((res) => res.json()),
    ids,
  );
}
assert.equal(records.length, 20 * Object.keys(steps).length);
assert.deepEqual(
  [...new Set(records.filter(({ id, expected }) => id !== expected).map(({ msg }) => msg))],
  [],
);
assert.equal(
  (await request(`${base}/ping`)).json(),
  null,
  'a reused connection starts with no context',
);

clearInterval(ticker);
await close(server);
console.log('ok request-context');
