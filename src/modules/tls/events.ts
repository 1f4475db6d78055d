// What a native connection reports to its socket: `Connection::Event` of connection.h.
import * as binding from '#binding/tls';
import { Buffer } from '#buffer/index';
import { type Options, VIEWS } from '#crypto/inputs';
import { checkObject, checkString } from '#internal/arguments';
import { invalidArgType, invalidArgValue, plainError, typeError } from '#internal/errors';
import { protocolsOnWire } from './alpn';
import { defaults } from './defaults';
import { contextOf } from './secure_context';
import type { TLSSocket } from './socket';
import { kTls } from './state';

interface Hello {
  servername: string;
  protocols: string[];
  sessionId: Buffer;
  hasTicket: boolean;
  wantsOcsp: boolean;
}
type Step = (socket: TLSSocket, hello: Hello, next: () => void) => void;

/** An `(error, value)` callback for a script, which may call it once. */
function answer<T>(
  socket: TLSSocket,
  use: (value: T) => void,
): (error?: Error | null, value?: T) => void {
  let isAnswered = false;
  return (error, value) => {
    if (isAnswered)
      socket.destroy(plainError('ERR_MULTIPLE_CALLBACK', 'Callback called multiple times'));
    else if (error) socket.destroy(error);
    else if (!socket.destroyed) {
      isAnswered = true;
      guarded(socket, () => use(value as T));
    }
  };
}

/** What a peer can make a script's callback throw ends only its own connection. */
function guarded(socket: TLSSocket, action: () => unknown): void {
  try {
    action();
  } catch (error) {
    socket.destroy(error as Error);
  }
}

const findSession: Step = (socket, { sessionId, hasTicket }, next) => {
  const done = answer<Buffer | undefined>(socket, (session) => {
    if (session) binding.setSession(socket[kTls].connection, session);
    next();
  });
  if (sessionId.length === 0 || hasTicket || !socket.server?.emit('resumeSession', sessionId, done))
    next();
};

const findContext: Step = (socket, { servername }, next) => {
  if (!servername || !socket._SNICallback) return next();
  return socket._SNICallback(
    servername,
    answer(socket, (found) => {
      if (found && !contextOf(found)) return socket.destroy(new TypeError('Invalid SNI context'));
      if (found) socket.setKeyCert(found);
      return next();
    }),
  );
};

const findOcspResponse: Step = (socket, { wantsOcsp }, next) => {
  const { server, [kTls]: state } = socket;
  if (!wantsOcsp || !server?.listenerCount('OCSPRequest')) return next();
  return server.emit(
    'OCSPRequest',
    state.context.getCertificate(),
    state.context.getIssuer(),
    answer<Buffer | undefined>(socket, (response) => {
      if (response && !ArrayBuffer.isView(response))
        throw typeError('ERR_INVALID_ARG_TYPE', 'OCSP response must be a buffer');
      if (response) binding.setOcspResponse(state.connection, response);
      next();
    }),
  );
};

const chooseProtocol: Step = (socket, { servername, protocols }, next) => {
  const choose = socket._tlsOptions.ALPNCallback as AnyFunction | undefined;
  if (!choose || protocols.length === 0) return next();
  const chosen = choose.call(socket, { servername: servername || false, protocols });
  if (chosen !== undefined && !protocols.includes(chosen)) {
    throw typeError(
      'ERR_TLS_ALPN_CALLBACK_INVALID_RESULT',
      `ALPN callback returned a value (${chosen}) that did not match any of the client's offered protocols (${protocols.join(', ')})`,
    );
  }
  // No client offers the empty name, so that refuses them all.
  binding.setProtocols(
    socket[kTls].connection,
    chosen === undefined ? Uint8Array.of(0) : (protocolsOnWire([chosen]) as Buffer),
  );
  return next();
};

function onHello(socket: TLSSocket, hello: Hello): void {
  if (hello.servername) socket.servername = hello.servername;
  const steps = [findSession, findContext, findOcspResponse, chooseProtocol];
  const next = () => {
    const step = steps.shift();
    if (step) guarded(socket, () => step(socket, hello, next));
    else binding.resume(socket[kTls].connection);
  };
  next();
}

function onSession(socket: TLSSocket, [id, session]: Buffer[]): void {
  const state = socket[kTls];
  if (!socket._tlsOptions.isServer) {
    // A session with a server that is then refused must never be offered for reuse.
    if (state.holdsSessions) state.heldSession = session;
    else socket.emit('session', session);
    return;
  }
  let isStored = false;
  const done = () => {
    if (isStored) return;
    isStored = true;
    if (--state.unstoredSessions === 0 && state.owesFinish) socket._finishInit();
    binding.resume(state.connection);
  };
  state.unstoredSessions++;
  if (!socket.server?.emit('newSession', id, session, done)) done();
}

function onRenegotiation(socket: TLSSocket): void {
  const state = socket[kTls];
  if (!socket._tlsOptions.isServer) return;
  const now = Date.now();
  if (now - state.renegotiatedAt >= defaults.CLIENT_RENEG_WINDOW * 1000) state.renegotiations = 0;
  state.renegotiatedAt = now;
  if (++state.renegotiations > defaults.CLIENT_RENEG_LIMIT) {
    socket._emitTLSError(
      plainError('ERR_TLS_SESSION_ATTACK', 'TLS session renegotiation attack detected'),
    );
  } else if (state.refusesRenegotiation) {
    socket._emitTLSError(
      plainError(
        'ERR_TLS_RENEGOTIATION_DISABLED',
        'TLS session renegotiation disabled for this socket',
      ),
    );
  }
}

function onError(socket: TLSSocket, error: Error): void {
  if (socket._hadError) return;
  socket._hadError = true;
  if (socket._secureEstablished) socket._emitTLSError(error);
  else socket.destroy(error);
}

const LONGEST_KEY = 512;
const LONGEST_IDENTITY = 256;

function onFindKey(socket: TLSSocket, given: string | undefined): void {
  const { isServer, pskCallback } = socket._tlsOptions;
  const found = isServer
    ? (pskCallback as AnyFunction)(socket, given)
    : (pskCallback as AnyFunction)(given ?? null);
  if (found == null) return;
  if (!isServer) checkObject(found, 'ret');
  else if (typeof found !== 'object') throw invalidArgType('ret', [...VIEWS, 'Object'], found);
  const { psk, identity } = (
    ArrayBuffer.isView(found) && isServer ? { psk: found } : found
  ) as Options;
  if (!ArrayBuffer.isView(psk)) throw invalidArgType('psk', VIEWS, psk);
  if (psk.byteLength > LONGEST_KEY)
    throw invalidArgValue('psk', psk, `Pre-shared key exceeds ${LONGEST_KEY} bytes`);
  const name = isServer ? '' : identity;
  checkString(name, 'identity');
  if (Buffer.byteLength(name) > LONGEST_IDENTITY)
    throw invalidArgValue('identity', name, `PSK identity exceeds ${LONGEST_IDENTITY} bytes`);
  binding.supplyKey(socket[kTls].connection, name, psk);
}

function carry(socket: TLSSocket, bytes?: Buffer): void {
  const { connection, carrier } = socket[kTls];
  const done = (error?: Error | null) => binding.complete(connection, !error);
  if (bytes === undefined) carrier?.end(done);
  else if (carrier?.writable === false) binding.complete(connection, false);
  else carrier?.write(bytes, done);
}

export const HANDLERS: Array<(socket: TLSSocket, value: never) => unknown> = [
  (socket) => socket._finishInit(),
  onRenegotiation,
  onError,
  onHello,
  onSession,
  (socket, line: Buffer) => socket.emit('keylog', line),
  (socket, response: Buffer | undefined) => socket.emit('OCSPResponse', response ?? null),
  (socket, given: string | undefined) => guarded(socket, () => onFindKey(socket, given)),
  carry,
  carry,
  (socket, wantsData: boolean) => socket[kTls].carrier?.[wantsData ? 'resume' : 'pause'](),
];
