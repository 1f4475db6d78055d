// Settings that scripts may assign to on the module itself: this object becomes its exports.
import { constants } from '#crypto/constants';
import { flag } from '#internal/options';

const flagged = (bound: string, versions: string[]) =>
  versions.find((version) => flag(`--tls-${bound}-v${version}`));

export const defaults = {
  CLIENT_RENEG_LIMIT: 3,
  CLIENT_RENEG_WINDOW: 600,
  DEFAULT_CIPHERS: constants.defaultCipherList,
  DEFAULT_ECDH_CURVE: 'auto',
  DEFAULT_MIN_VERSION: `TLSv${flagged('min', ['1.0', '1.1', '1.2', '1.3']) ?? '1.2'}`.replace(
    '.0',
    '',
  ),
  DEFAULT_MAX_VERSION: `TLSv${flagged('max', ['1.3', '1.2']) ?? '1.3'}`,
};
