'use strict';
// A login service: scrypt passwords, RS256 access tokens, HS256 refresh tokens.
const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const http = require('node:http');
const { json } = require('node:stream/consumers');
const { promisify } = require('node:util');
const jwt = require('jsonwebtoken');
const { listen, close, request } = require('./support/net.cjs');

const scrypt = promisify(crypto.scrypt);

async function main() {
  const keys = await promisify(crypto.generateKeyPair)('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  const secret = crypto.randomBytes(32);
  const salt = crypto.randomBytes(16);
  const stored = crypto.scryptSync('open sesame', salt, 32);

  const server = http.createServer(async (req, res) => {
    if (req.url === '/jwk')
      return res.end(
        JSON.stringify(crypto.createPublicKey(keys.publicKey).export({ format: 'jwk' })),
      );
    const { password } = await json(req);
    if (!crypto.timingSafeEqual(await scrypt(password, salt, 32), stored))
      return res.writeHead(401).end();
    res.end(
      JSON.stringify({
        access: jwt.sign({ sub: 'ada' }, keys.privateKey, {
          algorithm: 'RS256',
          expiresIn: '5m',
          jwtid: crypto.randomUUID(),
        }),
        refresh: await promisify(jwt.sign)({ sub: 'ada' }, secret, { algorithm: 'HS256' }),
      }),
    );
  });
  const base = await listen(server);

  assert.equal((await request(`${base}/login`, { json: { password: 'guess' } })).status, 401);
  const { access, refresh } = (
    await request(`${base}/login`, { json: { password: 'open sesame' } })
  ).json();
  const published = crypto.createPublicKey({
    key: (await request(`${base}/jwk`)).json(),
    format: 'jwk',
  });
  const claims = jwt.verify(access, published, { algorithms: ['RS256'] });
  assert.equal(claims.exp - claims.iat, 300);
  assert.match(claims.jti, /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  assert.equal(jwt.verify(refresh, secret).sub, 'ada');

  const [header, , signature] = access.split('.');
  const altered = [header, Buffer.from('{"sub":"bo"}').toString('base64url'), signature].join('.');
  assert.throws(() => jwt.verify(altered, keys.publicKey), /invalid signature/);
  assert.throws(() => jwt.verify(refresh, 'another secret'), /invalid signature/);
  assert.throws(() => jwt.verify(refresh, keys.publicKey), /invalid algorithm/);
  assert.throws(() => jwt.verify(jwt.sign({}, secret, { expiresIn: -1 }), secret), {
    name: 'TokenExpiredError',
  });

  // Fixed answers, so that hashes stored under another runtime stay valid.
  assert.equal(
    crypto.scryptSync('open sesame', 'pepper', 16).toString('hex'),
    '1174d6224959f2632f816725865420ef',
  );
  assert.equal(
    jwt.sign({ sub: 'ada' }, 'fixed', { noTimestamp: true }).split('.')[2],
    'HC_xrXBrfGhnxjjRmch7iPtMLq5FxIMxMCdFB21rnCU',
  );

  await close(server);
  console.log('ok jwt-auth');
}
main();
