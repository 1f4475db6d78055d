import tls from '#tls/index';

process.emitWarning(
  'The _tls_wrap module is deprecated. Use `node:tls` instead.',
  'DeprecationWarning',
  'DEP0192',
);

const { Server, TLSSocket, connect, createServer } = tls;
export default { Server, TLSSocket, connect, createServer };
