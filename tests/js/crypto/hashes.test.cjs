'use strict';
const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const { Transform } = require('node:stream');
const { promisify } = require('node:util');
const { seeded, test } = require('../../support/harness.cjs');

const ABC = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';

test('a hash gives the published value in every form', async () => {
  assert.equal(crypto.hash('sha256', 'abc'), ABC);
  assert.equal(
    crypto.createHash('RSA-SHA256').update('61', 'hex').update(Buffer.from('bc')).digest('hex'),
    ABC,
  );
  const stream = crypto.createHash('sha256');
  assert.ok(stream instanceof Transform);
  assert.equal(Buffer.concat(await stream.end('abc').toArray()).toString('hex'), ABC);
  assert.equal(crypto.createHash('shake128', { outputLength: 4 }).digest('hex'), '7f9c2ba4');
});

test('hashes and HMACs that overlap do not disturb one another', () => {
  const below = seeded(7);
  const start = (keyed) => (keyed ? crypto.createHmac('sha1', 'key') : crypto.createHash('sha512'));
  const open = [];
  const finished = [];
  for (let step = 0; step < 2000; step++) {
    const at = below(open.length + 1);
    const keyed = below(2) === 0;
    if (at === open.length) open.push({ keyed, hash: start(keyed), text: '' });
    else if (below(3) > 0) {
      const piece = 'é'.repeat(below(1500));
      open[at].text += piece;
      open[at].hash.update(piece);
    } else finished.push({ ...open[at], digest: open.splice(at, 1)[0].hash.digest('hex') });
  }
  assert.ok(finished.length > 100);
  for (const { keyed, text, digest } of finished)
    assert.equal(digest, start(keyed).update(Buffer.from(text)).digest('hex'));
});

test('a copy goes its own way, and a finished hash refuses more', () => {
  const hash = crypto.createHash('sha256').update('ab');
  const copy = hash.copy();
  hash.update('x').digest();
  assert.equal(copy.update('c').digest('hex'), ABC);
  for (const use of ['update', 'digest', 'copy'])
    assert.throws(() => hash[use]('x'), { code: 'ERR_CRYPTO_HASH_FINALIZED' });
});

test('an empty HMAC key is not the previous key', () => {
  crypto.createHmac('md5', 'previous').digest();
  assert.equal(crypto.createHmac('md5', '').digest('hex'), '74e6f7298a9c2d168935f58c001bad88');
});

test('createMac agrees with createHmac', () => {
  const key = Buffer.from('key');
  assert.deepEqual(
    crypto.createMac('hmac', key, { digest: 'sha256' }).update('a').final(),
    crypto.createHmac('sha256', key).update('a').digest(),
  );
});

test('each key derivation gives the known value, on the pool too', async () => {
  const argon2 = {
    message: Buffer.alloc(32, 1),
    nonce: Buffer.alloc(16, 2),
    secret: Buffer.alloc(8, 3),
    associatedData: Buffer.alloc(12, 4),
    parallelism: 4,
    tagLength: 32,
    memory: 32,
    passes: 3,
  };
  for (const [name, args, start] of [
    ['pbkdf2', ['password', 'salt', 2, 20, 'sha1'], 'ea6c014dc72d6f8c'],
    ['scrypt', ['', '', 64, { N: 16, r: 1, p: 1 }], '77d6576238657b20'],
    ['hkdf', ['sha256', Buffer.alloc(22, 0x0b), '', '', 42], '8da4e775a563c18f'],
    ['argon2', ['argon2id', argon2], '0d640df58d78766c'],
  ]) {
    for (const key of [crypto[`${name}Sync`](...args), await promisify(crypto[name])(...args)])
      assert.equal(Buffer.from(key).toString('hex', 0, 8), start);
  }
  assert.equal(crypto.hkdfSync('sha256', '', '', '', 8).byteLength, 8);
});

test('random values stay in their range and never repeat', async () => {
  const ids = new Set(Array.from({ length: 2000 }, () => crypto.randomUUID()));
  assert.equal(ids.size, 2000);
  for (const id of ids)
    assert.match(id, /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  assert.deepEqual(
    new Set(Array.from({ length: 500 }, () => crypto.randomInt(-1, 2))),
    new Set([-1, 0, 1]),
  );
  const words = await promisify(crypto.randomFill)(new BigUint64Array(3), 1, 1);
  assert.deepEqual([...words].map(Boolean), [false, true, false]);
  const prime = crypto.generatePrimeSync(64, { bigint: true, add: 12n, rem: 11n });
  assert.deepEqual(
    [prime % 12n, crypto.checkPrimeSync(prime), crypto.checkPrimeSync(prime * 3n)],
    [11n, true, false],
  );
});

test('a write after the digest is an error of the stream', async () => {
  const hash = crypto.createHash('md5');
  hash.digest();
  const error = await new Promise((resolve) => hash.on('error', resolve).write('late'));
  assert.equal(error.code, 'ERR_CRYPTO_HASH_UPDATE_FAILED');
});
