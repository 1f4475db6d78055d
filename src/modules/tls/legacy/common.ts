import { createSecureContext, SecureContext } from '#tls/secure_context';

process.emitWarning(
  'The _tls_common module is deprecated. Use `node:tls` instead.',
  'DeprecationWarning',
  'DEP0192',
);

export default { SecureContext, createSecureContext };
