// spindle has no HTTP/2. Frameworks load this module, and test against its classes, on HTTP/1 too.
import { notProvided } from '#internal/errors';
import { constants } from './constants';

function refuse(): never {
  throw notProvided('HTTP/2');
}

class Http2ServerRequest {
  constructor() {
    refuse();
  }
}

class Http2ServerResponse {
  constructor() {
    refuse();
  }
}

export default {
  connect: refuse,
  constants,
  createServer: refuse,
  createSecureServer: refuse,
  getDefaultSettings: refuse,
  getPackedSettings: refuse,
  getUnpackedSettings: refuse,
  performServerHandshake: refuse,
  sensitiveHeaders: Symbol('sensitiveHeaders'),
  Http2ServerRequest,
  Http2ServerResponse,
};
