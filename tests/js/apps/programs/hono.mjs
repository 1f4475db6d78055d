// hono's Request and Response handlers, bridged onto node:http.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { serve } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { compress } from 'hono/compress';
import { cors } from 'hono/cors';
import { etag } from 'hono/etag';
import { jwt, sign } from 'hono/jwt';
import { streamSSE } from 'hono/streaming';
import { close } from './support/net.cjs';

const app = new Hono();
app.use(cors());
app.use('/public/*', serveStatic({ root: join(import.meta.dirname, 'fixtures') }));
app.get('/items/:id', etag(), (c) => c.json({ id: c.req.param('id'), view: c.req.query('view') }));
app.post('/items', async (c) => c.json(await c.req.json(), 201));
app.post('/avatar', async (c) => {
  const { file } = await c.req.parseBody();
  return c.json({ name: file.name, text: await file.text() });
});
app.get('/terms', compress(), (c) => c.text('clause '.repeat(1000)));
app.get('/me', jwt({ secret: 'token secret', alg: 'HS256' }), (c) => c.json(c.get('jwtPayload')));
app.get('/progress', (c) =>
  streamSSE(c, async (stream) => {
    for (const data of ['50', '100']) {
      await stream.writeSSE({ data });
      await stream.sleep(5);
    }
  }),
);

const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 });
await once(server, 'listening');
const call = (route, init) => fetch(`http://127.0.0.1:${server.address().port}${route}`, init);

let res = await call('/items/7?view=full');
assert.deepEqual(await res.json(), { id: '7', view: 'full' });
assert.equal(res.headers.get('access-control-allow-origin'), '*');
assert.equal(
  (await call('/items/7?view=full', { headers: { 'if-none-match': res.headers.get('etag') } }))
    .status,
  304,
);
res = await call('/items', {
  method: 'POST',
  body: '{"name":"lamp"}',
  headers: { 'content-type': 'application/json' },
});
assert.deepEqual([res.status, await res.json()], [201, { name: 'lamp' }]);

const form = new FormData();
form.set('file', new File(['pixels'], 'me.png'));
assert.deepEqual(await (await call('/avatar', { method: 'POST', body: form })).json(), {
  name: 'me.png',
  text: 'pixels',
});
res = await call('/terms', { headers: { 'accept-encoding': 'gzip' } });
assert.equal(await res.text(), 'clause '.repeat(1000));
assert.match(await (await call('/public/index.html')).text(), /Order desk/);

res = await call('/me');
assert.deepEqual([res.status, await res.text()], [401, 'Unauthorized']);
res = await call('/me', {
  headers: { authorization: `Bearer ${await sign({ sub: 'ada' }, 'token secret', 'HS256')}` },
});
assert.deepEqual(await res.json(), { sub: 'ada' });
assert.equal(await (await call('/progress')).text(), 'data: 50\n\ndata: 100\n\n');

await close(server);
console.log('ok hono');
