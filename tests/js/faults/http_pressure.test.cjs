// Clients that are slow, vanish, or are too many.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const net = require('node:net');
const { Readable } = require('node:stream');
const { pipeline } = require('node:stream/promises');
const { test } = require('../../support/harness.cjs');
const { comesToRest, openFiles, startLimited } = require('../../support/process_state.cjs');
const { Line, eventually, sleep } = require('../../support/service.cjs');
const { get, withServer } = require('../http/exchanges.cjs');

const MIB = 2 ** 20;
const HOUR = 3_600_000;
const connect = (port) => net.connect(port, '127.0.0.1').on('error', () => {});

const slowRequests = {
  head: [{ headersTimeout: 100, requestTimeout: HOUR }, 'GET / HTTP/1.1\r\nHost: a\r\nX-Slow: '],
  body: [{ headersTimeout: 100, requestTimeout: 200 }, get('/', 'Content-Length: 99999999')],
};
for (const [part, [timeouts, opening]] of Object.entries(slowRequests)) {
  test(`a ${part} that trickles in gets 408, since activity does not extend the limit`, () =>
    withServer(
      { ...timeouts, connectionsCheckingInterval: 20 },
      (req) => req.resume(),
      async (port) => {
        const socket = connect(port);
        const closed = new Promise((resolve) => socket.on('close', resolve));
        socket.write(opening);
        using _trickle = setInterval(() => socket.write('a'), 10);
        assert.match(String(await once(socket, 'data')), /^HTTP\/1.1 408 /);
        await closed;
      },
    ));
}

/** A server whose every response is endless. */
function withEndlessBodies(body) {
  const counts = { produced: 0, aborted: 0 };
  function* chunks() {
    for (; ; counts.produced += 65536) yield Buffer.alloc(65536);
  }
  const respond = (_req, res) => {
    counts.response = res;
    pipeline(Readable.from(chunks(), { objectMode: false }), res).catch(() => counts.aborted++);
  };
  return withServer({}, respond, (port) => body(port, counts));
}

test('a client that resets aborts its response, and leaves no descriptor', () =>
  withEndlessBodies(async (port, counts) => {
    const before = openFiles(process.pid);
    for (let round = 0; round < 20; round++) {
      const socket = connect(port);
      socket.write(get('/'));
      await once(socket, 'data');
      socket.resetAndDestroy();
    }
    await eventually(() => counts.aborted === 20 && openFiles(process.pid) <= before);
  }));

test('a client that stops reading holds up its response, which then resumes', () =>
  withEndlessBodies(async (port, counts) => {
    const socket = connect(port);
    socket.write(get('/'));
    const stalledAt = await eventually(async () => {
      const { produced } = counts;
      await sleep(50);
      assert.ok(counts.produced < 64 * MIB, 'only what the kernel holds is produced');
      return counts.produced === produced && produced;
    });
    assert.ok(counts.response.writableLength < MIB);
    socket.resume();
    await eventually(() => socket.bytesRead > stalledAt + MIB);
    socket.destroy();
  }));

test('hundreds of idle connections stay usable', () =>
  withServer(
    { keepAliveTimeout: HOUR },
    (req, res) => res.end(req.url),
    async (port) => {
      const lines = Array.from({ length: 400 }, () => new Line(port));
      for (const round of ['first', 'second']) {
        const paths = lines.map((_, index) => `/${round}/${index}`);
        assert.deepEqual(
          await Promise.all(lines.flatMap((line, at) => line.ask(paths[at]))),
          paths,
        );
      }
    },
  ));

test('a server that runs out of descriptors rests, and then recovers', async () => {
  await using server = startLimited('-n 64', [
    '-e',
    `const server = require('http').createServer({ keepAliveTimeout: ${HOUR} }, (_, res) => res.end('up'));
     server.listen(0, '127.0.0.1', () => console.log('port %s.', String(server.address().port)));`,
  ]);
  const port = Number((await server.until(/port (\d+)\./))[1]);
  const crowd = Array.from({ length: 100 }, () => connect(port));
  await eventually(() => openFiles(server.pid) >= 63);
  await comesToRest(server.pid);
  for (const socket of crowd) socket.destroy();
  await eventually(async () => {
    using line = new Line(port);
    return (await line.ask('/')[0].catch(() => {})) === 'up';
  });
});
