// What the sessions of clients and servers have in common.
import { EventEmitter } from '#events/emitter';
import { checkFunction, checkInt32, checkNumber, checkView } from '#internal/arguments';
import { currentFrame, runInFrame } from '#internal/async_frame';
import { inspectValue, outOfRange } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { now } from '#perf_hooks/entries';
import { URL } from '#url/url';
import { Connection, kConnection, type SessionSocket } from './connection';
import { http2Error, INTERNAL_ERROR, NO_ERROR } from './errors';
import type { SessionOptions } from './options';
import { fromPairs, type Settings, toPairs } from './settings';
import { sessionSocketView } from './socket_views';

function usable(session: Http2Session): Connection {
  if (session.destroyed) throw http2Error('INVALID_SESSION');
  return session[kConnection];
}

function inCurrentFrame(callback: AnyFunction): AnyFunction {
  const frame = currentFrame();
  return (...args) => runInFrame(frame, callback, undefined, args);
}

/** The origins for which a secure session may be used, starting with the one that it was made for. */
export function originsOf(connection: Connection): Set<string> {
  const { servername, remoteAddress = '', remotePort } = connection.socket as SessionSocket;
  const host = servername || (remoteAddress.includes(':') ? `[${remoteAddress}]` : remoteAddress);
  const own = URL.parse(`https://${host}${remotePort ? `:${remotePort}` : ''}`);
  connection.origins ??= new Set(own ? [own.origin] : []);
  return connection.origins;
}

export class Http2Session extends EventEmitter {
  declare [kConnection]: Connection;
  #socketView: object | undefined;

  constructor(isServer: boolean, options: SessionOptions, socket: SessionSocket) {
    super();
    this[kConnection] = new Connection(this, isServer, options, socket);
    this[kConnection].start(socket);
  }

  get type(): number {
    return this[kConnection].isServer ? 0 : 1;
  }
  get connecting(): boolean {
    return this[kConnection].isConnecting;
  }
  get closed(): boolean {
    return this[kConnection].isClosed;
  }
  get destroyed(): boolean {
    return this[kConnection].isDestroyed;
  }
  get encrypted(): boolean | undefined {
    return this[kConnection].encrypted;
  }
  get alpnProtocol(): string | false | undefined {
    return this[kConnection].alpnProtocol;
  }
  get originSet(): string[] | undefined {
    return this.encrypted && !this.destroyed ? [...originsOf(this[kConnection])] : undefined;
  }
  get goawayCode(): number {
    return this[kConnection].goawayCode ?? NO_ERROR;
  }
  get goawayLastStreamID(): number {
    return this[kConnection].goawayLastStreamID;
  }
  get pendingSettingsAck(): boolean {
    const { settingsChanges, hasEarlySettings } = this[kConnection];
    return settingsChanges.length > 0 || hasEarlySettings;
  }
  get state(): object {
    return this[kConnection].handle?.state() ?? {};
  }
  get localSettings(): Settings {
    const connection = this[kConnection];
    connection.localSettings ??= connection.handle && fromPairs(connection.handle.settings(true));
    return connection.localSettings ?? {};
  }
  get remoteSettings(): Settings {
    const connection = this[kConnection];
    connection.remoteSettings ??= connection.handle && fromPairs(connection.handle.settings(false));
    return connection.remoteSettings ?? {};
  }
  get socket(): object | undefined {
    if (this.destroyed) return undefined;
    this.#socketView ??= sessionSocketView(this[kConnection]);
    return this.#socketView;
  }

  settings(settings?: unknown, callback?: unknown): void {
    const connection = usable(this);
    const pairs = toPairs(settings);
    if (callback) checkFunction(callback, 'callback');
    connection.changeSettings(
      pairs,
      callback ? inCurrentFrame(callback as AnyFunction) : undefined,
    );
  }

  ping(first?: unknown, last?: unknown): boolean | undefined {
    const { handle, pings, options } = usable(this);
    const [payload, callback] = typeof first === 'function' ? [undefined, first] : [first, last];
    if (payload) checkView(payload, 'payload');
    const bytes = (payload || BigUint64Array.of(BigInt(Math.round(now() * 1e6)))) as Uint8Array;
    if (bytes.byteLength !== 8) throw http2Error('PING_LENGTH');
    checkFunction(callback, 'callback');
    if (handle === undefined || this.closed) {
      nextTick(callback, http2Error('PING_CANCEL'));
      return undefined;
    }
    if (pings.length >= (options.maxOutstandingPings ?? 10)) {
      callback(http2Error('PING_CANCEL'));
      return false;
    }
    pings.push({ askedAt: now(), onAnswer: inCurrentFrame(callback) });
    handle.ping(bytes);
    return true;
  }

  goaway(code: unknown = NO_ERROR, lastStreamID: unknown = 0, opaqueData?: unknown): void {
    const connection = usable(this);
    if (opaqueData !== undefined) checkView(opaqueData, 'opaqueData');
    checkNumber(code, 'code');
    checkNumber(lastStreamID, 'lastStreamID');
    connection.whenOpen((handle) => handle.goaway(code >>> 0, lastStreamID | 0, opaqueData));
  }

  setNextStreamID(id: unknown): void {
    const connection = usable(this);
    checkNumber(id, 'id');
    if (id <= 0 || id > 2 ** 32 - 1) throw outOfRange('id', '> 0 and <= 4294967295', id);
    connection.whenOpen((handle) => handle.setNextStreamId(id | 0));
  }

  setLocalWindowSize(windowSize: unknown): void {
    const connection = usable(this);
    checkInt32(windowSize, 'windowSize', 0);
    connection.whenOpen((handle) => handle.setLocalWindow(windowSize));
  }

  close(callback?: unknown): void {
    if (this.closed || this.destroyed) return;
    this[kConnection].isClosed = true;
    if (typeof callback === 'function') this.once('close', callback as AnyFunction);
    this.goaway();
    this[kConnection].closeIfIdle();
  }

  destroy(reason: unknown = NO_ERROR, code?: unknown): void {
    const connection = this[kConnection];
    if (typeof reason === 'number') {
      connection.destroy(reason ? http2Error('SESSION_ERROR', reason) : undefined, reason >>> 0);
    } else {
      const fallback = reason === null ? NO_ERROR : INTERNAL_ERROR;
      connection.destroy((reason as Error) ?? undefined, ((code as number) ?? fallback) >>> 0);
    }
  }

  ref(): void {
    this[kConnection].socket?.ref?.();
  }

  unref(): void {
    this[kConnection].socket?.unref?.();
  }

  setTimeout(milliseconds: unknown, callback?: unknown): this {
    if (!this.destroyed) this[kConnection].setTimeout(this, milliseconds, callback);
    return this;
  }

  _onTimeout(): void {
    if (!this.destroyed && this[kConnection].isIdle()) this.emit('timeout');
  }

  [Symbol.for('nodejs.rejection')](error: Error, event: unknown, stream: Http2Session): void {
    (event === 'stream' ? stream : this).destroy(error);
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth: number): unknown {
    if (depth < 0) return this;
    const { type, closed, destroyed, state, localSettings, remoteSettings } = this;
    const shown = { type, closed, destroyed, state, localSettings, remoteSettings };
    return `Http2Session ${inspectValue(shown)}`;
  }
}
