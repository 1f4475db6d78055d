'use strict';
const assert = require('node:assert/strict');
const nodeCrypto = require('node:crypto');
const { test } = require('../../support/harness.cjs');

const { subtle } = crypto;
const data = Buffer.from('a message that is longer than one block');
const RSA = { modulusLength: 1024, publicExponent: Uint8Array.of(1, 0, 1), hash: 'SHA-256' };

/** The same key, by way of an export. */
async function reimport(key, format) {
  return subtle.importKey(
    format,
    await subtle.exportKey(format, key),
    key.algorithm,
    true,
    key.usages,
  );
}

test('digests, HMAC and derivations agree with node:crypto', async () => {
  assert.deepEqual(
    Buffer.from(await subtle.digest('sha-384', data)),
    nodeCrypto.hash('sha384', data, 'buffer'),
  );
  const key = await subtle.importKey('raw', data, { name: 'HMAC', hash: 'SHA-1' }, false, ['sign']);
  assert.deepEqual(key.algorithm, {
    name: 'HMAC',
    hash: { name: 'SHA-1' },
    length: data.length * 8,
  });
  assert.deepEqual(
    Buffer.from(await subtle.sign('HMAC', key, data)),
    nodeCrypto.createHmac('sha1', data).update(data).digest(),
  );
  const password = await subtle.importKey('raw', data, 'PBKDF2', false, ['deriveKey']);
  const derived = await subtle.deriveKey(
    { name: 'PBKDF2', hash: 'SHA-256', salt: data, iterations: 3 },
    password,
    { name: 'AES-GCM', length: 128 },
    true,
    ['encrypt'],
  );
  assert.deepEqual(
    nodeCrypto.KeyObject.from(derived).export(),
    nodeCrypto.pbkdf2Sync(data, data, 3, 16, 'sha256'),
  );
});

test('each signature algorithm verifies with a key that was exported', async () => {
  for (const algorithm of [
    { name: 'RSASSA-PKCS1-v1_5', ...RSA },
    { name: 'RSA-PSS', saltLength: 8, ...RSA },
    { name: 'ECDSA', namedCurve: 'P-384', hash: 'SHA-256' },
    { name: 'Ed25519' },
  ]) {
    const pair = await subtle.generateKey(algorithm, true, ['sign', 'verify']);
    const signature = await subtle.sign(
      algorithm,
      await reimport(await reimport(pair.privateKey, 'pkcs8'), 'jwk'),
      data,
    );
    const key = await reimport(await reimport(pair.publicKey, 'spki'), 'jwk');
    assert.deepEqual(
      [
        await subtle.verify(algorithm, key, signature, data),
        await subtle.verify(algorithm, key, signature, data.subarray(1)),
      ],
      [true, false],
    );
  }
});

test('each cipher undoes itself', async () => {
  for (const algorithm of [
    { name: 'AES-GCM', iv: data, additionalData: data, tagLength: 96 },
    { name: 'AES-CBC', iv: data.subarray(0, 16) },
    { name: 'RSA-OAEP', label: data, ...RSA },
  ]) {
    const key = await subtle.generateKey({ length: 192, ...algorithm }, false, [
      'encrypt',
      'decrypt',
    ]);
    const sealed = await subtle.encrypt(algorithm, key.publicKey ?? key, data);
    assert.deepEqual(
      Buffer.from(await subtle.decrypt(algorithm, key.privateKey ?? key, sealed)),
      data,
    );
    await assert.rejects(subtle.decrypt(algorithm, key.privateKey ?? key, sealed.slice(1)), {
      name: 'OperationError',
    });
  }
});

test("AES-CTR's counter wraps within its own bits", async () => {
  const key = await subtle.generateKey({ name: 'AES-CTR', length: 128 }, false, ['encrypt']);
  const stream = (last, size) =>
    subtle.encrypt(
      { name: 'AES-CTR', counter: Buffer.alloc(16, 7).fill(last, 15), length: 8 },
      key,
      Buffer.alloc(size),
    );
  assert.deepEqual((await stream(255, 32)).slice(16), await stream(0, 16));
  await assert.rejects(stream(0, 257 * 16), { name: 'OperationError' });
});

test('keys are wrapped and agreed', async () => {
  const algorithm = { name: 'ECDH', namedCurve: 'P-256' };
  const [a, b] = await Promise.all(
    [1, 2].map(() => subtle.generateKey(algorithm, false, ['deriveKey'])),
  );
  const agree = (own, peer) =>
    subtle.deriveKey(
      { ...algorithm, public: peer.publicKey },
      own.privateKey,
      { name: 'AES-KW', length: 256 },
      false,
      ['wrapKey', 'unwrapKey'],
    );
  const key = await subtle.generateKey({ name: 'HMAC', hash: 'SHA-256' }, true, ['sign']);
  const wrapped = await subtle.wrapKey('jwk', key, await agree(a, b), 'AES-KW');
  assert.deepEqual(
    await subtle.unwrapKey('jwk', wrapped, await agree(b, a), 'AES-KW', key.algorithm, true, [
      'sign',
    ]),
    key,
  );
});

test('a key serves only as it was declared', async () => {
  const key = await subtle.generateKey({ name: 'HMAC', hash: 'SHA-256' }, false, ['verify']);
  key.usages.push('sign');
  await assert.rejects(subtle.sign('HMAC', key, data), { name: 'InvalidAccessError' });
  await assert.rejects(subtle.exportKey('raw', key), { message: 'key is not extractable' });
  await assert.rejects(subtle.digest('MD5', data), { name: 'NotSupportedError' });
  await assert.rejects(subtle.importKey('spki', data, 'Ed25519', true, []), { name: 'DataError' });
});

test('an HMAC key need not be whole bytes', async () => {
  const algorithm = { name: 'HMAC', hash: 'SHA-256', length: 9 };
  const key = await subtle.importKey('raw', Uint8Array.of(255, 255), algorithm, true, ['sign']);
  assert.equal(key.algorithm.length, 9);
  assert.deepEqual(new Uint8Array(await subtle.exportKey('raw', key)), Uint8Array.of(255, 128));
  assert.equal((await subtle.generateKey(algorithm, true, ['sign'])).algorithm.length, 9);
});

test("a key's usages are judged before its data", () =>
  assert.rejects(subtle.importKey('spki', Uint8Array.of(1), 'Ed25519', true, ['sign']), {
    name: 'SyntaxError',
  }));

test('an Ed25519 key of small order verifies nothing', () => {
  const { createPublicKey, verify } = require('node:crypto');
  const point = (hex) => Buffer.from(hex.padEnd(64, '0'), 'hex');
  const neutral = point('01');
  const ofOrder8 = point('26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05');
  // With such a key, this fits one message in eight, or all of them.
  const signature = Buffer.concat([neutral, Buffer.alloc(32)]);
  for (const bytes of [neutral, point(''), ofOrder8]) {
    const jwk = { kty: 'OKP', crv: 'Ed25519', x: bytes.toString('base64url') };
    const key = createPublicKey({ format: 'jwk', key: jwk });
    for (let message = 0; message < 64; message++)
      assert.equal(verify(null, Buffer.of(message), key, signature), false);
  }
});

test('a compressed point is exported whole', async () => {
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256' };
  const { publicKey } = await subtle.generateKey(algorithm, true, ['sign']);
  const whole = Buffer.from(await subtle.exportKey('spki', publicKey));
  const compressed = Buffer.concat([
    Buffer.from('3039301306072a8648ce3d020106082a8648ce3d030107032200', 'hex'),
    Buffer.of(2 + (whole.at(-1) & 1)),
    whole.subarray(-64, -32),
  ]);
  const key = await subtle.importKey('spki', compressed, algorithm, true, []);
  assert.deepEqual(Buffer.from(await subtle.exportKey('spki', key)), whole);
});

test('a bad key length is reported before missing usages', async () => {
  const generate = (length) => subtle.generateKey({ name: 'AES-GCM', length }, true, []);
  await assert.rejects(generate(64), { name: 'OperationError' });
  await assert.rejects(generate(128), { name: 'SyntaxError' });
});
