import {
  parseUniqueHeadersOption,
  validateHeaderName,
  validateHeaderValue,
} from '#http/header_checks';
import { kHighWaterMark, OutgoingMessage } from '#http/outgoing';
import { kUniqueHeaders } from '#http/outgoing_headers';

export default {
  kHighWaterMark,
  kUniqueHeaders,
  parseUniqueHeadersOption,
  validateHeaderName,
  validateHeaderValue,
  OutgoingMessage,
};
