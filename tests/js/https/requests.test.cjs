'use strict';
const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { once } = require('node:events');
const https = require('node:https');
const { promisify } = require('node:util');
const { authority, localhost } = require('../../support/certificates.cjs');
const { scratch, test } = require('../../support/harness.cjs');

async function serving(use) {
  const server = https.createServer(localhost, (request, response) => request.pipe(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    await use(`https://127.0.0.1:${server.address().port}/`);
  } finally {
    server.close().closeAllConnections();
  }
}

async function post(url, options, body = 'a') {
  const request = https.request(url, { method: 'POST', ca: authority.cert, ...options }).end(body);
  const [response] = await once(request, 'response');
  const isResumed = response.socket.isSessionReused();
  return {
    isResumed,
    isReused: request.reusedSocket,
    body: String(Buffer.concat(await response.toArray())),
  };
}

test('an agent reuses its connection, or else its session', () =>
  serving(async (url) => {
    const body = 'x'.repeat(3 << 20);
    for (const keepAlive of [true, false]) {
      const agent = new https.Agent({ keepAlive });
      await post(url, { agent });
      assert.deepEqual(await post(url, { agent }, body), {
        isResumed: !keepAlive,
        isReused: keepAlive,
        body,
      });
    }
  }));

test('a connection that was not verified is not reused for a request that asks for that', () =>
  serving(async (url) => {
    await post(url, { ca: undefined, rejectUnauthorized: false });
    await assert.rejects(post(url, { ca: undefined }), { code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE' });
  }));

test('the environment names more authorities, in a file as editors save it', () =>
  serving(async (url) => {
    const file = `${scratch({ 'ca.pem': `\ufeff${String(authority.cert).replaceAll('\n', '\r\n')}` })}/ca.pem`;
    const script = `https.get('${url}', { agent: false }, (r) => console.log(r.resume().statusCode)).on('error', (e) => console.log(e.code))`;
    const outcome = async (env) =>
      (
        await promisify(execFile)(process.execPath, ['--use-openssl-ca', '-e', script], { env })
      ).stdout.trim();
    assert.deepEqual(
      await Promise.all([{}, { NODE_EXTRA_CA_CERTS: file }, { SSL_CERT_FILE: file }].map(outcome)),
      ['UNABLE_TO_VERIFY_LEAF_SIGNATURE', '200', '200'],
    );
  }));
