// The errors of node:http2, by what follows `ERR_HTTP2_` in their codes.
import { type CodedError, codedError } from '#internal/errors';

const PLAIN = {
  CONNECT_AUTHORITY: ':authority header is required for CONNECT requests',
  CONNECT_PATH: 'The :path header is forbidden for CONNECT requests',
  CONNECT_SCHEME: 'The :scheme header is forbidden for CONNECT requests',
  GOAWAY_SESSION: 'New streams cannot be created after receiving a GOAWAY',
  HEADERS_AFTER_RESPOND: 'Cannot specify additional headers after response initiated',
  HEADERS_SENT: 'Response has already been initiated.',
  INVALID_SESSION: 'The session has been destroyed',
  INVALID_STREAM: 'The stream has been destroyed',
  MAX_PENDING_SETTINGS_ACK: 'Maximum number of pending settings acknowledgements',
  NESTED_PUSH: 'A push stream cannot initiate another push stream.',
  NO_SOCKET_MANIPULATION:
    'HTTP/2 sockets should not be directly manipulated (e.g. read and written)',
  PAYLOAD_FORBIDDEN: 'Responses with %s status must not have a payload',
  PING_CANCEL: 'HTTP2 ping cancelled',
  PUSH_DISABLED: 'HTTP/2 client has disabled push streams',
  SEND_FILE: 'Directories cannot be sent',
  SEND_FILE_NOSEEK: 'Offset or length can only be specified for regular files',
  SESSION_ERROR: 'Session closed with error code %s',
  SOCKET_BOUND: 'The socket is already bound to an Http2Session',
  SOCKET_UNBOUND: 'The socket has been disconnected from the Http2Session',
  STATUS_101: 'HTTP status code 101 (Switching Protocols) is forbidden in HTTP/2',
  STREAM_CANCEL: 'The pending stream has been canceled%s',
  STREAM_ERROR: 'Stream closed with error code %s',
  TOO_MANY_CUSTOM_SETTINGS: 'Number of custom settings exceeds MAX_ADDITIONAL_SETTINGS',
  TOO_MANY_ORIGINS: 'The server sent more ORIGIN frames than the allowed number of %s',
  TRAILERS_ALREADY_SENT: 'Trailing headers have already been sent',
  TRAILERS_NOT_READY:
    'Trailing headers cannot be sent until after the wantTrailers event is emitted',
  UNSUPPORTED_PROTOCOL: 'protocol "%s" is unsupported.',
};

const OF_TYPE = {
  ALTSVC_INVALID_ORIGIN: 'HTTP/2 ALTSVC frames require a valid origin',
  ALTSVC_LENGTH: 'HTTP/2 ALTSVC frames are limited to 16382 bytes',
  INVALID_HEADER_VALUE: 'Invalid value %s',
  INVALID_ORIGIN: 'HTTP/2 ORIGIN frames require a valid origin',
  INVALID_PSEUDOHEADER: '"%s" is an invalid pseudoheader or is used incorrectly',
  ORIGIN_LENGTH: 'HTTP/2 ORIGIN frames are limited to 16382 bytes',
  PSEUDOHEADER_NOT_ALLOWED: 'Cannot set HTTP/2 pseudo-headers',
};

const OF_RANGE = {
  INFO_STATUS_NOT_ALLOWED: 'Informational status codes cannot be used',
  INVALID_INFO_STATUS: 'Invalid informational status code: %s',
  INVALID_PACKED_SETTINGS_LENGTH: 'Packed settings length must be a multiple of six',
  PING_LENGTH: 'HTTP2 ping payload must be 8 bytes',
  STATUS_INVALID: 'Invalid status code: %s',
};

const MESSAGES = { ...PLAIN, ...OF_TYPE, ...OF_RANGE };

export function http2Error(name: keyof typeof MESSAGES, detail?: unknown): CodedError {
  const Base = name in PLAIN ? Error : name in OF_TYPE ? TypeError : RangeError;
  const message = MESSAGES[name].replace('%s', () => String(detail));
  return codedError(Base, `ERR_HTTP2_${name}`, message);
}

// RFC 9113, 7.
export const NO_ERROR = 0;
export const INTERNAL_ERROR = 2;
export const REFUSED_STREAM = 7;
export const CANCEL = 8;
const CODE_NAMES = `NO_ERROR PROTOCOL_ERROR INTERNAL_ERROR FLOW_CONTROL_ERROR SETTINGS_TIMEOUT
  STREAM_CLOSED FRAME_SIZE_ERROR REFUSED_STREAM CANCEL COMPRESSION_ERROR CONNECT_ERROR
  ENHANCE_YOUR_CALM INADEQUATE_SECURITY HTTP_1_1_REQUIRED`.split(/\s+/);

export const streamReset = (code: number): Error =>
  http2Error('STREAM_ERROR', code in CODE_NAMES ? `NGHTTP2_${CODE_NAMES[code]}` : code);

export function streamCancelled(cause: Error | null | undefined): Error {
  if (!cause) return http2Error('STREAM_CANCEL', '');
  const reason = typeof cause.message === 'string' ? ` (caused by: ${cause.message})` : '';
  return Object.assign(http2Error('STREAM_CANCEL', reason), { cause });
}
