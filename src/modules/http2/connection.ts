// The life of one session, behind the Http2Session that scripts see.
import { createSession, type SessionHandle } from '#binding/http2';
import { nextTick } from '#internal/ticks';
import type { Socket } from '#net/socket';
import { socketClosed } from '#net/socket_state';
import { now, publishEntry } from '#perf_hooks/entries';
import { setImmediate } from '#timers/index';
import { CANCEL, http2Error, NO_ERROR, streamCancelled } from './errors';
import type { Exchange } from './exchange';
import { ExchangeTable } from './exchange_table';
import { Idler } from './idle_timer';
import { nativeOptions, type SessionOptions } from './options';
import type { Http2Session } from './session';
import { type SettingPairs, type Settings, toPairs } from './settings';
import { attach, release } from './transport';

export const kConnection: unique symbol = Symbol('kConnection');

export interface SessionSocket extends Socket {
  encrypted?: boolean;
  secureConnecting?: boolean;
  alpnProtocol?: string | false;
  servername?: string | false;
}

/** A PING or a SETTINGS frame that the peer has not acknowledged. */
export interface Question {
  askedAt: number;
  onAnswer: AnyFunction | undefined;
}

const boundSockets = new WeakSet<object>();

export class Connection extends Idler {
  declare session: Http2Session;
  declare isServer: boolean;
  declare options: SessionOptions;
  declare isStrict: boolean;
  /** Undefined once the session is destroyed. */
  declare socket: SessionSocket | undefined;
  /** Undefined too until the socket has connected. */
  handle: SessionHandle | undefined = undefined;
  exchanges = new ExchangeTable();
  /** The requests that have no id yet. */
  waiting = new Set<Exchange>();
  /** Commands that wait for the handle. */
  postponed: Array<() => void> = [];
  pings: Question[] = [];
  settingsChanges: Question[] = [];
  localSettings: Settings | undefined = undefined;
  remoteSettings: Settings | undefined = undefined;
  origins: Set<string> | undefined = undefined;
  hasEarlySettings = false;
  isConnecting = true;
  isNative = false;
  isClosed = false;
  isDestroyed = false;
  encrypted: boolean | undefined = undefined;
  alpnProtocol: string | false | undefined = undefined;
  goawayCode: number | undefined = undefined;
  goawayLastStreamID = 0;
  destroyCode = NO_ERROR;
  startTime = now();
  pingRTT = 0;

  constructor(
    session: Http2Session,
    isServer: boolean,
    options: SessionOptions,
    socket: SessionSocket,
  ) {
    super();
    if (boundSockets.has(socket)) throw http2Error('SOCKET_BOUND');
    socket.on('error', (error) => this.onSocketError(error));
    socket.on('close', () => this.afterInput(() => this.onSocketClose()));
    boundSockets.add(socket);
    this.session = session;
    this.isServer = isServer;
    this.options = options;
    this.isStrict = options.strictSingleValueFields !== false;
    this.socket = socket;
    this.timer = undefined;
  }

  start(socket: SessionSocket): void {
    if (socket.destroyed) nextTick(() => this.onSocketClose());
    else if (!socket.connecting && !socket.secureConnecting) this.open(socket);
    else {
      socket.once(socket.encrypted ? 'secureConnect' : 'connect', () => {
        try {
          if (this.isDestroyed) nextTick(() => this.session.emit('connect', this.session, socket));
          else this.open(socket);
        } catch (error) {
          socket.destroy(error);
        }
      });
    }
  }

  open(socket: SessionSocket): void {
    const { options, session } = this;
    const pairs = toPairs(options.settings);
    const native = nativeOptions(options) as Parameters<typeof createSession>[2];
    const handle = createSession(this, this.isServer, native);
    this.handle = handle;
    this.isConnecting = false;
    this.encrypted = Boolean(socket.encrypted);
    this.alpnProtocol = socket.encrypted ? socket.alpnProtocol : 'h2c';
    this.isNative = attach(socket, handle);
    // Only a socket knows to end itself when its peer has.
    if (!this.isNative) socket.on('end', () => this.afterInput(() => this.onSocketClose()));
    this.changeSettings(pairs, undefined);
    for (const command of this.postponed.splice(0)) command();
    if (this.isClosed) this.closeIfIdle();
    nextTick(() => session.emit('connect', session, socket));
  }

  /** Runs `action` once the bytes that a script's stream has delivered have been parsed. */
  afterInput(action: () => void): void {
    if (this.isNative || this.handle === undefined) action();
    else {
      setImmediate(() => {
        this.handle?.catchUp();
        action();
      });
    }
  }

  whenOpen(command: (handle: SessionHandle) => void): void {
    this.timer?.refresh();
    if (this.handle) command(this.handle);
    else this.postponed.push(() => this.whenOpen(command));
  }

  override progress(): number {
    const isWriting = this.exchanges.values().some((exchange) => exchange.onWritten);
    if (!isWriting || !this.handle) return 0;
    const unsent = this.isNative ? (this.socket?._handle?.queued() ?? 0) : 0;
    return this.handle.statistics().bytesWritten - unsent;
  }

  changeSettings(pairs: SettingPairs, onAnswer: AnyFunction | undefined): void {
    this.hasEarlySettings = this.handle === undefined;
    this.whenOpen((handle) => {
      const limit = this.options.maxOutstandingSettings ?? 10;
      if (this.settingsChanges.length >= Math.max(limit, 1)) {
        this.session.destroy(http2Error('MAX_PENDING_SETTINGS_ACK'));
        return;
      }
      handle.changeSettings(pairs);
      this.settingsChanges.push({ askedAt: now(), onAnswer });
    });
  }

  onSocketError(error: Error & { code?: string }): void {
    // A peer that has said GOAWAY need not wait to hang up.
    const isExpected = error.code === 'ECONNRESET' && this.goawayCode !== undefined;
    this.session.destroy(isExpected ? undefined : error);
  }

  onSocketClose(): void {
    if (this.isDestroyed) return;
    const error = this.isConnecting ? socketClosed() : undefined;
    for (const exchange of [...this.exchanges.values(), ...this.waiting]) {
      if (exchange.isBeingReadOut) this.exchanges.remove(exchange);
      else exchange.close(CANCEL);
    }
    this.isClosed = true;
    this.destroy(error, NO_ERROR);
  }

  forget(exchange: Exchange): void {
    if (exchange.id === 0) this.waiting.delete(exchange);
    else this.exchanges.remove(exchange);
    if (this.isClosed) this.closeIfIdle();
  }

  /** The session is destroyed once its last frames have gone. */
  closeIfIdle(): void {
    if (this.exchanges.size > 0 || this.waiting.size > 0 || this.isDestroyed) return;
    if (this.handle) this.handle.windDown();
    else this.session.destroy();
  }

  destroy(error: Error | undefined, code: number): void {
    const { handle, session, socket } = this;
    if (socket === undefined) return;
    this.isDestroyed = true;
    this.destroyCode = code;
    this.handle = this.socket = undefined;
    this.stopTimer();
    if (handle) this.publish(handle);
    const rest = handle?.close(code, !socket.destroyed) as Uint8Array | undefined;
    for (const { onAnswer } of this.pings.splice(0))
      nextTick(onAnswer as AnyFunction, http2Error('PING_CANCEL'));
    const cancelled = this.waiting.size > 0 ? streamCancelled(error) : undefined;
    for (const { stream } of [...this.waiting]) stream.destroy(cancelled);
    for (const { stream } of this.exchanges.values()) stream.destroy(error);

    const announce = () => {
      if (error) session.emit('error', error);
      session.emit('close');
    };
    if (socket.destroyed) nextTick(announce);
    else release(socket.once('close', announce), rest, this.isClosed && !error);
  }

  publish(handle: SessionHandle): void {
    const type = this.isServer ? 'server' : 'client';
    publishEntry('http2', 'Http2Session', this.startTime, {
      ...handle.statistics(),
      pingRTT: this.pingRTT,
      type,
    });
  }
}
