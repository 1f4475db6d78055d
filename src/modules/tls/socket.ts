import { wasIssuedBy } from '#binding/certificate';
import * as negotiated from '#binding/negotiated';
import { createStream } from '#binding/net';
import * as binding from '#binding/tls';
import { Buffer } from '#buffer/index';
import type { Options } from '#crypto/inputs';
import {
  checkFunction,
  checkInt32,
  checkObject,
  checkString,
  checkUint32,
  checkView,
} from '#internal/arguments';
import { callableClass } from '#internal/callable_class';
import { invalidArgType, invalidState, plainError, typeError } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { normalizeArgs } from '#net/addresses';
import { CONNECTED, kOnEvent, type StreamHandle } from '#net/handle';
import { type Done, kState, Socket } from '#net/socket';
import type { Duplex } from '#stream/duplex';
import { clearTimeout } from '#timers/index';
import { checkOneWayToChoose, protocolsOnWire } from './alpn';
import { runOver } from './carrier';
import { debugAsAsked } from './debugging';
import { HANDLERS } from './events';
import { type ClientHandle, equipHandle } from './handle';
import { contextMaker, contextOf } from './secure_context';
import { kTls, TlsState } from './state';

const x509 = () => require('#crypto/x509');

class TLSSocketMembers extends Socket {
  declare [kTls]: TlsState;
  declare _tlsOptions: Options;
  declare _secureEstablished: boolean;
  /** Until a socket is handed to its user, its errors go to whoever made it. */
  declare _controlReleased: boolean;
  declare _requestCert: boolean;
  declare _rejectUnauthorized: boolean;
  declare _SNICallback: AnyFunction | null;
  declare secureConnecting: boolean;
  declare servername: string | false | null;
  declare alpnProtocol: string | false | null;
  declare authorized: boolean;
  declare authorizationError: string | null;
  declare encrypted: true;

  /** What packages such as mysql2 expect of Node's native handle. */
  get ssl(): { fd: number; verifyError(): Error | null } | null {
    const verifyError = () => negotiated.verificationError(this[kTls].connection) ?? null;
    return this.destroyed ? null : { fd: this._handle?.descriptor() ?? -1, verifyError };
  }

  _destroySSL(): void {
    this.destroy();
  }

  // Not a listener, which a script could remove or get ahead of, and so send in the clear.
  override [kOnEvent](event: number, value: unknown): void {
    if (event === CONNECTED && !value)
      binding.attach(this[kTls].connection, this._handle as StreamHandle);
    super[kOnEvent](event, value);
  }

  override connect(...args: unknown[]): this {
    const state = this[kTls];
    if (state.carrier instanceof Socket && !this.destroyed) {
      const [options, onConnect] = normalizeArgs(args);
      state.carrier.connect(options);
      return onConnect ? this.once('connect', onConnect) : this;
    }
    if (state.carrier) throw invalidState('A TLS socket over another stream cannot connect');
    if (this.destroyed) {
      openConnection(this);
      configure(this, this._tlsOptions);
    }
    return super.connect(...args);
  }

  /** Gives the handle of a socket that runs over another. Mocking libraries wrap it. */
  _wrapHandle(_carrier: Duplex): StreamHandle {
    return createStream();
  }

  _start(): void {
    binding.start(this[kTls].connection);
  }

  _finishInit(): void {
    const state = this[kTls];
    state.owesFinish = state.unstoredSessions > 0;
    if (state.owesFinish || this.destroyed) return;
    clearTimeout(state.handshakeTimer);
    this.alpnProtocol = this._tlsOptions.isServer
      ? negotiated.applicationProtocol(state.connection) || false
      : (this._handle as unknown as ClientHandle).getALPNNegotiatedProtocol();
    this.servername ??= negotiated.servername(state.connection) || false;
    this._secureEstablished = true;
    // Added only now, so that no script can have removed it or got ahead of it.
    if (state.judgePeer) this.prependOnceListener('secure', state.judgePeer);
    this.emit('secure');
  }

  _tlsError(error: Error): Error | null {
    this.emit('_tlsError', error);
    return this._controlReleased ? error : null;
  }

  _emitTLSError(error: Error): void {
    if (this._tlsError(error)) this.emit('error', error);
  }

  _releaseControl(): boolean {
    if (this._controlReleased) return false;
    this._controlReleased = true;
    this.removeListener('error', this._tlsError);
    return true;
  }

  override _destroy(error: Error | null, done: Done): void {
    const { connection, carrier, handshakeTimer } = this[kTls];
    clearTimeout(handshakeTimer);
    // The carrier closes first, so that its `close` comes before this socket's.
    carrier?.destroy();
    super._destroy(error, done);
    binding.close(connection);
  }

  override setTimeout(milliseconds: number, callback?: AnyFunction): this {
    const { weakOwner } = this[kTls];
    if (weakOwner) weakOwner.held = milliseconds ? this : undefined;
    return super.setTimeout(milliseconds, callback);
  }

  override resetAndDestroy(): this {
    if (!this._handle) return super.resetAndDestroy();
    throw typeError('ERR_INVALID_HANDLE_TYPE', 'This handle type cannot be sent');
  }

  disableRenegotiation(): void {
    this[kTls].refusesRenegotiation = true;
  }
  enableTrace(): void {
    binding.trace(this[kTls].connection);
  }

  renegotiate(options: unknown, callback?: unknown): boolean | undefined {
    checkObject(options, 'options');
    if (callback !== undefined) checkFunction(callback, 'callback');
    if (this.destroyed) return undefined;
    const { requestCert = this._requestCert, rejectUnauthorized = this._rejectUnauthorized } =
      options as Options;
    requestCertificate(this, Boolean(requestCert), Boolean(rejectUnauthorized));
    try {
      binding.renegotiate(this[kTls].connection);
    } catch (error) {
      if (callback) nextTick(callback, error);
      return false;
    }
    // A peer that refuses hangs up. What was written meanwhile is cancelled.
    const abandon = () => this.destroy();
    this.once('end', abandon).once('secure', () => {
      this.off('end', abandon);
      callback?.(null);
    });
    return true;
  }

  exportKeyingMaterial(length: unknown, label: unknown, context?: unknown): Buffer | undefined {
    checkUint32(length, 'length', 1);
    checkString(label, 'label');
    if (context !== undefined) checkView(context, 'context');
    if (!this._secureEstablished)
      throw plainError(
        'ERR_TLS_INVALID_STATE',
        'TLS socket connection must be securely established',
      );
    return negotiated.exportKeyingMaterial(this[kTls].connection, length, label, context);
  }

  setMaxSendFragment(size: unknown): boolean {
    checkInt32(size, 'size');
    return binding.setMaxFragment(this[kTls].connection, size);
  }

  setServername(name: unknown): void {
    checkString(name, 'name');
    if (this._tlsOptions.isServer)
      throw plainError('ERR_TLS_SNI_FROM_SERVER', 'Cannot issue SNI from a TLS server-side socket');
    binding.setServername(this[kTls].connection, name);
  }

  setSession(session: unknown): void {
    const bytes = typeof session === 'string' ? Buffer.from(session, 'latin1') : session;
    if (bytes === undefined) return;
    if (!ArrayBuffer.isView(bytes))
      throw typeError('ERR_INVALID_ARG_TYPE', 'Session must be a buffer');
    binding.setSession(this[kTls].connection, bytes);
  }

  setKeyCert(given: unknown): void {
    const state = this[kTls];
    state.context = contextOf(given) ?? contextMaker.createSecureContext(given).context;
    binding.switchContext(state.connection, state.context, this.servername || '');
  }

  getPeerCertificate(isDetailed?: unknown): Options | null {
    const chain = negotiated.peerChain(this[kTls].connection, Boolean(isDetailed));
    if (chain === undefined) return null;
    const objects = chain.map(x509().legacyObject);
    for (const [at, object] of isDetailed ? objects.entries() : []) {
      const issuer = objects[at + 1] ?? (wasIssuedBy(chain[at], chain[at]) ? object : undefined);
      if (issuer) object.issuerCertificate = issuer;
    }
    return objects[0] ?? {};
  }

  getCertificate(): Options | null {
    const own = negotiated.ownCertificate(this[kTls].connection);
    return this.destroyed ? null : own ? x509().legacyObject(own) : {};
  }

  getPeerX509Certificate(): object | undefined {
    return x509().certificateOf(negotiated.peerChain(this[kTls].connection, true) ?? []);
  }

  getX509Certificate(): object | undefined {
    const own = negotiated.ownCertificate(this[kTls].connection);
    return own && x509().certificateOf([own]);
  }

  getCipher(): object | null | undefined {
    const [name, standardName, version] = negotiated.cipher(this[kTls].connection) ?? [];
    return this.destroyed ? null : name === undefined ? name : { name, standardName, version };
  }

  getEphemeralKeyInfo(): { type?: string; name?: string; size?: number } | null {
    if (this.destroyed || this._tlsOptions.isServer) return null;
    const [type, name, size] = negotiated.ephemeralKey(this[kTls].connection) ?? [];
    return { type, name: name || undefined, size: size || undefined };
  }
}

const QUESTIONS = {
  getProtocol: negotiated.protocol,
  getSession: negotiated.session,
  getSharedSigalgs: negotiated.sharedSignatureAlgorithms,
  getTLSTicket: negotiated.ticket,
  isSessionReused: negotiated.isResumed,
  getFinished: (connection: binding.Connection) => negotiated.finishedMessage(connection, false),
  getPeerFinished: (connection: binding.Connection) => negotiated.finishedMessage(connection, true),
};
for (const [name, ask] of Object.entries(QUESTIONS)) {
  Reflect.set(TLSSocketMembers.prototype, name, function (this: TLSSocket) {
    return this.destroyed ? null : ask(this[kTls].connection);
  });
}

export type TLSSocket = TLSSocketMembers;

function requestCertificate(
  socket: TLSSocket,
  isRequested: boolean,
  rejectsUnauthorized: boolean,
): void {
  socket._requestCert = isRequested;
  socket._rejectUnauthorized = rejectsUnauthorized;
  if (socket._tlsOptions.isServer)
    binding.requestCertificate(socket[kTls].connection, isRequested, rejectsUnauthorized);
}

function onNewListener(this: TLSSocket, event: unknown): void {
  if (event === 'keylog') binding.reportKeys(this[kTls].connection);
  else if (event === 'session' && !this._tlsOptions.isServer)
    binding.reportSessions(this[kTls].connection);
}

function prepareServerSide(socket: TLSSocket, options: Options): void {
  const { server, [kTls]: state } = socket;
  const { SNICallback, ALPNCallback } = options;
  const hasListener = (event: string) => Boolean(server?.listenerCount(event));
  if (SNICallback) {
    checkFunction(SNICallback, 'options.SNICallback');
    socket._SNICallback = SNICallback;
  }
  if (ALPNCallback) checkFunction(ALPNCallback, 'options.ALPNCallback');
  checkOneWayToChoose(options);
  if (SNICallback || ALPNCallback || hasListener('resumeSession') || hasListener('OCSPRequest'))
    binding.reportHello(state.connection);
  if (hasListener('newSession')) binding.reportSessions(state.connection);
  if (hasListener('keylog'))
    socket.on('keylog', (line: Buffer) => server?.emit('keylog', line, socket));
}

function configure(socket: TLSSocket, options: Options): void {
  const { connection } = socket[kTls];
  const { isServer, pskCallback, pskIdentityHint, enableTrace } = options;
  requestCertificate(
    socket,
    Boolean(options.requestCert) || !isServer,
    Boolean(options.rejectUnauthorized),
  );
  if (isServer) prepareServerSide(socket, options);
  else if (options.session) socket.setSession(options.session);
  if (!isServer && options.servername) socket.setServername(options.servername);
  if (!isServer && options.requestOCSP) binding.requestOcsp(connection);
  const protocols = protocolsOnWire(options.ALPNProtocols);
  if (protocols) binding.setProtocols(connection, protocols);
  if (pskCallback) {
    checkFunction(pskCallback, 'pskCallback');
    if (pskIdentityHint) checkString(pskIdentityHint, 'options.pskIdentityHint');
    if (!binding.usePresharedKeys(connection, (pskIdentityHint as string) || undefined)) {
      nextTick(() =>
        socket.destroy(
          plainError('ERR_TLS_PSK_SET_IDENTITY_HINT_FAILED', 'Failed to set PSK identity hint'),
        ),
      );
    }
  }
  if (enableTrace != null && typeof enableTrace !== 'boolean')
    throw invalidArgType('options.enableTrace', 'boolean', enableTrace);
  debugAsAsked(socket, enableTrace);
}

function openConnection(socket: TLSSocket): void {
  const state = socket[kTls];
  state.connection = binding.open(
    state.context,
    Boolean(socket._tlsOptions.isServer),
    (event, value) => HANDLERS[event](socket, value as never),
  );
  socket._secureEstablished = socket.authorized = socket._hadError = false;
  socket.servername = socket.alpnProtocol = socket.authorizationError = null;
  socket.secureConnecting = true;
}

const SOCKET_OPTIONS = [
  'highWaterMark',
  'onread',
  'signal',
  'noDelay',
  'keepAlive',
  'keepAliveInitialDelay',
  'blockList',
];

export const TLSSocket = callableClass(function TLSSocket(
  this: TLSSocketMembers,
  carrier?: Duplex | null,
  given?: Options,
): unknown {
  if (!(this instanceof TLSSocket)) return Reflect.construct(TLSSocket, [carrier, given]);
  const options = { ...given };
  if (carrier && typeof carrier.write !== 'function')
    throw new TypeError('The socket must be a Duplex stream');
  const context = contextOf(
    options.secureContext || options.credentials || contextMaker.createSecureContext(options),
  );
  if (context === undefined)
    throw typeError('ERR_TLS_INVALID_CONTEXT', 'context must be a SecureContext');
  const state = new TlsState();
  state.context = context;
  this[kTls] = state;
  this._tlsOptions = options;
  this._controlReleased = false;
  this._SNICallback = null;
  this.encrypted = true;
  openConnection(this);

  const socketOptions: Options = {
    allowHalfOpen: (carrier ?? options).allowHalfOpen,
    manualStart: true,
  };
  for (const name of SOCKET_OPTIONS) socketOptions[name] = options[name];
  if (carrier) socketOptions.handle = this._wrapHandle(carrier);
  try {
    Socket.call(this, socketOptions);
    this[kState].completesWritesLater = true;
    this.server = (options.server as Socket['server']) ?? null;
    this.on('newListener', onNewListener).on('error', this._tlsError);
    configure(this, options);
  } catch (error) {
    binding.close(state.connection);
    (socketOptions.handle as StreamHandle | undefined)?.close();
    throw error;
  }
  if (!carrier) {
    this.connecting = true; // So that what is written waits for `connect`.
    return undefined;
  }
  equipHandle(this, carrier);
  binding.attach(state.connection, this._handle as StreamHandle);
  runOver(this, carrier);
  if (options.pauseOnConnect) this.readableFlowing = false;
  this.read(0);
  return undefined;
}, TLSSocketMembers);
