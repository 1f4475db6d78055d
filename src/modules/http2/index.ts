// Frameworks load this module even when they serve HTTP/1, so all of it waits until it is used.
import { defineLazyExports } from '#internal/lazy';

const http2 = {};
defineLazyExports(http2, {
  '#http2/client': 'connect',
  '#http2/constants': 'constants',
  '#http2/server': 'createServer',
  '#http2/secure_server': 'createSecureServer',
  '#http2/settings': 'getDefaultSettings getPackedSettings getUnpackedSettings',
  '#http2/server_session': 'performServerHandshake',
  '#http2/headers': 'sensitiveHeaders',
  '#http2/request': 'Http2ServerRequest',
  '#http2/response': 'Http2ServerResponse',
});

export default http2;
