import { cipherNames } from '#binding/secure_context';
import { convertALPNProtocols } from './alpn';
import { getCACertificates, setDefaultCACertificates } from './authorities';
import { connect, replaceable } from './connect';
import { SecureContext } from './secure_context';
import { Server } from './server';
import { TLSSocket } from './socket';

const tls = Object.assign(replaceable, {
  SecureContext,
  Server,
  TLSSocket,
  connect,
  convertALPNProtocols,
  createServer: function (options?: unknown, listener?: unknown) {
    return new Server(options, listener);
  },
  getCACertificates,
  getCertificateCompressionAlgorithms: (): string[] => [],
  getCiphers: () =>
    cipherNames()
      .map((name) => name.toLowerCase())
      .sort(),
  setDefaultCACertificates,
});
Object.defineProperty(tls, 'rootCertificates', {
  enumerable: true,
  get: () => getCACertificates('bundled'),
});

export default tls;
