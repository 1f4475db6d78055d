// Makes certificates with the toolchain's openssl.
'use strict';
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { scratch } = require('./harness.cjs');

const OPENSSL = path.join(__dirname, '../../.toolchain/bin/openssl');
const folder = scratch();
const openssl = (...args) => execFileSync(OPENSSL, args, { cwd: folder, stdio: 'pipe' });

/** `{ key, cert, keyFile, certFile }`. Without an `issuer` it is an authority that signs itself. */
function certify(name, { issuer, altNames } = {}) {
  const [keyFile, certFile] = ['key', 'crt'].map((kind) => path.join(folder, `${name}.${kind}`));
  openssl(
    ...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2'.split(' '),
    ...['-subj', `/CN=${name}`, '-keyout', keyFile, '-out', certFile],
    ...(issuer
      ? ['-CA', issuer.certFile, '-CAkey', issuer.keyFile, '-addext', 'basicConstraints=CA:FALSE']
      : []),
    ...(altNames ? ['-addext', `subjectAltName=${altNames}`] : []),
  );
  return { key: fs.readFileSync(keyFile), cert: fs.readFileSync(certFile), keyFile, certFile };
}

const authority = certify('authority');
const localhost = certify('localhost', {
  issuer: authority,
  altNames: 'DNS:localhost,IP:127.0.0.1',
});

module.exports = { authority, certify, localhost, openssl };
