'use strict';
const assert = require('node:assert/strict');
const { Readable } = require('node:stream');
const { buffer } = require('node:stream/consumers');
const { promisify } = require('node:util');
const zlib = require('node:zlib');
const { test, seeded } = require('../../support/harness.cjs');

const below = seeded(3);
const plain = Buffer.from(Array.from({ length: 60000 }, () => `w${below(99)} `.repeat(3)).join(''));
const inPieces = (bytes, size) =>
  Readable.from(
    Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    ),
  );
const creator = (verb) => zlib[`create${verb[0].toUpperCase()}${verb.slice(1)}`];
const quick = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } };

for (const [pack, unpack, options] of [
  ['gzip', 'unzip'],
  ['deflate', 'inflate'],
  ['deflateRaw', 'inflateRaw'],
  ['brotliCompress', 'brotliDecompress', quick],
  ['zstdCompress', 'zstdDecompress'],
]) {
  test(`${pack}: each form undoes the others`, async () => {
    const streamed = await buffer(inPieces(plain, 100000).pipe(creator(pack)(options)));
    assert.ok(zlib[`${unpack}Sync`](streamed).equals(plain));
    const whole = await promisify(zlib[pack])(plain, options);
    assert.ok((await buffer(inPieces(whole, 30000).pipe(creator(unpack)()))).equals(plain));
  });

  test(`${pack}: a cut or oversized stream is an error, and damage never crashes`, async () => {
    const packed = zlib[`${pack}Sync`](plain.subarray(0, 3000), options);
    await assert.rejects(promisify(zlib[unpack])(packed.subarray(0, -5)), { code: 'Z_BUF_ERROR' });
    assert.throws(() => zlib[`${unpack}Sync`](packed, { maxOutputLength: 2999 }), {
      code: 'ERR_BUFFER_TOO_LARGE',
    });
    for (let round = 0; round < 50; round++) {
      const damaged = packed.with(below(packed.length), below(256));
      await promisify(zlib[unpack])(damaged).catch((error) =>
        assert.equal(typeof error.errno, 'number'),
      );
    }
  });
}

test('gzip members are joined, and zeros after them ignored', () => {
  assert.equal(
    `${zlib.gunzipSync(Buffer.concat([zlib.gzipSync('a'), zlib.gzipSync('b'), Buffer.alloc(9)]))}`,
    'ab',
  );
});

test('after a flush, all that was written can be read back', async () => {
  const deflate = zlib.createDeflate();
  const chunks = [];
  deflate.on('data', (chunk) => chunks.push(chunk)).write('so far');
  await new Promise((flushed) => deflate.flush(flushed));
  assert.equal(
    `${zlib.inflateSync(Buffer.concat(chunks), { finishFlush: zlib.constants.Z_SYNC_FLUSH })}`,
    'so far',
  );
});

test('crc32 continues from an earlier value', () => {
  assert.equal(zlib.crc32('56789', zlib.crc32('1234')), 0xcbf43926);
});

test('an absent input is compressed as an empty one, unless synchronously', async () => {
  assert.equal(zlib.gunzipSync(await promisify(zlib.gzip)(undefined)).length, 0);
  assert.throws(() => zlib.gzipSync(undefined), { code: 'ERR_INVALID_ARG_TYPE' });
});

test('open streams count as external memory', () => {
  const before = process.memoryUsage().external;
  const streams = Array.from({ length: 5000 }, () => zlib.createGzip());
  assert.ok(process.memoryUsage().external - before > 4096 * streams.length);
});

test('what comes before a fault in a stream is delivered', async () => {
  const head = plain.subarray(0, 40_000);
  const gunzip = zlib.createGunzip().end(Buffer.concat([zlib.gzipSync(head), Buffer.from('junk')]));
  const chunks = [];
  const error = await new Promise((resolve) =>
    gunzip.on('data', (chunk) => chunks.push(chunk)).on('error', resolve),
  );
  assert.equal(error.code, 'Z_DATA_ERROR');
  assert.deepEqual(Buffer.concat(chunks), head.subarray(0, 32_768));
});

test('a write to a Brotli stream that has been finished fails', async () => {
  const stream = zlib.createBrotliCompress().resume();
  await new Promise((resolve) => stream.flush(zlib.constants.BROTLI_OPERATION_FINISH, resolve));
  const error = await new Promise((resolve) => stream.on('error', resolve).write('late'));
  assert.equal(error.code, 'ERR_BROTLI_COMPRESSION_FAILED');
});
