// axios and fetch calling an upstream service over HTTP and HTTPS.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import axios from 'axios';
import certificates from '../../../support/certificates.cjs';
import { listen, close } from './support/net.cjs';

const { key, cert, certFile } = certificates.certify('upstream', { altNames: 'IP:127.0.0.1' });

async function upstream(req, res) {
  if (req.url === '/hang') return;
  if (req.url === '/moved') return res.writeHead(302, { location: '/zipped' }).end();
  if (req.url === '/zipped')
    return res.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('unzipped'));
  if (req.url === '/busy') return res.writeHead(503).end();
  res.setHeader('content-type', 'application/json');
  res.end(
    JSON.stringify({
      body: await text(req),
      secure: Boolean(req.socket.encrypted),
      peer: req.socket.remotePort,
    }),
  );
}
const plain = http.createServer(upstream);
const secure = https.createServer({ key, cert }, upstream);
const [plainUrl, secureUrl] = [await listen(plain), await listen(secure, 'https')];

for (const baseURL of [plainUrl, secureUrl]) {
  const api = axios.create({
    baseURL,
    proxy: false,
    httpAgent: new http.Agent({ keepAlive: true }),
    httpsAgent: new https.Agent({ keepAlive: true, ca: cert }),
  });
  const first = (await api.post('/echo', { qty: 1 })).data;
  assert.deepEqual([first.body, first.secure], ['{"qty":1}', baseURL === secureUrl]);
  const second = (await api.post('/echo', Readable.from(['up', 'load']))).data;
  assert.deepEqual([second.body, second.peer], ['upload', first.peer], 'the connection is reused');
  assert.equal((await api.get('/moved')).data, 'unzipped');
  await assert.rejects(api.get('/busy'), (err) => err.response.status === 503);
  await assert.rejects(api.get('/hang', { timeout: 100 }), { code: 'ECONNABORTED' });
}
await assert.rejects(axios.get(secureUrl, { proxy: false }), {
  code: 'DEPTH_ZERO_SELF_SIGNED_CERT',
});

let res = await fetch(`${plainUrl}/moved`);
assert.deepEqual([res.redirected, await res.text()], [true, 'unzipped']);
res = await fetch(`${plainUrl}/echo`, {
  method: 'POST',
  body: ReadableStream.from([Buffer.from('up'), Buffer.from('load')]),
  duplex: 'half',
});
assert.equal((await res.json()).body, 'upload');
await assert.rejects(fetch(`${plainUrl}/hang`, { signal: AbortSignal.timeout(100) }), {
  name: 'TimeoutError',
});
await assert.rejects(fetch(secureUrl));

// fetch has no option for a private CA; deployments name it in the environment.
const child = await promisify(execFile)(
  process.execPath,
  [join(import.meta.dirname, 'support/fetch-json.mjs'), secureUrl],
  { env: { ...process.env, NODE_EXTRA_CA_CERTS: certFile } },
);
assert.equal(JSON.parse(child.stdout).secure, true);

for (const server of [plain, secure]) {
  const closed = close(server);
  server.closeAllConnections();
  await closed;
}
console.log('ok http-clients');
