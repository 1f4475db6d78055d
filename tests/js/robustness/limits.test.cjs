// spindle-only: these limits are spindle's own. docs/reliability.md lists them.
// flags: --max-old-space-size=512
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const v8 = require('node:v8');
const { Pool } = require('spindle:pool');
const { runSelf, scratch, test } = require('../../support/harness.cjs');
const { eventually, sleep } = require('../../support/service.cjs');
const { get, talk, withServer } = require('../http/exchanges.cjs');

const CLOSE = 'Connection: close';
const countFields = (req, res) => res.end(`[${Object.keys(req.headers).length}]`);

/** Sends `opening` and then `filler` without end, and gives the reply once the peer hangs up. */
async function flood(socket, opening, filler) {
  let reply = '';
  const chunk = Buffer.alloc(65536, filler);
  const send = () => {
    while (socket.writable && socket.write(chunk)) assert.ok(socket.bytesWritten < 2 ** 26);
  };
  socket.on('data', (bytes) => (reply += bytes)).on('error', () => {});
  socket.write(opening);
  const sender = setInterval(() => socket.writableLength === 0 && send(), 20);
  await new Promise((resolve) => socket.on('close', resolve));
  clearInterval(sender);
  return reply;
}

const endless = {
  target: ['GET /', 'a', 431],
  'header value': ['GET / HTTP/1.1\r\nHost: ', 'a', 431],
  'list of headers': ['GET / HTTP/1.1\r\n', 'a: bcd\r\n', 431],
  'chunk extension': [`${get('/', 'Transfer-Encoding: chunked')}1;`, 'a', 413],
  'list of trailers': [`${get('/', 'Transfer-Encoding: chunked')}0\r\n`, 'a: bcd\r\n', 431],
};
for (const [part, [opening, filler, status]] of Object.entries(endless)) {
  test(`an endless ${part} gets ${status}`, () =>
    withServer(
      {},
      (req) => req.resume(),
      async (port) => {
        const reply = await flood(net.connect(port, '127.0.0.1'), opening, filler);
        assert.match(reply, new RegExp(`^HTTP/1.1 ${status} `));
      },
    ));
}

test('a head may have 16 KiB and 1,000 fields', () =>
  withServer({}, countFields, async (port) => {
    const fields = (count) => Array.from({ length: count - 2 }, (_, index) => `h${index}: 1`);
    assert.match(await talk(port, get('/', CLOSE, `Cookie: ${'a'.repeat(16_000)}`)), /\[3\]$/);
    assert.match(await talk(port, get('/', CLOSE, ...fields(1000))), /\[1000\]$/);
    assert.match(await talk(port, get('/', CLOSE, ...fields(1001))), /^HTTP\/1.1 431 /);
  }));

test('a client cannot pipeline without end, and gets every answer in the end', () => {
  const TOTAL = 20_000;
  let held = [];
  const answer = (_req, res) => (held ? held.push(res) : res.end());
  return withServer({}, answer, async (port) => {
    const reply = talk(port, get('/').repeat(TOTAL - 1) + get('/', CLOSE));
    await eventually(() => held.length > 1024);
    await sleep(100);
    assert.ok(held.length < 1024 + 65536 / get('/').length + 2, `${held.length} were read`);
    for (const res of held.splice(0)) res.end();
    held = undefined;
    assert.equal((await reply).match(/ 200 OK/g).length, TOTAL);
  });
});

test('a value that is too deep to clone is a RangeError', () => {
  const nested = (depth) => Array.from({ length: depth }).reduce((inner) => ({ inner }), null);
  const { port1 } = new MessageChannel();
  for (const clone of [structuredClone, v8.serialize, (value) => port1.postMessage(value)]) {
    clone(nested(500));
    assert.throws(() => clone(nested(200_000)), RangeError);
  }
  port1.close();
});

test("a task beyond a pool's queue is refused at once", async () => {
  const filename = `${scratch({ 'stuck.js': 'module.exports = () => new Promise(() => {})' })}/stuck.js`;
  const pool = new Pool({ filename, maxThreads: 1, maxQueue: 100 });
  const admitted = Promise.allSettled(Array.from({ length: 101 }, () => pool.run()));
  await assert.rejects(pool.run(), { code: 'ERR_POOL_QUEUE_FULL' });
  await pool.destroy();
  assert.ok((await admitted).every(({ reason }) => reason.code !== 'ERR_POOL_QUEUE_FULL'));
});

test('a control message over 32 KiB is refused', async () => {
  const socket = net.connect(`\0spindle/${fs.statSync('/proc/self/ns/pid').ino}/${process.pid}`);
  socket.write('a'.repeat(33_000));
  assert.match(String(await once(socket, 'data')), /longer than 32 KiB/);
  socket.destroy();
});

test('a watcher is told when the kernel has dropped its events', async () => {
  const room = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  const folder = scratch({ a: '', b: '' });
  const names = new Set();
  const watcher = fs.watch(folder, (_kind, name) => names.add(name));
  // The two take turns, since the kernel merges an event with an equal one before it.
  for (let count = 0; count <= room; count++) fs.utimesSync(`${folder}/${'ab'[count % 2]}`, 0, 0);
  await eventually(() => names.has(folder.split('/').pop()));
  watcher.close();
});

test('a glob may have 256 groups', () => {
  const nested = (depth) => `${'@('.repeat(depth)}a${')'.repeat(depth)}`;
  assert.ok(path.matchesGlob('a', nested(256)));
  for (const pattern of [nested(20_000), '{'.repeat(60_000)]) {
    assert.throws(() => path.matchesGlob('a', pattern), /more than 256 groups/);
  }
  assert.throws(() => path.matchesGlob('a'.repeat(1e6), '+(a)'), /over 4096 bytes/);
});

test('a module that is first needed on a full stack works afterwards', () => {
  const source = `
    const { inspect } = require('util');
    function descend(depth) {
      try {
        descend(depth + 1);
      } catch (error) {
        if (depth % 10 !== 0) throw error;
        inspect({});
      }
    }
    descend(0);
    console.log({ a: 1 });`;
  assert.equal(runSelf(['-e', source]).stdout, '{ a: 1 }\n');
});
