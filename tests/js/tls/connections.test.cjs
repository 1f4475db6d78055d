'use strict';
const assert = require('node:assert/strict');
const { X509Certificate, randomBytes } = require('node:crypto');
const { once } = require('node:events');
const { readFileSync } = require('node:fs');
const net = require('node:net');
const { duplexPair } = require('node:stream');
const tls = require('node:tls');
const { authority, certify, localhost, openssl } = require('../../support/certificates.cjs');
const { runSelf, scratch, test } = require('../../support/harness.cjs');

const ca = authority.cert;
const echo = (socket) => socket.on('error', () => {}).pipe(socket);

/** Runs `use(connect, server)` against a server that lasts as long. */
async function serving(options, use, onConnection = echo) {
  const server = tls
    .createServer({ ...localhost, ...options }, onConnection)
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    await use(
      (extra) => tls.connect({ port: server.address().port, host: '127.0.0.1', ca, ...extra }),
      server,
    );
  } finally {
    await once(server.close(), 'close');
  }
}

async function exchange(socket, message = 'hello') {
  return Buffer.concat(await socket.end(message).toArray());
}

/** What `ask` says of a connection once it is secure. */
async function settled(socket, ask) {
  await once(socket, 'secureConnect');
  const answer = ask(socket);
  await exchange(socket);
  return answer;
}

test('megabytes cross unchanged on each version', () =>
  serving({}, async (connect) => {
    const message = randomBytes(5 << 20);
    for (const maxVersion of ['TLSv1.2', 'TLSv1.3'])
      assert.ok(message.equals(await exchange(connect({ maxVersion }), message)));
  }));

test('a server that is not trusted, or has another name, is sent nothing', () =>
  serving(
    {},
    async (connect) => {
      await assert.rejects(exchange(connect({ ca: undefined })), {
        code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
      });
      await assert.rejects(exchange(connect({ ca: undefined, rejectUnauthorized: undefined })), {
        code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
      });
      await assert.rejects(exchange(connect({ servername: 'other.test' })), {
        code: 'ERR_TLS_CERT_ALTNAME_INVALID',
        host: 'other.test',
      });
    },
    (socket) => socket.on('error', () => {}).on('data', assert.fail),
  ));

test('a wildcard stands for one label', () => {
  const accepts = (host, name) =>
    tls.checkServerIdentity(host, { subject: { CN: host }, subjectaltname: `DNS:${name}` }) ===
    undefined;
  assert.deepEqual(
    ['a.shop.test', 'A.SHOP.test.', 'a.b.shop.test', 'shop.test'].map((host) =>
      accepts(host, '*.shop.test'),
    ),
    [true, true, false, false],
  );
  assert.deepEqual(
    [
      accepts('shop.test', '*.test'),
      accepts('1.2.3.4', '1.2.3.4'),
      accepts('b.test', '"a.test, DNS:b.test"'),
    ],
    [false, false, false],
  );
});

test('the server chooses its certificate by name, and a protocol', () => {
  const shop = tls.createSecureContext(certify('shop.test', { issuer: authority }));
  const SNICallback = (name, done) =>
    setImmediate(done, null, name === 'shop.test' ? shop : undefined);
  return serving({ SNICallback, ALPNProtocols: ['b', 'a'] }, async (connect) => {
    const ask = (socket) => [socket.getPeerCertificate(true).subject.CN, socket.alpnProtocol];
    assert.deepEqual(
      await settled(connect({ servername: 'shop.test', ALPNProtocols: ['a', 'b'] }), ask),
      ['shop.test', 'b'],
    );
    assert.deepEqual(await settled(connect({ servername: 'localhost' }), ask), [
      'localhost',
      false,
    ]);
    await assert.rejects(connect({ ALPNProtocols: ['c'] }).toArray(), {
      code: 'ERR_SSL_TLSV1_ALERT_NO_APPLICATION_PROTOCOL',
    });
    await assert.rejects(exchange(connect({ ALPNProtocols: ['c'] })), {
      code: 'EPROTO',
      message: /no application protocol/,
    });
  });
});

test('a client needs a certificate that the server trusts', () =>
  serving(
    { ca, requestCert: true },
    async (connect) => {
      const answer = (options) => exchange(connect(options)).then(String, () => '');
      assert.deepEqual(
        [
          await answer(certify('ada', { issuer: authority })),
          await answer(certify('eve')),
          await answer({}),
        ],
        ['ada', '', ''],
      );
    },
    (socket) => socket.resume().end(socket.getPeerCertificate().subject.CN),
  ));

test("a session resumes from a ticket, or from the server's own store", async () => {
  const resumes = async (connect, options) => {
    const first = connect(options);
    const [[session]] = await Promise.all([once(first, 'session'), exchange(first)]);
    return settled(
      connect({ ...options, session }),
      (socket) => socket.isSessionReused() && socket.authorized,
    );
  };
  await serving({}, async (connect) => assert.ok(await resumes(connect)));
  await serving(
    { secureOptions: require('node:crypto').constants.SSL_OP_NO_TICKET },
    async (connect, server) => {
      assert.equal(await resumes(connect, { maxVersion: 'TLSv1.2' }), false);
      const store = new Map();
      server.on('newSession', (id, session, done) =>
        setImmediate(done, store.set(id.toString('hex'), session) && undefined),
      );
      server.on('resumeSession', (id, done) =>
        setImmediate(done, null, store.get(id.toString('hex'))),
      );
      assert.ok(await resumes(connect, { maxVersion: 'TLSv1.2' }));
    },
  );
});

test('a pre-shared key takes the place of a certificate', () => {
  const psk = randomBytes(32);
  const settings = { ciphers: 'PSK+HIGH', maxVersion: 'TLSv1.2' };
  return serving(
    {
      ...settings,
      key: undefined,
      cert: undefined,
      pskCallback: (_, name) => (name === 'ada' ? psk : null),
    },
    async (connect) => {
      const as = (identity) =>
        exchange(
          connect({
            ...settings,
            checkServerIdentity() {},
            pskCallback: () => ({ psk, identity }),
          }),
        );
      assert.equal(String(await as('ada')), 'hello');
      await assert.rejects(as('eve'), /unknown psk identity/);
    },
  );
});

test('the server is asked for an OCSP response, and keys are logged', () =>
  serving({ ca }, async (connect, server) => {
    let subjects;
    server.on('OCSPRequest', (certificate, issuer, done) => {
      subjects = [certificate, issuer].map((der) => new X509Certificate(der).subject);
      done(null, null);
    });
    const socket = connect({ requestOCSP: true });
    const [[line], [response]] = await Promise.all([
      once(socket, 'keylog'),
      once(socket, 'OCSPResponse'),
      exchange(socket),
    ]);
    assert.deepEqual([subjects, response], [['CN=localhost', 'CN=authority'], null]);
    assert.match(String(line), /^[A-Z_0]+ [\da-f]+ [\da-f]+\n$/);
  }));

test('TLS 1.2 renegotiates and goes on', () =>
  serving({ maxVersion: 'TLSv1.2' }, async (connect) => {
    const socket = connect();
    const answer = socket.toArray();
    const before = await new Promise((resolve) => {
      socket.once('secureConnect', () => {
        const finished = socket.getFinished();
        socket.renegotiate({}, () => resolve(finished));
      });
    });
    assert.notDeepEqual(socket.getFinished(), before);
    socket.end('after');
    assert.equal(String(await answer), 'after');
  }));

test('an open socket is upgraded, and keeps its address', async () => {
  const server = net.createServer((raw) => {
    raw.write('ready');
    echo(new tls.TLSSocket(raw, { isServer: true, ...localhost }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const raw = net.connect(server.address().port, '127.0.0.1');
  await once(raw, 'data');
  const addresses = await settled(tls.connect({ socket: raw, ca }), (socket) => [
    socket.remoteAddress,
    raw.remoteAddress,
  ]);
  assert.deepEqual(addresses, ['127.0.0.1', '127.0.0.1']);
  await once(server.close(), 'close');
});

test('TLS runs over any Duplex, and over itself', async () => {
  const message = randomBytes(1 << 20);
  const [near, far] = duplexPair();
  const accept = (below) => new tls.TLSSocket(below, { isServer: true, ...localhost });
  echo(accept(accept(far)));
  assert.ok(
    message.equals(
      await exchange(tls.connect({ ca, socket: tls.connect({ ca, socket: near }) }), message),
    ),
  );
});

test('a peer that speaks no TLS, or nothing, is reported', () =>
  serving({ handshakeTimeout: 50 }, async (_connect, server) => {
    for (const [text, code] of [
      ['GET / HTTP/1.1\r\n\r\n', 'ERR_SSL_HTTP_REQUEST'],
      ['', 'ERR_TLS_HANDSHAKE_TIMEOUT'],
    ]) {
      const raw = net.connect(server.address().port, '127.0.0.1').on('error', () => {});
      raw.write(text);
      const [error, socket] = await once(server, 'tlsClientError');
      assert.equal(error.code, code);
      for (const end of [socket, raw]) end.destroy();
    }
  }));

test('a key that is malformed or does not match is refused at once', () => {
  assert.throws(() => tls.createSecureContext({ cert: 'text' }), {
    code: 'ERR_OSSL_PEM_NO_START_LINE',
  });
  assert.throws(() => tls.createSecureContext({ cert: localhost.cert, key: authority.key }), {
    code: 'ERR_OSSL_X509_KEY_VALUES_MISMATCH',
  });
});

test('the old names of the module still load', () => {
  process.noDeprecation = true;
  assert.equal(require('node:_tls_wrap').TLSSocket, tls.TLSSocket);
  assert.equal(require('node:_tls_common').SecureContext, tls.SecureContext);
});

test("a context chosen by name does not widen the server's ciphers", () => {
  const ciphers = 'ECDHE-ECDSA-AES256-GCM-SHA384';
  const SNICallback = (_name, done) => done(null, tls.createSecureContext(localhost));
  return serving({ ciphers, maxVersion: 'TLSv1.2', SNICallback }, async (connect) => {
    const socket = connect({ servername: 'localhost' });
    assert.equal(await settled(socket, () => socket.getCipher().name), ciphers);
  });
});

test('what a client writes as it renegotiates arrives', () =>
  serving({ maxVersion: 'TLSv1.2' }, async (connect) => {
    const socket = connect();
    await once(socket, 'secureConnect');
    socket.renegotiate({});
    socket.write('kept');
    assert.equal(String(await once(socket, 'data')), 'kept');
    await exchange(socket);
  }));

test("an alert's error gives its number, and TLS cannot be reset", () =>
  serving({ ALPNProtocols: ['a'] }, async (connect) => {
    const socket = connect({ ALPNProtocols: ['b'] });
    assert.throws(() => socket.resetAndDestroy(), { code: 'ERR_INVALID_HANDLE_TYPE' });
    const [error] = await once(socket, 'error');
    assert.match(error.message, /SSL alert number 120/);
  }));

test('a native context shows its certificates, and checks its receiver', () => {
  const { context } = tls.createSecureContext({ ...localhost, ca });
  assert.deepEqual(context.getCertificate(), new X509Certificate(localhost.cert).raw);
  assert.deepEqual(context.getIssuer(), new X509Certificate(ca).raw);
  assert.throws(() => context.setOptions.call({}, 1), /Illegal invocation/);
});

test('malformed options are refused', () => {
  for (const ALPNProtocols of [Buffer.of(5, 97), Buffer.of(0)])
    assert.throws(() => tls.createServer({ ALPNProtocols }), { code: 'ERR_INVALID_ARG_VALUE' });
  assert.throws(() => tls.createSecureContext('text'), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => tls.createSecureContext({ secureProtocol: 'TLSv1.2_method' }), {
    code: 'ERR_TLS_INVALID_PROTOCOL_METHOD',
  });
});

test('a server makes its context with a replaced createSecureContext', () => {
  const original = tls.createSecureContext;
  const seen = [];
  tls.createSecureContext = (options) => seen.push(options.cert) && original(options);
  tls.createServer(localhost);
  tls.createSecureContext = original;
  assert.deepEqual(seen, [localhost.cert]);
});

test('--trace-tls warns that its log is sensitive', () => {
  const { stderr } = runSelf(['--trace-tls', '-e', 'new tls.TLSSocket()']);
  assert.match(stderr, /--trace-tls can expose sensitive data/);
});

test('an empty write is done no sooner than the handshake', () =>
  serving({}, async (connect) => {
    const socket = connect();
    await new Promise((resolve) => socket.write('', resolve));
    assert.equal(socket.authorized, true);
    await exchange(socket);
  }));

test('a new secure context keeps the ticket keys that the server was given', () => {
  const ticketKeys = randomBytes(48);
  const server = tls.createServer({ ticketKeys });
  server.setSecureContext(localhost);
  assert.deepEqual(server.getTicketKeys(), ticketKeys);
});

test('a client whose renegotiation is refused just ends', () =>
  serving(
    { maxVersion: 'TLSv1.2' },
    async (connect) => {
      const errors = [];
      const socket = connect().on('error', (error) => errors.push(error));
      await once(socket, 'data');
      socket.renegotiate({}, assert.fail);
      socket.write('more');
      await once(socket, 'end');
      await new Promise(setImmediate);
      socket.destroy();
      assert.deepEqual(errors, []);
    },
    (socket) => {
      socket.disableRenegotiation();
      socket.on('error', () => socket.destroy()).resume();
      socket.write('ready');
    },
  ));

test('what is written before connect waits for it', () =>
  serving({}, async (_connect, server) => {
    const socket = new tls.TLSSocket();
    socket.write('early');
    socket.connect(server.address().port, '127.0.0.1');
    assert.equal(`${await once(socket, 'data')}`, 'early');
    socket.destroy();
  }));

test('_tls_common parses the access descriptions of a chain', () => {
  const chain = { issuerCertificate: { infoAccess: 'OCSP - URI:a\nOCSP - URI:b\n' } };
  const { issuerCertificate } = require('node:_tls_common').translatePeerCertificate(chain);
  assert.deepEqual({ ...issuerCertificate.infoAccess }, { 'OCSP - URI': ['a', 'b'] });
});

test('a PFX file with no key says so', () => {
  const file = `${scratch()}/bare.pfx`;
  openssl(
    'pkcs12',
    '-export',
    '-nokeys',
    '-in',
    authority.certFile,
    '-passout',
    'pass:',
    '-out',
    file,
  );
  assert.throws(() => tls.createSecureContext({ pfx: readFileSync(file) }), /private key from PFX/);
});
