'use strict';
const crypto = require('node:crypto');
const { promisify } = require('node:util');
const { measure } = require('../measure.cjs');

const repeat = (work) => (count) => {
  for (let index = 0; index < count; index++) work();
};
const inTurn = (work) => async (count) => {
  for (let index = 0; index < count; index++) await work();
};

const small = Buffer.alloc(60, 'a');
const large = Buffer.alloc(1 << 20, 'a');
const key = crypto.randomBytes(32);
const { privateKey, publicKey } = crypto.generateKeyPairSync('ec', { namedCurve: 'P-256' });
const signature = crypto.sign('sha256', small, privateKey);
const pbkdf2 = promisify(crypto.pbkdf2);

measure(
  'createHash, SHA-1 of 60 bytes to base64',
  repeat(() => crypto.createHash('sha1').update(small).digest('base64')),
);
measure(
  'createHash, SHA-256 of 1 MB',
  repeat(() => crypto.createHash('sha256').update(large).digest()),
);
measure(
  'createHmac, SHA-256 of a short string',
  repeat(() => crypto.createHmac('sha256', key).update('header.payload').digest('base64url')),
);
measure(
  'randomBytes(16)',
  repeat(() => crypto.randomBytes(16)),
);
measure(
  'randomUUID, written out',
  repeat(() => Buffer.byteLength(crypto.randomUUID())),
);
measure(
  'AES-256-GCM of 60 bytes',
  repeat(() => {
    const cipher = crypto.createCipheriv('aes-256-gcm', key, key.subarray(0, 12));
    return [cipher.update(small), cipher.final(), cipher.getAuthTag()];
  }),
);
measure(
  'verify, P-256',
  repeat(() => crypto.verify('sha256', small, publicKey, signature)),
);
measure(
  'one small pool job at a time, pbkdf2',
  inTurn(() => pbkdf2('password', 'salt', 1, 32, 'sha256')),
);
measure(
  'one small pool job at a time, subtle.digest',
  inTurn(() => crypto.subtle.digest('SHA-256', small)),
);
