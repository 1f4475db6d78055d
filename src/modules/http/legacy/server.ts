import { ServerResponse } from '#http/response';
import {
  connectionListener,
  httpServerPreClose,
  kConnectionsCheckingInterval,
  Server,
  setupConnectionsTracking,
  storeHTTPOptions,
} from '#http/server';
import { STATUS_CODES } from '#http/status_codes';

export default {
  STATUS_CODES,
  Server,
  ServerResponse,
  setupConnectionsTracking,
  storeHTTPOptions,
  _connectionListener: connectionListener,
  httpServerPreClose,
  kConnectionsCheckingInterval,
};
