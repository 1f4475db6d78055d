import { accessObject } from '#crypto/x509';
import { createSecureContext, SecureContext } from '#tls/secure_context';

process.emitWarning(
  'The _tls_common module is deprecated. Use `node:tls` instead.',
  'DeprecationWarning',
  'DEP0192',
);

function translatePeerCertificate(certificate: Record<string, unknown>): object | null {
  if (!certificate) return null;
  const { issuerCertificate: issuer, infoAccess } = certificate;
  if (issuer != null && issuer !== certificate)
    certificate.issuerCertificate = translatePeerCertificate(issuer as typeof certificate);
  if (typeof infoAccess === 'string') certificate.infoAccess = accessObject(infoAccess);
  return certificate;
}

export default { SecureContext, createSecureContext, translatePeerCertificate };
