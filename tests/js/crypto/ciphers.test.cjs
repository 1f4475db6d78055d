'use strict';
const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const { runSelf, test } = require('../../support/harness.cjs');

const run = (cipher, input) => Buffer.concat([cipher.update(input), cipher.final()]);

test('AES gives the published value', () => {
  const cipher = crypto
    .createCipheriv('aes-128-ecb', Buffer.from('000102030405060708090a0b0c0d0e0f', 'hex'), null)
    .setAutoPadding(false);
  assert.equal(
    cipher.update('00112233445566778899aabbccddeeff', 'hex', 'hex') + cipher.final('hex'),
    '69c4e0d86a7b0430d8cdb78070b4c55a',
  );
});

test('every cipher that is listed undoes itself', () => {
  const message = crypto.randomBytes(48);
  for (const name of crypto.getCiphers()) {
    const { keyLength, ivLength = 0, mode } = crypto.getCipherInfo(name);
    const hasTag = /gcm|ccm|ocb|siv/.test(mode) || name.includes('poly');
    const args = [
      name,
      crypto.randomBytes(keyLength),
      crypto.randomBytes(ivLength),
      hasTag ? { authTagLength: 16 } : {},
    ];
    const cipher = crypto.createCipheriv(...args);
    const sealed = run(cipher, message);
    const decipher = crypto.createDecipheriv(...args);
    if (hasTag) decipher.setAuthTag(cipher.getAuthTag());
    assert.deepEqual(run(decipher, sealed), message, name);
  }
});

test('a changed message, changed associated data or a missing tag is refused', () => {
  for (const name of ['aes-256-gcm', 'aes-256-ccm', 'aes-256-ocb', 'chacha20-poly1305']) {
    const args = [name, Buffer.alloc(32, 1), Buffer.alloc(12, 2), { authTagLength: 16 }];
    const cipher = crypto.createCipheriv(...args).setAAD('header', { plaintextLength: 5 });
    const sealed = run(cipher, 'hello');
    const open = (header, body, tag = cipher.getAuthTag()) => {
      const decipher = crypto.createDecipheriv(...args);
      if (tag) decipher.setAuthTag(tag);
      return run(decipher.setAAD(header, { plaintextLength: 5 }), body).toString();
    };
    assert.equal(open('header', sealed), 'hello');
    assert.throws(() => open('headex', sealed), /unable to authenticate/);
    assert.throws(() => open('header', Buffer.alloc(5)), /unable to authenticate/);
    assert.throws(() => open('header', sealed, null), /unable to authenticate|unsupported state/i);
    assert.throws(() => open('header', sealed, cipher.getAuthTag().subarray(0, 4)), {
      code: 'ERR_CRYPTO_INVALID_AUTH_TAG',
    });
  }
});

test('a character may straddle two pieces of output', () => {
  const args = ['aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)];
  const sealed = run(crypto.createCipheriv(...args), '€');
  const decipher = crypto.createDecipheriv(...args);
  assert.deepEqual(
    [
      decipher.update(sealed.subarray(0, 1), null, 'utf8'),
      decipher.update(sealed.subarray(1), null, 'utf8'),
    ],
    ['', '€'],
  );
});

test("errors carry OpenSSL's code, library and reason", () => {
  const decipher = crypto.createDecipheriv('aes-128-cbc', Buffer.alloc(16), Buffer.alloc(16));
  assert.throws(() => run(decipher, Buffer.alloc(16)), {
    code: 'ERR_OSSL_BAD_DECRYPT',
    library: 'Provider routines',
    reason: 'bad decrypt',
  });
  assert.throws(() => crypto.createCipheriv('aes-128-cbc', 'short', Buffer.alloc(16)), {
    name: 'RangeError',
    code: 'ERR_CRYPTO_INVALID_KEYLEN',
  });
  assert.throws(() => crypto.createCipheriv('aes-128-cbc', Buffer.alloc(16), 'short'), {
    code: 'ERR_CRYPTO_INVALID_IV',
  });
});

test('a mode that takes its message whole refuses a second piece', () => {
  const key = Buffer.from('0123456789abcdefghijklmnopqrstuv');
  for (const [name, ivLength] of Object.entries({
    'aes-128-xts': 16,
    'aes256-wrap': 8,
    'aes-256-ccm': 12,
  })) {
    const cipher = crypto.createCipheriv(name, key, Buffer.alloc(ivLength), { authTagLength: 16 });
    cipher.update(key);
    assert.throws(() => cipher.update(key), /unsupported state/);
  }
});

test('--openssl-legacy-provider adds the retired algorithms to the usual ones', () => {
  const script = "crypto.hash('md4', '') + crypto.hash('md5', '')";
  const { stdout } = runSelf(['--openssl-legacy-provider', '-p', script]);
  assert.equal(stdout, '31d6cfe0d16ae931b73c59d7e0c089c0d41d8cd98f00b204e9800998ecf8427e\n');
});
