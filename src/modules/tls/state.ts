import type { Connection } from '#binding/tls';
import type { Buffer } from '#buffer/index';
import type { Duplex } from '#stream/duplex';
import type { Timeout } from '#timers/index';
import type { WeakOwner } from './carrier';
import type { Context } from './secure_context';

export const kTls: unique symbol = Symbol('kTlsState');

/** What a TLSSocket keeps to itself and its collaborators. */
export class TlsState {
  declare connection: Connection;
  declare context: Context;
  /** The stream that was given to run over, if any. */
  carrier: Duplex | undefined = undefined;
  /** Only over a Duplex that is not a socket. */
  weakOwner: WeakOwner | undefined = undefined;
  /** Runs as each handshake ends, before any data moves. It destroys the socket to refuse. */
  judgePeer: (() => void) | undefined = undefined;
  handshakeTimer: Timeout | undefined = undefined;
  holdsSessions = false;
  heldSession: Buffer | undefined = undefined;
  /** A server is not ready until its `newSession` listeners have called back. */
  unstoredSessions = 0;
  owesFinish = false;
  refusesRenegotiation = false;
  renegotiations = 0;
  renegotiatedAt = 0;
}

export const connectionReset = (message: string): Error =>
  Object.assign(new Error(message), { code: 'ECONNRESET' });
