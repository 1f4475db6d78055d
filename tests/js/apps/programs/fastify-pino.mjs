// Schema-checked fastify routes that log through a pino transport thread.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import Fastify from 'fastify';
import pino from 'pino';
import { request } from './support/net.cjs';

const dir = await mkdtemp(join(tmpdir(), 'logs-'));
const transport = pino.transport({
  targets: [
    { target: 'pino/file', options: { destination: join(dir, 'app.json') } },
    { target: 'pino-pretty', options: { destination: join(dir, 'app.txt'), colorize: false } },
  ],
});
await once(transport, 'ready');

const app = Fastify({ loggerInstance: pino({ redact: ['user.password'] }, transport) });
await app.register(
  async (api) => {
    api.addHook('onSend', async (req, reply) => {
      reply.header('x-request-id', req.id);
    });
    api.post(
      '/users',
      {
        schema: {
          body: {
            type: 'object',
            required: ['email', 'password'],
            properties: {
              email: { type: 'string', format: 'email' },
              password: { type: 'string' },
              age: { type: 'integer', default: 18 },
            },
          },
          response: {
            201: {
              type: 'object',
              properties: { email: { type: 'string' }, age: { type: 'integer' } },
            },
          },
        },
      },
      async (req, reply) => {
        req.log.info({ user: req.body }, 'user created');
        return reply.code(201).send(req.body);
      },
    );
    api.get('/export', (_req, reply) =>
      reply.type('text/csv').send(Readable.from(['id\n', '1\n', '2\n'])),
    );
    api.get('/broken', async () => {
      throw new Error('ledger offline');
    });
  },
  { prefix: '/v1' },
);
const base = await app.listen({ host: '127.0.0.1', port: 0 });

let res = await request(`${base}/v1/users`, {
  json: { email: 'ada@example.test', password: 'hidden' },
});
assert.equal(res.status, 201);
assert.deepEqual(res.json(), { email: 'ada@example.test', age: 18 });
assert.ok(res.headers['x-request-id']);
res = await request(`${base}/v1/users`, { json: { email: 'nope', password: 'x' } });
assert.deepEqual([res.status, res.json().code], [400, 'FST_ERR_VALIDATION']);
res = await request(`${base}/v1/export`);
assert.deepEqual([res.text, res.headers['transfer-encoding']], ['id\n1\n2\n', 'chunked']);
assert.equal((await request(`${base}/v1/broken`)).status, 500);

// inject() drives a real ServerResponse without a socket, as test suites do.
res = await app.inject({
  method: 'POST',
  url: '/v1/users',
  payload: { email: 'bo@example.test', password: 'x', age: '41' },
});
assert.deepEqual(res.json(), { email: 'bo@example.test', age: 41 });
assert.ok(res.headers['x-request-id']);

await app.close();
const closed = once(transport, 'close');
transport.ref();
transport.end();
await closed;

const records = (await readFile(join(dir, 'app.json'), 'utf8'))
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const created = records.find((record) => record.msg === 'user created');
assert.deepEqual([created.user.password, created.pid], ['[Redacted]', process.pid]);
assert.match(
  records.find((record) => record.err?.message === 'ledger offline').err.stack,
  /fastify-pino\.mjs:\d+:\d+/,
);
assert.match(await readFile(join(dir, 'app.txt'), 'utf8'), /INFO.*user created/);
await rm(dir, { recursive: true });
console.log('ok fastify-pino');
