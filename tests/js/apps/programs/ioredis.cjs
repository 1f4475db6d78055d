'use strict';
// Cache, rate limit, queue and pub/sub on Redis, then a dropped connection.
const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const { once } = require('node:events');
const Redis = require('ioredis');

async function main() {
  assert.ok(process.env.REDIS_PORT, 'REDIS_PORT must name a test server');
  const redis = new Redis({
    host: '127.0.0.1',
    port: Number(process.env.REDIS_PORT),
    keyPrefix: `shop${process.pid}:`,
    retryStrategy: () => 20,
  });

  await redis.set('greeting', 'grüß dich', 'EX', 60);
  assert.equal(await redis.get('greeting'), 'grüß dich');
  await assert.rejects(redis.lpush('greeting', 'x'), /WRONGTYPE/);
  const image = randomBytes(500_000);
  await redis.set('image', image);
  assert.ok((await redis.getBuffer('image')).equals(image));

  const batch = redis.pipeline();
  for (let i = 0; i < 1000; i++) batch.incr('visits');
  assert.deepEqual((await batch.exec()).at(-1), [null, 1000]);
  assert.deepEqual(await redis.multi().hset('user', 'name', 'ada').hget('user', 'name').exec(), [
    [null, 1],
    [null, 'ada'],
  ]);

  redis.defineCommand('admit', {
    numberOfKeys: 1,
    lua: "return redis.call('incr', KEYS[1]) <= tonumber(ARGV[1]) and 1 or 0",
  });
  assert.deepEqual(await Promise.all([1, 2, 3].map(() => redis.admit('quota', 2))), [1, 1, 0]);

  const consumer = redis.duplicate();
  const job = consumer.blpop('jobs', 5);
  await redis.rpush('jobs', 'resize');
  assert.equal((await job)[1], 'resize');
  await consumer.subscribe('prices');
  const heard = once(consumer, 'message');
  await redis.publish('prices', '9.99');
  assert.deepEqual(await heard, ['prices', '9.99']);
  await consumer.quit();

  const admin = redis.duplicate();
  const id = await redis.client('ID');
  const back = once(redis, 'ready');
  await admin.client('KILL', 'ID', id);
  await back;
  assert.notEqual(await redis.client('ID'), id);
  assert.equal(await redis.get('visits'), '1000');

  await Promise.all([redis.quit(), admin.quit()]);
  console.log('ok ioredis');
}
main();
