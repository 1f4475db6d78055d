'use strict';
const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const { pathToFileURL } = require('node:url');
const { promisify } = require('node:util');
const { authority, certify, localhost, openssl } = require('../../support/certificates.cjs');
const { seeded, test } = require('../../support/harness.cjs');

const OPTIONS = { rsa: { modulusLength: 1024 }, ec: { namedCurve: 'P-521' } };
const pairOf = (type) => crypto.generateKeyPairSync(type, OPTIONS[type]);

test('a key survives each way of writing it down', () => {
  for (const type of [
    'rsa',
    'ec',
    'ed25519',
    'x448',
    'ml-dsa-44',
    'ml-kem-768',
    'slh-dsa-sha2-128f',
  ]) {
    const { publicKey, privateKey } = pairOf(type);
    const raw = (format) =>
      type === 'rsa' ? [] : [{ format, asymmetricKeyType: type, ...OPTIONS[type] }];
    const own =
      { rsa: [{ format: 'der', type: 'pkcs1' }], ec: [{ format: 'pem', type: 'sec1' }] }[type] ??
      [];
    const locked = { format: 'der', type: 'pkcs8', cipher: 'aes-128-cbc', passphrase: 'secret' };
    for (const how of [
      { format: 'jwk' },
      { format: 'pem', type: 'pkcs8' },
      locked,
      ...own,
      ...raw(type.startsWith('ml-') ? 'raw-seed' : 'raw-private'),
    ]) {
      assert.ok(
        crypto.createPrivateKey({ ...how, key: privateKey.export(how) }).equals(privateKey),
        `${type} ${how.format}`,
      );
    }
    for (const how of [{ format: 'jwk' }, { format: 'der', type: 'spki' }, ...raw('raw-public')]) {
      assert.ok(
        crypto.createPublicKey({ ...how, key: publicKey.export(how) }).equals(publicKey),
        `${type} ${how.format}`,
      );
    }
    assert.ok(structuredClone(privateKey).equals(privateKey));
    assert.deepEqual(
      crypto.createPublicKey(privateKey).export({ format: 'jwk' }),
      publicKey.export({ format: 'jwk' }),
    );
  }
  assert.ok(
    crypto
      .createPrivateKey(pathToFileURL(localhost.keyFile))
      .equals(crypto.createPrivateKey(localhost.key)),
  );
});

test('a signature holds for its own message alone', async () => {
  for (const [type, digest, options] of [
    ['rsa', 'sha256', {}],
    ['rsa', 'sha256', { padding: crypto.constants.RSA_PKCS1_PSS_PADDING }],
    ['ec', 'sha512', { dsaEncoding: 'ieee-p1363' }],
    ['ed448', null, { context: Buffer.from('use') }],
    ['ml-dsa-65', null, {}],
  ]) {
    const { publicKey, privateKey } = pairOf(type);
    const signature = await promisify(crypto.sign)(digest, Buffer.from('a'), {
      key: privateKey,
      ...options,
    });
    const key = { key: publicKey, ...options };
    assert.deepEqual(
      ['a', 'b'].map((text) => crypto.verify(digest, Buffer.from(text), key, signature)),
      [true, false],
    );
    if (digest) assert.ok(crypto.createVerify(digest).update('a').verify(key, signature));
  }
});

test('both sides arrive at one secret', () => {
  for (const make of [
    () => crypto.createECDH('secp256k1'),
    () => crypto.getDiffieHellman('modp14'),
  ]) {
    const [a, b] = [make(), make()];
    const [forB, forA] = [a.generateKeys(), b.generateKeys()];
    assert.deepEqual(a.computeSecret(forA), b.computeSecret(forB));
  }
  const [a, b, kem, rsa] = ['x25519', 'x25519', 'ml-kem-512', 'rsa'].map(pairOf);
  assert.deepEqual(
    crypto.diffieHellman({ ...a, publicKey: b.publicKey }),
    crypto.diffieHellman({ ...b, publicKey: a.publicKey }),
  );
  const { sharedKey, ciphertext } = crypto.encapsulate(kem.publicKey);
  assert.deepEqual(crypto.decapsulate(kem.privateKey, ciphertext), sharedKey);
  assert.deepEqual(
    crypto.privateDecrypt(rsa.privateKey, crypto.publicEncrypt(rsa.publicKey, sharedKey)),
    sharedKey,
  );
});

test('a certificate tells its names and its issuer', () => {
  const made = certify('shop', {
    issuer: authority,
    altNames: 'DNS:*.shop.test,IP:::1,email:a@shop.test',
  });
  const [certificate, issuer] = [made, authority].map(
    ({ cert }) => new crypto.X509Certificate(cert),
  );
  assert.equal(
    certificate.subjectAltName,
    'DNS:*.shop.test, IP Address:0:0:0:0:0:0:0:1, email:a@shop.test',
  );
  assert.deepEqual(
    [certificate.checkHost('a.shop.test'), certificate.checkHost('a.b.shop.test')],
    ['*.shop.test', undefined],
  );
  assert.deepEqual(
    [
      certificate.verify(issuer.publicKey),
      issuer.verify(certificate.publicKey),
      issuer.ca,
      certificate.ca,
    ],
    [true, false, true, false],
  );
  const bundle = openssl(
    'pkcs12',
    '-export',
    '-in',
    made.certFile,
    '-inkey',
    made.keyFile,
    '-passout',
    'pass:x',
  );
  assert.ok(
    certificate.checkPrivateKey(crypto.parsePKCS12(bundle, { passphrase: 'x' }).privateKey),
  );
});

test('a damaged key or certificate is an error or another key, never a crash', () => {
  const below = seeded(3);
  const der = { format: 'der', type: 'pkcs8' };
  let refusals = 0;
  for (const [sound, use] of [
    [
      pairOf('ec').privateKey.export(der),
      (key) => crypto.createPrivateKey({ ...der, key }).export({ format: 'jwk' }),
    ],
    [
      new crypto.X509Certificate(localhost.cert).raw,
      (bytes) => new crypto.X509Certificate(bytes).toLegacyObject(),
    ],
  ]) {
    for (let round = 0; round < 200; round++) {
      const damaged = Buffer.from(sound);
      damaged[below(damaged.length)] = below(256);
      try {
        use(damaged);
      } catch (error) {
        assert.ok(error instanceof Error);
        refusals++;
      }
    }
  }
  assert.ok(refusals > 20);
});

test('a lattice key is exported as its seed', () => {
  for (const [type, size] of Object.entries({ 'ml-dsa-44': 54, 'ml-kem-512': 86 })) {
    const { privateKey } = pairOf(type);
    const form = { type: 'pkcs8', format: 'der' };
    assert.equal(privateKey.export(form).length, size);
    const sealed = privateKey.export({ ...form, cipher: 'aes-128-cbc', passphrase: 'a' });
    assert.ok(
      crypto.createPrivateKey({ ...form, key: sealed, passphrase: 'a' }).equals(privateKey),
    );
  }
});

test('a public key is not taken for an encrypted private one', () => {
  const key = pairOf('ed25519').publicKey.export({ type: 'spki', format: 'der' });
  assert.throws(() => crypto.createPrivateKey({ key, type: 'pkcs8', format: 'der' }), {
    code: 'ERR_OSSL_ASN1_WRONG_TAG',
  });
});

test('a digest that a key rules out verifies nothing', () => {
  const options = { modulusLength: 1024, hashAlgorithm: 'sha256' };
  const { publicKey } = crypto.generateKeyPairSync('rsa-pss', options);
  assert.equal(crypto.createVerify('sha1').verify(publicKey, Buffer.alloc(128)), false);
});

test('generating a pair refuses retired options and unknown ciphers at once', () => {
  assert.throws(() => crypto.generateKeyPairSync('rsa-pss', { ...OPTIONS.rsa, hash: 'sha1' }), {
    code: 'ERR_INVALID_ARG_VALUE',
  });
  const privateKeyEncoding = { type: 'pkcs8', format: 'pem', cipher: 'none', passphrase: '' };
  assert.throws(() => crypto.generateKeyPair('ed25519', { privateKeyEncoding }, assert.fail), {
    code: 'ERR_CRYPTO_UNKNOWN_CIPHER',
  });
});

test('PKCS #8 is recognised under the name of another structure', () => {
  const { privateKey } = pairOf('ed25519');
  const key = privateKey.export({ type: 'pkcs8', format: 'der' });
  for (const type of ['pkcs1', 'sec1'])
    assert.ok(crypto.createPrivateKey({ key, type, format: 'der' }).equals(privateKey));
});
