import { alternativeNames, nameEntries } from '#binding/certificate';
import * as negotiated from '#binding/negotiated';
import { close } from '#binding/tls';
import type { Options } from '#crypto/inputs';
import { checkFunction, checkNumber } from '#internal/arguments';
import { invalidArgValue, plainError } from '#internal/errors';
import { isIP, normalizeArgs } from '#net/addresses';
import { diallerOf } from '#net/socket_state';
import type { Duplex } from '#stream/duplex';
import { trust } from './authorities';
import { defaults } from './defaults';
import type { ClientHandle } from './handle';
import { checkServerIdentity } from './identity';
import {
  CONTEXT_OPTIONS,
  contextMaker,
  createSecureContext,
  type SecureContext,
} from './secure_context';
import { TLSSocket } from './socket';
import { connectionReset, kTls } from './state';

/** Scripts may replace this on the module too. */
export const replaceable = Object.assign(contextMaker, { checkServerIdentity });

/** Packages find it by its description. */
const kOptions = Symbol('connect-options');

let hasWarnedOfUnverified = false;

function verifiesByDefault(): boolean {
  if (process.env.NODE_TLS_REJECT_UNAUTHORIZED !== '0') return true;
  if (!hasWarnedOfUnverified) {
    hasWarnedOfUnverified = true;
    process.emitWarning(
      "Setting the NODE_TLS_REJECT_UNAUTHORIZED environment variable to '0' makes TLS connections and HTTPS requests insecure by disabling certificate verification.",
    );
  }
  return false;
}

let lastContext: { settings: unknown[]; made: SecureContext } | undefined;

/** Making a context costs more than a handshake, so the last is reused while nothing can differ. */
function contextFor(options: Options): SecureContext {
  const { DEFAULT_CIPHERS, DEFAULT_ECDH_CURVE, DEFAULT_MIN_VERSION, DEFAULT_MAX_VERSION } =
    defaults;
  const settings = [
    trust.generation,
    DEFAULT_CIPHERS,
    DEFAULT_ECDH_CURVE,
    DEFAULT_MIN_VERSION,
    DEFAULT_MAX_VERSION,
    ...CONTEXT_OPTIONS.map((name) => options[name]),
  ];
  if (
    replaceable.createSecureContext !== createSecureContext ||
    settings.some((value) => Object(value) === value)
  ) {
    return replaceable.createSecureContext(options);
  }
  if (!lastContext?.settings.every((value, index) => value === settings[index]))
    lastContext = { settings, made: createSecureContext(options) };
  return lastContext.made;
}

function identityError(socket: TLSSocket, options: Options): unknown {
  const { connection } = socket[kTls];
  const host =
    options.servername ||
    options.host ||
    (options.socket as Options | undefined)?._host ||
    'localhost';
  const check = options.checkServerIdentity as AnyFunction;
  if (check !== checkServerIdentity)
    return negotiated.isResumed(connection)
      ? undefined
      : check(host, socket.getPeerCertificate(true));
  // The whole of a certificate is slow to describe, and is needed only for an error.
  const [peer] = negotiated.peerChain(connection, false) ?? [];
  if (!peer && negotiated.isResumed(connection)) return undefined;
  const commonNames = peer
    ? nameEntries(peer, false).flatMap(([key, value]) => (key === 'CN' ? [value] : []))
    : [];
  const names = { subject: { CN: commonNames }, subjectaltname: peer && alternativeNames(peer) };
  return check(host, names) && check(host, socket.getPeerCertificate(true));
}

function judgeServer(socket: TLSSocket, options: Options): void {
  const state = socket[kTls];
  const { type, size = 0 } = socket.getEphemeralKeyInfo() ?? {};
  if (type === 'DH' && size < (options.minDHSize as number)) {
    socket.destroy(
      plainError(
        'ERR_TLS_DH_PARAM_SIZE',
        `DH parameter size ${size} is less than ${options.minDHSize}`,
      ),
    );
    return;
  }
  let error: (Error & { code?: string }) | undefined;
  try {
    error =
      (socket._handle as unknown as ClientHandle).verifyError() ??
      (identityError(socket, options) as Error);
  } catch (thrown) {
    // A check that could not be made has not been passed: nothing may be sent.
    socket.destroy();
    throw thrown;
  }
  socket.authorized = !error;
  if (error) {
    socket.authorizationError = error.code || error.message;
    if (options.rejectUnauthorized !== false) {
      socket.destroy(error);
      return;
    }
  }
  socket.secureConnecting = state.holdsSessions = false;
  socket.emit('secureConnect');
  const { heldSession } = state;
  state.heldSession = undefined;
  if (heldSession) socket.emit('session', heldSession);
}

/** A mocking library that lets a request through lends the socket another's handle, and says `secure`. */
function onSecureElsewhere(this: TLSSocket): void {
  const lender = diallerOf(this) as TLSSocket;
  if (lender === this || lender.destroyed || this._secureEstablished) return;
  close(this[kTls].connection);
  this[kTls].connection = lender[kTls].connection;
  this._secureEstablished = true;
  this[kTls].judgePeer?.();
}

function onEarlyEnd(socket: TLSSocket, { path, host, port, localAddress }: Options): void {
  if (socket._hadError || !socket.secureConnecting) return;
  socket._hadError = true;
  const error = connectionReset(
    'Client network socket disconnected before secure TLS connection was established',
  );
  socket.destroy(Object.assign(error, { path, host, port, localAddress }));
}

export function connect(...args: unknown[]): TLSSocket {
  const [address, onSecure] = normalizeArgs<Options>(args);
  const options: Options = {
    rejectUnauthorized: verifiesByDefault(),
    ciphers: defaults.DEFAULT_CIPHERS,
    checkServerIdentity: replaceable.checkServerIdentity,
    minDHSize: 1024,
    ...address,
    ...(args.slice(1, 3).find((arg) => typeof arg === 'object' && arg !== null) as Options),
  };
  const { servername, timeout } = options;
  checkFunction(options.checkServerIdentity, 'options.checkServerIdentity');
  checkNumber(options.minDHSize, 'options.minDHSize', 1);
  if (servername && isIP(servername as string)) {
    throw invalidArgValue(
      'options.servername',
      servername,
      'Setting the TLS ServerName to an IP address is not permitted.',
    );
  }
  const socket = new TLSSocket(options.socket as Duplex | undefined, {
    ...options,
    isServer: false,
    server: undefined,
    secureContext: options.secureContext || contextFor(options),
    rejectUnauthorized: options.rejectUnauthorized !== false,
  });
  socket[kTls].holdsSessions = true;
  socket._releaseControl();
  if (onSecure) socket.once('secureConnect', onSecure);
  socket[kTls].judgePeer = () => judgeServer(socket, options);
  Object.assign(socket, { [kOptions]: options }).on('secure', onSecureElsewhere);
  socket.prependListener('end', () => onEarlyEnd(socket, options));
  socket._start();
  if (options.socket) return socket;
  try {
    if (timeout) socket.setTimeout(timeout as number);
    return socket.connect(options);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
