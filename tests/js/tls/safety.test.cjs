// spindle-only: on Node, verification is a listener that a script can remove.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const net = require('node:net');
const tls = require('node:tls');
const { authority, certify, localhost } = require('../../support/certificates.cjs');
const { test } = require('../../support/harness.cjs');

const HANDSHAKE_RECORD = 22;

test('however a TLS socket comes to be connected, it begins with a handshake', async () => {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const address = { port: server.address().port, host: '127.0.0.1' };
  const firstByte = async (socket) => {
    socket.on('error', () => {}).write('secret');
    const [peer] = await once(server, 'connection');
    const [[first]] = await once(peer, 'data');
    peer.destroy();
    await new Promise((resolve) => socket.once('close', resolve));
    return first;
  };
  const socket = tls.connect(address).removeAllListeners('connect');
  assert.equal(await firstByte(socket), HANDSHAKE_RECORD);
  assert.equal(await firstByte(socket.connect(address)), HANDSHAKE_RECORD);
  assert.equal(
    await firstByte(new tls.TLSSocket(new net.Socket()).connect(address)),
    HANDSHAKE_RECORD,
  );
  server.close();
});

test('removing listeners does not turn verification off', async () => {
  const server = tls.createServer(localhost).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const socket = tls.connect(server.address().port, '127.0.0.1').removeAllListeners('secure');
  const [error] = await once(socket, 'error');
  assert.equal(error.code, 'UNABLE_TO_VERIFY_LEAF_SIGNATURE');
  server.close();
});

test('a wildcard does not reach across the dot of another script', () => {
  const certificate = { subjectaltname: 'DNS:*.site.test' };
  assert.equal(tls.checkServerIdentity('bücher.site.test', certificate), undefined);
  for (const dot of '。．｡')
    assert.equal(
      tls.checkServerIdentity(`a${dot}b.site.test`, certificate)?.code,
      'ERR_TLS_CERT_ALTNAME_INVALID',
    );
});

test('a server that renegotiates gets the certificate that it then asks for', async () => {
  const ca = authority.cert;
  const server = tls.createServer({ ...localhost, ca, maxVersion: 'TLSv1.2' }, (peer) =>
    peer
      .resume()
      .renegotiate({ requestCert: true }, () => peer.end(peer.getPeerCertificate()?.subject.CN)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const identity = certify('ada', { issuer: authority });
  const socket = tls.connect(server.address().port, '127.0.0.1', { ca, ...identity });
  assert.equal(`${Buffer.concat(await socket.toArray())}`, 'ada');
  server.close();
});
