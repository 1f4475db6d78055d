// Other people's clients and frameworks. It needs curl and h2load.
'use strict';
const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const { once } = require('node:events');
const http2 = require('node:http2');
const { promisify } = require('node:util');
const grpc = require('@grpc/grpc-js');
const fastify = require('fastify');
const { authority, localhost } = require('../../support/certificates.cjs');
const { scratch, test } = require('../../support/harness.cjs');
const { ask, pair } = require('./support.cjs');

const run = promisify(require('node:child_process').execFile);

test('Fastify serves HTTP/2 and HTTP/1.1 on one port, to curl and to our client', async () => {
  const app = fastify({ http2: true, https: { ...localhost, allowHTTP1: true } });
  app.post('/sum', async ({ body, raw }) => ({ sum: body.a + body.b, version: raw.httpVersion }));
  const url = await app.listen({ port: 0, host: '127.0.0.1' });
  const curl = async (flag) =>
    (
      await run('curl', [
        '-sS',
        '--noproxy',
        '*',
        flag,
        '--cacert',
        authority.certFile,
        '-H',
        'content-type: application/json',
        '-d',
        '{"a":1,"b":2}',
        `${url}/sum`,
      ])
    ).stdout;
  assert.equal(await curl('--http2'), '{"sum":3,"version":"2.0"}');
  assert.equal(await curl('--http1.1'), '{"sum":3,"version":"1.1"}');
  const client = http2.connect(url, { ca: authority.cert });
  assert.equal((await ask(client, { ':path': '/missing' })).headers[':status'], 404);
  await Promise.all([app.close(), once(client, 'close')]);
});

test('h2load gets every answer whole', async () => {
  const folder = scratch({ body: randomBytes(100_000) });
  await using both = await pair((request, response) => request.pipe(response), {
    event: 'request',
  });
  const { stdout } = await run('h2load', [
    '-n200',
    '-c4',
    '-m10',
    '-d',
    `${folder}/body`,
    `http://127.0.0.1:${both.port}/`,
  ]);
  assert.match(stdout, /200 succeeded, 0 failed/);
  assert.match(stdout, /\(20000000\) data/);
});

const encode = (value) => Buffer.from(JSON.stringify(value));
const method = (name, requestStream, responseStream) => ({
  path: `/test/${name}`,
  requestStream,
  responseStream,
  requestSerialize: encode,
  responseSerialize: encode,
  requestDeserialize: JSON.parse,
  responseDeserialize: JSON.parse,
});
const SERVICE = {
  double: method('double', false, false),
  count: method('count', false, true),
  sum: method('sum', true, false),
  echo: method('echo', true, true),
};

for (const isSecure of [false, true]) {
  test(`gRPC makes calls of all four kinds${isSecure ? ' over TLS' : ''}`, async () => {
    const cancelled = Promise.withResolvers();
    const server = new grpc.Server();
    server.addService(SERVICE, {
      double: ({ request: { n } }, done) =>
        done(n < 0 ? { code: grpc.status.OUT_OF_RANGE } : null, { n: 2 * n }),
      count(call) {
        for (let n = 0; n < call.request.n; n++) call.write({ n, padding: 'x'.repeat(5000) });
        call.end();
      },
      async sum(call, done) {
        let total = 0;
        call.on('data', ({ n }) => (total += n)).on('end', () => done(null, { n: total }));
      },
      echo: (call) =>
        call.on('data', (message) => call.write(message)).on('cancelled', cancelled.resolve),
    });
    const identity = [{ private_key: localhost.key, cert_chain: localhost.cert }];
    const credentials = isSecure
      ? grpc.ServerCredentials.createSsl(null, identity)
      : grpc.ServerCredentials.createInsecure();
    const port = await promisify(server.bindAsync).call(server, '127.0.0.1:0', credentials);
    const trust = isSecure
      ? grpc.credentials.createSsl(authority.cert)
      : grpc.credentials.createInsecure();
    const options = { 'grpc.enable_http_proxy': 0, 'grpc.ssl_target_name_override': 'localhost' };
    const client = new (grpc.makeGenericClientConstructor(SERVICE))(
      `ipv4:127.0.0.1:${port}`,
      trust,
      options,
    );

    const double = promisify(client.double).bind(client);
    assert.deepEqual(await double({ n: 21 }), { n: 42 });
    await assert.rejects(double({ n: -1 }), { code: grpc.status.OUT_OF_RANGE });
    assert.deepEqual(
      await client
        .count({ n: 200 })
        .map(({ n }) => n)
        .toArray(),
      [...Array(200).keys()],
    );
    const total = await new Promise((resolve) => {
      const call = client.sum((error, answer) => resolve(error ?? answer));
      for (let n = 1; n <= 100; n++) call.write({ n });
      call.end();
    });
    assert.deepEqual(total, { n: 5050 });
    const call = client.echo();
    for (const n of [1, 2]) {
      call.write({ n });
      assert.deepEqual(await once(call, 'data'), [{ n }]);
    }
    call.cancel();
    assert.equal((await once(call, 'error'))[0].code, grpc.status.CANCELLED);
    await cancelled.promise;
    client.close();
    await promisify(server.tryShutdown).call(server);
  });
}
