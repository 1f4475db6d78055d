'use strict';
// An order API behind the usual express middleware stack.
const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const fs = require('node:fs');
const http = require('node:http');
const os = require('node:os');
const path = require('node:path');
const zlib = require('node:zlib');
const compression = require('compression');
const cookieParser = require('cookie-parser');
const express = require('express');
const helmet = require('helmet');
const morgan = require('morgan');
const multer = require('multer');
const { listen, close, request } = require('./support/net.cjs');

const uploads = fs.mkdtempSync(path.join(os.tmpdir(), 'uploads-'));
const accessLog = [];
const catalog = Array.from({ length: 500 }, (_, id) => ({ id, name: `café item ${id}` }));

const app = express();
app.use(
  morgan(':remote-addr :method :url :status :response-time', {
    stream: { write: (line) => accessLog.push(line) },
  }),
);
app.use(helmet(), compression(), cookieParser('cookie secret'));
app.use(express.json({ limit: '10kb' }), express.urlencoded({ extended: true }));
app.use('/static', express.static(path.join(__dirname, 'fixtures/public')));
app.get('/catalog', (_req, res) => res.json(catalog));
app.post('/orders/:shop', (req, res) =>
  res.status(201).json({ shop: req.params.shop, query: req.query, order: req.body }),
);
app.post('/login', (req, res) =>
  res
    .cookie('user', req.body.user.name, { signed: true })
    .cookie('theme', 'dark')
    .redirect(303, '/me'),
);
app.get('/me', (req, res) => res.json({ user: req.signedCookies.user, theme: req.cookies.theme }));
app.post(
  '/upload',
  multer({ dest: uploads, limits: { fileSize: 400_000 } }).single('file'),
  (req, res) => res.json({ ...req.file, note: req.body.note }),
);
app.get('/broken', async () => {
  throw new Error('database is down');
});
app.use((err, _req, res, _next) =>
  res.status(err.status ?? 500).json({ error: err.type ?? err.code ?? err.message }),
);

function multipart(bytes) {
  const head =
    '--edge\r\nContent-Disposition: form-data; name="note"\r\n\r\nreçu\r\n' +
    '--edge\r\nContent-Disposition: form-data; name="file"; filename="scan.bin"\r\n\r\n';
  return {
    headers: { 'content-type': 'multipart/form-data; boundary=edge' },
    body: Buffer.concat([Buffer.from(head), bytes, Buffer.from('\r\n--edge--\r\n')]),
  };
}

async function main() {
  const server = http.createServer(app);
  const base = await listen(server);
  let sent = 0;
  const call = (route, options) => {
    sent++;
    return request(base + route, options);
  };
  const asJson = { 'content-type': 'application/json' };

  let res = await call('/orders/z%C3%BCrich?tag=a&tag=b', { json: { qty: 2 } });
  assert.equal(res.status, 201);
  assert.deepEqual(res.json(), { shop: 'zürich', query: { tag: ['a', 'b'] }, order: { qty: 2 } });
  assert.equal(res.headers['x-content-type-options'], 'nosniff');
  assert.equal(res.headers['x-powered-by'], undefined);

  res = await call('/orders/a', {
    body: zlib.gzipSync('{"qty":3}'),
    headers: { ...asJson, 'content-encoding': 'gzip' },
  });
  assert.deepEqual(res.json().order, { qty: 3 });
  assert.equal((await call('/orders/a', { body: '{"qty":', headers: asJson })).status, 400);
  assert.equal((await call('/orders/a', { json: catalog })).status, 413);
  assert.deepEqual((await call('/broken')).json(), { error: 'database is down' });
  assert.match((await call('/missing')).text, /Cannot GET \/missing/);

  // Browsers offer br, and compression prefers it to gzip.
  for (const [offer, chosen, decode] of [
    ['gzip', 'gzip', zlib.gunzipSync],
    ['gzip, deflate, br', 'br', zlib.brotliDecompressSync],
  ]) {
    res = await call('/catalog', { headers: { 'accept-encoding': offer } });
    assert.equal(res.headers['content-encoding'], chosen);
    assert.deepEqual(JSON.parse(decode(res.bytes)), catalog);
  }

  res = await call('/static/');
  assert.match(res.text, /Order desk/);
  assert.equal(
    (await call('/static/', { headers: { 'if-none-match': res.headers.etag } })).status,
    304,
  );
  res = await call('/static/site.css', { headers: { range: 'bytes=5-9' } });
  assert.deepEqual([res.status, res.text], [206, 'color']);
  res = await call('/static/site.css', { method: 'HEAD' });
  assert.deepEqual([res.headers['content-length'], res.text], ['20', '']);

  res = await call('/login', {
    body: 'user[name]=ada',
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
  });
  assert.deepEqual(
    [res.status, res.headers.location, res.headers['set-cookie'].length],
    [303, '/me', 2],
  );
  const cookie = res.headers['set-cookie'].map((line) => line.split(';')[0]).join('; ');
  assert.deepEqual((await call('/me', { headers: { cookie } })).json(), {
    user: 'ada',
    theme: 'dark',
  });

  const scan = crypto.randomBytes(300_000);
  const saved = (await call('/upload', multipart(scan))).json();
  assert.deepEqual([saved.originalname, saved.note], ['scan.bin', 'reçu']);
  assert.ok(fs.readFileSync(saved.path).equals(scan));
  assert.equal(
    (await call('/upload', multipart(Buffer.alloc(450_000)))).json().error,
    'LIMIT_FILE_SIZE',
  );

  await close(server);
  fs.rmSync(uploads, { recursive: true });
  assert.equal(accessLog.length, sent);
  assert.match(accessLog[0], /^127\.0\.0\.1 POST \/orders\/\S+ 201 \d+\.\d+\n$/);
  console.log('ok express-stack');
}
main();
