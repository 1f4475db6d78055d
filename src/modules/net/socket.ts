// net.Socket: a Duplex over a native channel. connect.ts gets it connected.
import * as binding from '#binding/net';
import { LATIN1 } from '#buffer/encodings';
import { Buffer } from '#buffer/index';
import { checkFunction, checkInt32 } from '#internal/arguments';
import { callableClass } from '#internal/callable_class';
import { type HostDescription, kClone, kTransfer } from '#internal/cloning';
import { invalidArgType, invalidArgValue, plainError, typeError } from '#internal/errors';
import { systemError } from '#internal/system_errors';
import { nextTick } from '#internal/ticks';
import { Duplex } from '#stream/duplex';
import { clearTimeout, setUnrefTimeout } from '#timers/index';
import type { AddressInfo } from './addresses';
import { type Chunk, idOf, sendable } from './chunks';
import {
  CONNECTED,
  DATA,
  END,
  endpoint,
  FLUSHED,
  kOnEvent,
  receivedBytes,
  SHUT_DOWN,
  type StreamHandle,
} from './handle';
import type { Server } from './server';
import {
  attachHandle,
  checkTimeout,
  diallerOf,
  isTcp,
  kState,
  readOptions,
  type SocketOptions,
  SocketState,
  socketClosed,
  wholeSeconds,
} from './socket_state';

export { kState, type SocketOptions };

export type Done = (error?: Error | null) => void;

function setReading(socket: Socket, reading: boolean): void {
  const state = socket[kState];
  if (state.isReading === reading || state.nativeReader || socket.connecting) return;
  state.isReading = reading;
  socket._handle?.setReading(reading);
}

/** Stops reading ahead, until the script next asks for data. */
export function restIfPaused(socket: Socket): void {
  if (socket.readableFlowing || !socket[kState].isReading) return;
  socket._readableState.reading = false;
  setReading(socket, false);
}

function receiveInPlace(socket: Socket, bytes: Uint8Array): boolean {
  const onread = socket[kState].onread as NonNullable<SocketState['onread']>;
  const { buffer } = onread;
  buffer.set(bytes);
  const wantsMore = onread.callback.call(socket, bytes.length, buffer) !== false;
  const next = onread.next();
  if (next instanceof Uint8Array) onread.buffer = next;
  socket._handle?.setReadLimit(onread.buffer.byteLength);
  return wantsMore;
}

function send(socket: Socket, chunk: Chunk, encoding: string, done: Done): void {
  const id = idOf(chunk, encoding);
  let queued: number;
  try {
    queued = (socket._handle as StreamHandle).write(sendable(chunk, id, encoding), id === LATIN1);
  } catch (error) {
    done(error as Error);
    return;
  }
  if (queued > 0) diallerOf(socket)[kState].onFlushed = done;
  else if (socket[kState].completesWritesLater) nextTick(done);
  else done();
}

function whenConnected(socket: Socket, size: number, write: () => void, done: Done): void {
  const onClose = () =>
    done(
      plainError(
        'ERR_SOCKET_CLOSED_BEFORE_CONNECTION',
        'Socket closed before the connection was established',
      ),
    );
  socket[kState].unsent = size;
  socket.once('close', onClose).once('connect', () => {
    socket[kState].unsent = 0;
    socket.off('close', onClose);
    write();
  });
}

type Write = { chunk: Chunk; encoding: string };

const sizeOf = (writes: Write[]): number =>
  writes.reduce((sum, { chunk, encoding }) => sum + Buffer.byteLength(chunk, encoding), 0);

function writeAfterEnd(this: Socket, ...args: unknown[]): boolean {
  if (!this.writableEnded) return Reflect.apply(Duplex.prototype.write, this, args);
  const error = Object.assign(new Error('This socket has been ended by the other party'), {
    code: 'EPIPE',
  });
  const callback = args.slice(1).find((arg) => typeof arg === 'function');
  if (callback) nextTick(callback as Done, error);
  this.destroy(error);
  return false;
}

function onReadableEnd(this: Socket): void {
  if (!this.allowHalfOpen) this.write = writeAfterEnd;
}

class SocketMembers extends Duplex {
  declare [kState]: SocketState;
  declare _handle: StreamHandle | null;
  declare connecting: boolean;
  declare timeout: number | undefined;
  declare server: Server | null;
  declare _server: Server | null;
  declare _host: string | null;
  declare _parent: Socket | null;
  declare _peername: Partial<AddressInfo> | undefined;
  declare _sockname: Partial<AddressInfo> | undefined;
  declare _hadError: boolean;
  declare autoSelectFamilyAttemptedAddresses: string[] | undefined;

  [kOnEvent](event: number, value: unknown): void {
    const state = this[kState];
    if (event === DATA && state.expectsSilence) {
      this.destroy();
    } else if (event === DATA) {
      const bytes = receivedBytes(value);
      if (!(state.onread ? receiveInPlace(this, bytes) : this.push(bytes))) setReading(this, false);
    } else if (event === END) {
      state.isReading = false;
      if (value) this.destroy(value as Error);
      else if (!this.readableEnded) {
        this.push(null);
        this.read(0);
      }
    } else if (event === FLUSHED || event === SHUT_DOWN || event === CONNECTED) {
      const key =
        event === FLUSHED ? 'onFlushed' : event === CONNECTED ? 'onConnected' : 'onShutDown';
      const done = state[key];
      state[key] = undefined;
      if (done) done(value as Error | undefined);
      else if (value) this.destroy(value as Error);
    } else {
      this._onTimeout();
    }
  }

  connect(...args: unknown[]): this {
    if (this.write === writeAfterEnd) this.write = Socket.prototype.write;
    require('#net/connect').connect(this, args);
    return this;
  }

  override _read(): void {
    if (this.connecting || !this._handle) this.once('connect', () => setReading(this, true));
    else setReading(this, true);
  }

  override read(size?: number) {
    if (this[kState].onread) setReading(this, true);
    return super.read(size);
  }

  override pause(): this {
    const state = this[kState];
    if (state.onread) setReading(this, false);
    state.nativeReader?.setPaused(true);
    return super.pause();
  }

  override resume(): this {
    const state = this[kState];
    if (state.onread) setReading(this, true);
    state.nativeReader?.setPaused(false);
    return super.resume();
  }

  override _write(chunk: Chunk, encoding: string, done: Done): void {
    this._writeGeneric(false, chunk, encoding, done);
  }

  override _writev(writes: Write[], done: Done): void {
    this._writeGeneric(true, writes, '', done);
  }

  /** Every write passes here, under the name by which mocking libraries take it over. */
  _writeGeneric(isMany: boolean, data: Chunk | Write[], encoding: string, done: Done): void {
    if (this.connecting) {
      const size = sizeOf(isMany ? (data as Write[]) : [{ chunk: data as Chunk, encoding }]);
      whenConnected(this, size, () => this._writeGeneric(isMany, data, encoding, done), done);
    } else if (!this._handle) done(socketClosed());
    else if (!isMany) send(this, data as Chunk, encoding, done);
    else {
      const writes = data as Write[];
      // Nothing may throw between the first `gather` and the write that empties the outbox.
      const ids = writes.map(({ chunk, encoding }) => idOf(chunk, encoding));
      const chunks = writes.map(({ chunk, encoding }, at) => sendable(chunk, ids[at], encoding));
      for (let at = 0; at < chunks.length; at++) binding.gather(chunks[at], ids[at] === LATIN1);
      send(this, '', 'latin1', done);
    }
  }

  override _final(done: Done): void {
    if (this.connecting) this.once('connect', () => this._final(done));
    else if (this._handle?.shutDown()) diallerOf(this)[kState].onShutDown = done;
    else done();
  }

  override _destroy(error: Error | null, done: Done): void {
    const state = this[kState];
    const handle = this._handle;
    this.connecting = false;
    clearTimeout(state.timer);
    if (state.bound) binding.closeDescriptor(state.bound.fd, state.bound.path);
    if (handle) {
      state.bytesRead = handle.countRead();
      state.bytesWritten = handle.countWritten();
      if (state.resets && handle.descriptor() >= 0) binding.resetOnClose(handle.descriptor());
      const { onFlushed, onShutDown } = state;
      handle.close(() => {
        onFlushed?.(systemError('ECANCELED', 'write'));
        onShutDown?.();
        this.emit('close', Boolean(error));
      });
      this._handle = null;
    }
    if (this._sockname) this._sockname = undefined;
    state.bound = state.onFlushed = state.onShutDown = state.onConnected = undefined;
    done(error);
    if (!handle) nextTick(() => this.emit('close'));
    this._server?._connectionClosed();
    this._server = null;
  }

  destroySoon(): void {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once('finish', this.destroy);
  }

  resetAndDestroy(): this {
    if (!this._handle) return this.destroy(socketClosed());
    if (this.connecting) return this.once('connect', () => this.resetAndDestroy());
    if (!isTcp(this._handle)) {
      throw typeError('ERR_INVALID_HANDLE_TYPE', 'This handle type cannot be sent');
    }
    this[kState].resets = true;
    return this.destroy();
  }

  setTimeout(milliseconds: number, callback?: AnyFunction): this {
    if (this.destroyed) return this;
    const delay = checkTimeout(milliseconds, 'msecs');
    this.timeout = milliseconds;
    const state = this[kState];
    clearTimeout(state.timer);
    if (this._handle) this._handle.setTimeout(delay);
    else if (delay > 0) state.timer = setUnrefTimeout(() => this._onTimeout(), delay);
    if (callback === undefined) return this;
    checkFunction(callback, 'callback');
    return delay === 0 ? this.removeListener('timeout', callback) : this.once('timeout', callback);
  }

  /** Counts as activity. */
  _unrefTimer(): void {
    if (this.timeout) this._handle?.setTimeout(this.timeout);
  }

  _onTimeout(): void {
    this.emit('timeout');
  }

  setNoDelay(enable?: unknown): this {
    const wanted = enable === undefined || Boolean(enable);
    const state = this[kState];
    if (state.noDelay !== wanted) this._handle?.setNoDelay(wanted);
    state.noDelay = wanted;
    return this;
  }

  setKeepAlive(enable?: unknown, initialDelay?: number, interval?: number, count?: number): this {
    if (typeof enable === 'object' && enable !== null) {
      const given = enable as Record<string, number | undefined>;
      return this.setKeepAlive(given.enable, given.initialDelay, given.interval, given.count);
    }
    const state = this[kState];
    const old = state.keepAlive;
    const delay = wholeSeconds(initialDelay);
    const seconds = interval === undefined ? undefined : wholeSeconds(interval);
    const probes = count === undefined ? undefined : ~~count;
    if (enable ? old?.[0] === delay && old[1] === seconds && old[2] === probes : !old) return this;
    state.keepAlive = enable ? [delay, seconds, probes] : undefined;
    this._handle?.setKeepAlive(Boolean(enable), delay, seconds, probes);
    return this;
  }

  setTypeOfService(tos: unknown): this {
    if (Number.isNaN(tos)) throw invalidArgType('tos', 'number', tos);
    checkInt32(tos, 'tos', 0, 255);
    this[kState].typeOfService = tos;
    if (isTcp(this._handle)) binding.setTypeOfService(this._handle.descriptor(), tos);
    return this;
  }

  getTypeOfService(): number {
    if (isTcp(this._handle)) return binding.typeOfService(this._handle.descriptor());
    return this[kState].typeOfService ?? 0;
  }

  ref(): this {
    this[kState].isReferenced = true;
    this._handle?.setReferenced(true);
    return this;
  }

  unref(): this {
    this[kState].isReferenced = false;
    this._handle?.setReferenced(false);
    return this;
  }

  get [kClone](): undefined {
    return undefined;
  }

  [kTransfer](): HostDescription {
    return require('#net/transfer').transferSocket(this);
  }

  address(): Partial<AddressInfo> {
    return this._getsockname();
  }
  _getsockname(): Partial<AddressInfo> {
    if (!this._handle) return {};
    if (this.connecting) return this._sockname ?? endpoint(this._handle, 'getsockname') ?? {};
    this._sockname ??= endpoint(this._handle, 'getsockname');
    return this._sockname ?? {};
  }
  _getpeername(): Partial<AddressInfo> {
    if (this._handle && !this.connecting) this._peername ??= endpoint(this._handle, 'getpeername');
    return this._peername ?? {};
  }

  get remoteAddress(): string | undefined {
    return this._getpeername().address;
  }
  get remoteFamily(): string | undefined {
    return this._getpeername().family;
  }
  get remotePort(): number | undefined {
    return this._getpeername().port;
  }
  get localAddress(): string | undefined {
    return this._getsockname().address;
  }
  get localFamily(): string | undefined {
    return this._getsockname().family;
  }
  get localPort(): number | undefined {
    return this._getsockname().port;
  }
  get _connecting(): boolean {
    return this.connecting;
  }
  get pending(): boolean {
    return !this._handle || this.connecting;
  }
  get readyState(): string {
    if (this.connecting) return 'opening';
    if (this.readable) return this.writable ? 'open' : 'readOnly';
    return this.writable ? 'writeOnly' : 'closed';
  }
  get bufferSize(): number | undefined {
    return this._handle ? this.writableLength : undefined;
  }
  get bytesRead(): number | undefined {
    return this._handle?.countRead() ?? this[kState]?.bytesRead;
  }
  get _bytesDispatched(): number | undefined {
    return this._handle?.countWritten() ?? this[kState]?.bytesWritten;
  }
  get bytesWritten(): number | undefined {
    const state = this[kState];
    if (state === undefined) return undefined;
    return (this._bytesDispatched ?? 0) + state.unsent + sizeOf(this.writableBuffer as never);
  }
}

export type Socket = SocketMembers;

function openDescriptor(fd: unknown): StreamHandle {
  checkInt32(fd, 'fd', 0);
  const kind = binding.descriptorKind(fd);
  if (kind !== 'TCP' && kind !== 'PIPE') {
    throw typeError('ERR_INVALID_FD_TYPE', `Unsupported fd type: ${kind}`);
  }
  return binding.openStream(fd);
}

export const Socket = callableClass(function Socket(
  this: SocketMembers,
  given?: SocketOptions | number,
): unknown {
  if (!(this instanceof Socket)) return Reflect.construct(Socket, [given]);
  const options: SocketOptions = typeof given === 'number' ? { fd: given } : { ...given };
  for (const key of ['objectMode', 'readableObjectMode', 'writableObjectMode']) {
    if (options[key]) throw invalidArgValue(`options.${key}`, options[key], 'is not supported');
  }
  const state = new SocketState();
  readOptions(state, options);
  this[kState] = state;
  this.connecting = this._hadError = false;
  this._handle = this._parent = this._host = this.server = this._server = null;
  options.allowHalfOpen = Boolean(options.allowHalfOpen);
  options.emitClose = options.decodeStrings = false;
  options.autoDestroy = true;
  Duplex.call(this, options);
  this.on('end', onReadableEnd);

  let { handle } = options;
  if (handle && !('setOwner' in handle)) {
    state.bound = require('#net/bound_socket').adoptBound(handle);
    return undefined;
  }
  if (!handle && options.fd !== undefined) handle = openDescriptor(options.fd);
  if (!handle) return undefined;
  attachHandle(this, handle);
  if (options.readable === false) return undefined;
  if (options.pauseOnCreate) this.readableFlowing = false;
  else if (!options.manualStart) this.read(0);
  return undefined;
}, SocketMembers);
