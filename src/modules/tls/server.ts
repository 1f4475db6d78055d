import * as negotiated from '#binding/negotiated';
import type { Buffer } from '#buffer/index';
import type { Options } from '#crypto/inputs';
import { hash } from '#crypto/one_shot_hash';
import {
  checkFunction,
  checkNumber,
  checkObject,
  checkString,
  checkView,
} from '#internal/arguments';
import { callableClass } from '#internal/callable_class';
import { invalidArgType, plainError } from '#internal/errors';
import { Server as NetServer } from '#net/server';
import type { Socket } from '#net/socket';
import { setUnrefTimeout } from '#timers/index';
import { checkOneWayToChoose, convertALPNProtocols } from './alpn';
import { CONTEXT_OPTIONS, contextMaker, contextOf, type SecureContext } from './secure_context';
import { TLSSocket } from './socket';
import { connectionReset, kTls } from './state';

const kSettings = Symbol('settings');

function judgeClient(server: Server, socket: TLSSocket): void {
  if (socket._requestCert) {
    const error = negotiated.verificationError(socket[kTls].connection);
    socket.authorized = !error;
    socket.authorizationError = error?.code ?? null;
    if (error && socket._rejectUnauthorized) socket.destroy();
  }
  if (socket.destroyed || !socket._releaseControl()) return;
  socket.secureConnecting = false;
  server.emit('secureConnection', socket);
}

function chooseContext(this: TLSSocket, servername: string, done: AnyFunction): void {
  done(
    null,
    (this.server as Server)._contexts.findLast(([pattern]) => pattern.test(servername))?.[1],
  );
}

function onConnection(this: Server, raw: Socket): void {
  const { handshakeTimeout, SNICallback, ...settings } = this[kSettings];
  const socket = new TLSSocket(raw, {
    ...settings,
    isServer: true,
    server: this,
    secureContext: this._sharedCreds,
    requestCert: this.requestCert,
    rejectUnauthorized: this.rejectUnauthorized,
    ALPNProtocols: this.ALPNProtocols,
    ALPNCallback: this.ALPNCallback,
    SNICallback: SNICallback ?? (this._contexts.length > 0 ? chooseContext : undefined),
    pauseOnConnect: this.pauseOnConnect,
    highWaterMark: this.highWaterMark,
  });
  let isReported = false;
  const report = (error: Error) => {
    if (isReported || socket._controlReleased) return;
    isReported = true;
    this.emit('tlsClientError', error, socket);
  };
  socket[kTls].judgePeer = () => judgeClient(this, socket);
  socket.on('_tlsError', report);
  socket.on('close', () => socket._controlReleased || report(connectionReset('socket hang up')));
  // A client that ends before its handshake does can never be served.
  socket.on('end', () => socket._controlReleased || socket.destroy());
  socket[kTls].handshakeTimer = setUnrefTimeout(() => {
    report(plainError('ERR_TLS_HANDSHAKE_TIMEOUT', 'TLS handshake timeout'));
    socket.destroy();
  }, handshakeTimeout as number);
}

class ServerMembers extends NetServer {
  declare [kSettings]: Options;
  declare _sharedCreds: SecureContext;
  declare _contexts: Array<[RegExp, unknown]>;
  declare requestCert: boolean;
  declare rejectUnauthorized: boolean;
  declare ALPNProtocols: unknown;
  declare ALPNCallback: unknown;

  setSecureContext(options: unknown): void {
    checkObject(options, 'options');
    const chosen: Options = Object.fromEntries(
      CONTEXT_OPTIONS.map((name) => [name, (options as Options)[name]]),
    );
    chosen.honorCipherOrder =
      chosen.honorCipherOrder === undefined || Boolean(chosen.honorCipherOrder);
    for (const name of ['ciphers', 'clientCertEngine']) chosen[name] ||= undefined;
    // Renewing a certificate must not undo keys that other instances share.
    for (const name of ['sessionTimeout', 'ticketKeys']) chosen[name] ||= Reflect.get(this, name);
    chosen.sessionIdContext ||= (hash('sha1', process.argv.join(' ')) as string).slice(0, 32);
    this._sharedCreds = contextMaker.createSecureContext(chosen);
    Object.assign(this, chosen);
  }

  addContext(servername: string, context: unknown): void {
    if (!servername)
      throw plainError(
        'ERR_TLS_REQUIRED_SERVER_NAME',
        '"servername" is required parameter for Server.addContext',
      );
    const pattern = new RegExp(`^${servername.split('*').map(RegExp.escape).join('[^.]*')}$`, 'i');
    this._contexts.push([
      pattern,
      contextOf(context) ?? contextMaker.createSecureContext(context).context,
    ]);
  }

  getTicketKeys(): Buffer {
    return this._sharedCreds.context.getTicketKeys();
  }

  setTicketKeys(keys: unknown): void {
    checkView(keys, 'buffer');
    if (keys.byteLength !== 48)
      throw plainError('ERR_INTERNAL_ASSERTION', 'Session ticket keys must be a 48-byte buffer');
    this._sharedCreds.context.setTicketKeys(keys);
  }

  [Symbol.for('nodejs.rejection')](error: Error, event: unknown, socket: Socket): void {
    if (event === 'secureConnection') socket.destroy(error);
    else
      Reflect.get(NetServer.prototype, Symbol.for('nodejs.rejection')).call(
        this,
        error,
        event,
        socket,
      );
  }
}

export type Server = ServerMembers;

export const Server = callableClass(function Server(
  this: ServerMembers,
  given?: unknown,
  listener?: unknown,
): unknown {
  if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
  const isListener = typeof given === 'function';
  if (!isListener && given != null && typeof given !== 'object')
    throw invalidArgType('options', 'Object', given);
  const options = ((isListener ? undefined : given) ?? {}) as Options;
  const { SNICallback, pskCallback, pskIdentityHint, enableTrace } = options;
  const handshakeTimeout = options.handshakeTimeout || 120_000;
  this._contexts = [];
  this.requestCert = options.requestCert === true;
  this.rejectUnauthorized = options.rejectUnauthorized !== false;
  this.ALPNCallback = options.ALPNCallback;
  checkOneWayToChoose(options);
  convertALPNProtocols(options.ALPNProtocols, this);
  this.setSecureContext(options);
  checkNumber(handshakeTimeout, 'options.handshakeTimeout');
  if (SNICallback) checkFunction(SNICallback, 'options.SNICallback');
  if (pskCallback) checkFunction(pskCallback, 'options.pskCallback');
  if (pskIdentityHint) checkString(pskIdentityHint, 'options.pskIdentityHint');
  this[kSettings] = {
    handshakeTimeout,
    SNICallback: SNICallback || undefined,
    pskCallback,
    pskIdentityHint,
    enableTrace,
  };
  NetServer.call(this, options, onConnection);
  const onSecure = isListener ? given : listener;
  if (onSecure) this.on('secureConnection', onSecure as AnyFunction);
  return undefined;
}, ServerMembers);
