// A notes API on koa, with an event stream that the client walks away from.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import http from 'node:http';
import { PassThrough } from 'node:stream';
import { bodyParser } from '@koa/bodyparser';
import Router from '@koa/router';
import Koa from 'koa';
import { listen, close, request } from './support/net.cjs';

const notes = new Map();
const feed = new PassThrough();
const errors = [];
const router = new Router()
  .post('/notes', (ctx) => {
    ctx.assert(ctx.request.body.text, 422, 'text is required');
    const note = { id: notes.size + 1, text: ctx.request.body.text };
    notes.set(note.id, note);
    ctx.cookies.set('last', String(note.id), { signed: true });
    ctx.status = 201;
    ctx.body = note;
  })
  .get('/notes/last', (ctx) => {
    ctx.body = notes.get(Number(ctx.cookies.get('last', { signed: true })));
  })
  .get('/style', (ctx) => {
    ctx.type = 'css';
    ctx.body = createReadStream(new URL('./fixtures/public/site.css', import.meta.url));
  })
  .get('/feed', (ctx) => {
    ctx.type = 'text/event-stream';
    ctx.body = feed;
    feed.write('data: hello\n\n');
  });

const app = new Koa({ keys: ['signing key'] });
app.on('error', (err) => errors.push(err.message));
app.use(async (ctx, next) => {
  await next();
  ctx.set('x-seen-status', String(ctx.status));
});
app.use(bodyParser()).use(router.routes()).use(router.allowedMethods());
const server = http.createServer(app.callback());
const base = await listen(server);

let res = await request(`${base}/notes`, { json: { text: 'buy 🍋' } });
assert.deepEqual([res.status, res.headers['x-seen-status']], [201, '201']);
const cookie = res.headers['set-cookie'].map((line) => line.split(';')[0]).join('; ');
assert.deepEqual((await request(`${base}/notes/last`, { headers: { cookie } })).json(), {
  id: 1,
  text: 'buy 🍋',
});
res = await request(`${base}/notes`, { json: {} });
assert.deepEqual([res.status, res.text, errors], [422, 'text is required', ['text is required']]);
res = await request(`${base}/notes`, { method: 'DELETE' });
assert.deepEqual([res.status, res.headers.allow], [405, 'POST']);
assert.equal((await request(`${base}/style`)).text, 'h1 { color: teal; }\n');

const [stream] = await once(http.get(`${base}/feed`), 'response');
assert.equal(String((await once(stream, 'data'))[0]), 'data: hello\n\n');
const released = new Promise((resolve) => feed.on('close', resolve));
stream.destroy();
await released;

await close(server);
console.log('ok koa');
