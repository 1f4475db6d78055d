// spindle-only: the supervisor and the monitor are spindle's own.
// alone
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const http2 = require('node:http2');
const { scratch, test } = require('../../support/harness.cjs');
const { eventually, freePort, get, startSelf } = require('../../support/service.cjs');
const { serve } = require('../supervisor/support.cjs');
const { ask, closing, frame, rawClient } = require('./support.cjs');

const SERVER = `const server = require('node:http2').createServer((request, response) => {
  if (request.url === '/held') response.flushHeaders();
  request.resume().on('end', () => {
    if (request.url.startsWith('/block')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
    if (request.url === '/sync') try { require('node:fs').statSync('.'); } catch (error) { return response.end(error.code); }
    response.end(String(process.pid));
  });
}).listen(process.env.PORT, '127.0.0.1', () => setImmediate(() => console.log('ready')));`;

test('a reload sends GOAWAY, and lets an open stream finish in the old instance', async () => {
  await using service = await serve({ files: { 'app.cjs': SERVER } });
  const url = `http://127.0.0.1:${service.port}`;
  const client = http2.connect(url);
  const oldPid = (await ask(client)).text;
  const held = client.request({ ':method': 'POST', ':path': '/held' }).setEncoding('utf8');
  await once(held, 'response');
  const reloaded = service.order('reload');
  assert.equal((await once(client, 'goaway'))[0], 0);
  const closed = once(client, 'close');
  assert.deepEqual(await once(held.end(), 'data'), [oldPid]);
  await closed;
  assert.equal((await reloaded).status, 0);
  const next = http2.connect(url);
  assert.notEqual((await ask(next)).text, oldPid);
  next.close();
});

test('a request that crosses the first GOAWAY of a reload is still answered', async () => {
  await using service = await serve({ files: { 'app.cjs': SERVER } });
  const socket = rawClient(service.port).setEncoding('latin1');
  let received = '';
  socket.on('data', (text) => (received += text));
  const hears = (bytes) => eventually(() => received.includes(bytes.toString('latin1')));
  await hears(frame(4, 1, 0));
  const reloaded = service.order('reload');
  await hears(frame(7, 0, 0, [0x7f, 0xff, 0xff, 0xff, 0, 0, 0, 0]));
  socket.write(frame(1, 5, 1, [0x82, 0x86, 0x84, 0x01, 0x01, 0x61]));
  await hears(Buffer.of(1, 4, 0, 0, 0, 1, 0x88));
  await Promise.all([closing(socket.end()), reloaded]);
});

test('the stall log, --sync-in-request and the metrics know HTTP/2 requests', async () => {
  const [port, admin] = [await freePort(), await freePort()];
  const script = `${scratch({ 'server.cjs': SERVER })}/server.cjs`;
  await using server = startSelf([`--admin=${admin}`, '--sync-in-request=throw', script], {
    env: { PORT: port },
  });
  await server.until(/ready/);
  const client = http2.connect(`http://127.0.0.1:${port}`);
  let answered = 0;
  await eventually(async () => {
    await ask(client, { ':path': '/block?secret' }, 'body');
    answered++;
    return server.output.includes('request: POST /block\n');
  });
  assert.match((await ask(client, { ':path': '/sync' })).text, /^ERR_/);
  assert.match((await get(admin, '/metrics')).body, new RegExp(`"2xx".* ${answered + 1}\n`));
  client.close();
});
