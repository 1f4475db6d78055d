import { hasInvalidChar, isHttpToken } from '#http/header_checks';
import { METHOD_NAMES } from '#http/parser';
import { HTTPParser } from './standalone_parser';

export default {
  HTTPParser,
  _checkInvalidHeaderChar: (value: unknown): boolean => hasInvalidChar(value),
  _checkIsHttpToken: isHttpToken,
  chunkExpression: /\bchunked\b/i,
  continueExpression: /\b100-continue\b/i,
  CRLF: '\r\n',
  methods: [...METHOD_NAMES],
};
