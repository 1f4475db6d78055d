import * as binding from '#binding/dgram';
import { endpointOf } from '#binding/net';
import { channel } from '#diagnostics_channel/index';
import { addAbortListener } from '#events/abort_listener';
import { EventEmitter } from '#events/emitter';
import {
  checkAbortSignal,
  checkFunction,
  checkNumber,
  checkObject,
  checkString,
  checkUint32,
} from '#internal/arguments';
import { callableClass } from '#internal/callable_class';
import { invalidArgValue, missingArgs, plainError, typeError } from '#internal/errors';
import { type NativeError, systemError, wrappedSystemError } from '#internal/system_errors';
import { nextTick } from '#internal/ticks';
import { type AddressInfo, checkPort, isIP } from '#net/addresses';
import { type BindOptions, connectNow, startBinding, startConnecting } from './bind';
import { alreadyConnected, send } from './send';
import {
  anyAddress,
  bindNow,
  descriptorOf,
  kState,
  loopback,
  openState,
  type SocketOptions,
  SocketState,
} from './state';

export { descriptorOf };

const created = channel('udp.socket');
const notConnected = () => plainError('ERR_SOCKET_DGRAM_NOT_CONNECTED', 'Not connected');
const asCallback = (value: unknown) =>
  typeof value === 'function' ? (value as AnyFunction) : undefined;

function checkUnbound(socket: Socket): void {
  if (openState(socket).binding !== 'none')
    throw plainError('ERR_SOCKET_ALREADY_BOUND', 'Socket is already bound');
}

function checkNumericAddress(
  address: unknown,
  name: string,
  method: string,
): asserts address is string {
  checkString(address, name);
  if (isIP(address) !== 0) return;
  throw invalidArgValue(
    name,
    address,
    `must be a numeric IP address; ${method} does not perform DNS resolution`,
  );
}

/** Runs `change` on the descriptor. Its failure is put down to `method`. */
function configure(socket: Socket, method: string, change: (fd: number) => void): void {
  openState(socket);
  try {
    change(descriptorOf(socket));
  } catch (error) {
    throw systemError((error as NativeError).code ?? 'EINVAL', method);
  }
}

function setHops(socket: Socket, method: string, setting: number, ttl: unknown): number {
  checkNumber(ttl, 'ttl');
  configure(socket, method, (fd) => binding.changeSetting(fd, setting, ttl | 0));
  return ttl;
}

function setMembership(
  socket: Socket,
  method: string,
  group: unknown,
  via: unknown,
  source?: string,
): void {
  // A membership needs a descriptor.
  if (openState(socket).binding === 'none' && isIP(group) !== 0)
    bindNow(socket, anyAddress(socket), 0);
  const joins = method.startsWith('add');
  configure(socket, method, (fd) =>
    binding.setMembership(fd, joins, `${group}`, `${via ?? ''}`, source),
  );
}

function setAnySourceMembership(
  socket: Socket,
  method: string,
  group: unknown,
  via: unknown,
): void {
  openState(socket);
  if (!group) throw missingArgs('multicastAddress');
  setMembership(socket, method, group, via);
}

function setSourceMembership(
  socket: Socket,
  method: string,
  source: unknown,
  group: unknown,
  via: unknown,
): void {
  openState(socket);
  checkString(source, 'sourceAddress');
  checkString(group, 'groupAddress');
  setMembership(socket, method, group, via, source);
}

/** Sets the size if one is given, and returns it as the kernel has it. */
function bufferSize(socket: Socket, side: 'recv' | 'send', ...size: [number?]): number {
  const setting = side === 'recv' ? binding.RECEIVE_BUFFER : binding.SEND_BUFFER;
  const [wanted = -1] = size;
  if (size.length > 0 && wanted >>> 0 !== wanted) {
    throw typeError('ERR_SOCKET_BAD_BUFFER_SIZE', 'Buffer size must be a positive integer');
  }
  try {
    if (size.length > 0) binding.changeSetting(descriptorOf(socket), setting, wanted | 0);
    return binding.readSetting(descriptorOf(socket), setting);
  } catch (error) {
    const { code = '', errno = 0 } = error as NativeError;
    const message = require('#util/system_errors').getSystemErrorMessage(errno);
    const info = { errno, code, message, syscall: `uv_${side}_buffer_size` };
    throw wrappedSystemError('ERR_SOCKET_BUFFER_SIZE', 'Could not get or set buffer size', info);
  }
}

function endpoint(socket: Socket, ofPeer: boolean): AddressInfo {
  const found = endpointOf(descriptorOf(socket), ofPeer);
  if (!found) throw systemError('EBADF', ofPeer ? 'getpeername' : 'getsockname');
  return found;
}

class SocketMembers extends EventEmitter {
  declare [kState]: SocketState;
  declare type: string;

  bind(...args: unknown[]): this {
    checkUnbound(this);
    const [first, address] = args.map((argument) => (asCallback(argument) ? undefined : argument));
    const options = typeof first === 'object' && first !== null ? first : { port: first, address };
    startBinding(this, options as BindOptions, asCallback(args.at(-1)));
    return this;
  }

  bindSync(options: BindOptions = {}): AddressInfo {
    checkObject(options, 'options');
    checkUnbound(this);
    const port = checkPort(options.port ?? 0, 'options.port');
    const address = options.address || anyAddress(this);
    checkNumericAddress(address, 'options.address', 'bindSync');
    bindNow(this, address, port);
    nextTick(() => this[kState].isClosed || this.emit('listening'));
    return this.address();
  }

  connect(port: unknown, second: unknown = '', third?: unknown): void {
    const number = checkPort(port, 'Port', false);
    const host = asCallback(second) ? '' : second;
    checkString(host, 'address');
    if (openState(this).connection !== 'none') throw alreadyConnected();
    startConnecting(this, number, host, asCallback(second) ?? asCallback(third));
  }

  connectSync(port: unknown, given?: unknown): void {
    const number = checkPort(port, 'Port', false);
    const address = given === undefined || given === '' ? loopback(this) : given;
    checkNumericAddress(address, 'address', 'connectSync');
    if (openState(this).connection !== 'none') throw alreadyConnected();
    if (this[kState].binding !== 'done') this.bindSync();
    connectNow(this, address, number);
  }

  disconnect(): void {
    const state = this[kState];
    if (state.connection !== 'done') throw notConnected();
    state.handle?.setPeer(undefined, 0);
    state.connection = 'none';
  }

  send(data: unknown, ...rest: unknown[]): void {
    send(this, data, rest);
  }

  sendto(
    data: unknown,
    offset: unknown,
    length: unknown,
    port: unknown,
    address: unknown,
    callback?: unknown,
  ): void {
    checkNumber(offset, 'offset');
    checkNumber(length, 'length');
    checkNumber(port, 'port');
    checkString(address, 'address');
    this.send(data, offset, length, port, address, callback);
  }

  close(callback?: unknown): this {
    const state = this[kState];
    if (typeof callback === 'function') this.on('close', callback as AnyFunction);
    if (state.waiting) {
      state.waiting.push(() => this.close());
      return this;
    }
    openState(this).isClosed = true;
    state.handle?.close();
    state.release?.();
    for (const cancelled of state.unsent.splice(0))
      nextTick(cancelled, systemError('ECANCELED', 'send'));
    nextTick(() => this.emit('close'));
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this[kState].isClosed) await new Promise((resolve) => this.close(resolve));
  }

  address(): AddressInfo {
    openState(this);
    return endpoint(this, false);
  }

  remoteAddress(): AddressInfo {
    if (openState(this).connection !== 'done') throw notConnected();
    return endpoint(this, true);
  }

  setBroadcast(enabled: unknown): void {
    configure(this, 'setBroadcast', (fd) =>
      binding.changeSetting(fd, binding.BROADCAST, enabled ? 1 : 0),
    );
  }

  setTTL(ttl: unknown): number {
    return setHops(this, 'setTTL', binding.HOPS, ttl);
  }

  setMulticastTTL(ttl: unknown): number {
    return setHops(this, 'setMulticastTTL', binding.MULTICAST_HOPS, ttl);
  }

  setMulticastLoopback<T>(enabled: T): T {
    configure(this, 'setMulticastLoopback', (fd) =>
      binding.changeSetting(fd, binding.MULTICAST_LOOPBACK, enabled ? 1 : 0),
    );
    return enabled;
  }

  setMulticastInterface(address: unknown): void {
    openState(this);
    checkString(address, 'interfaceAddress');
    configure(this, 'setMulticastInterface', (fd) => binding.setMulticastInterface(fd, address));
  }

  addMembership(group: unknown, via?: unknown): void {
    setAnySourceMembership(this, 'addMembership', group, via);
  }

  dropMembership(group: unknown, via?: unknown): void {
    setAnySourceMembership(this, 'dropMembership', group, via);
  }

  addSourceSpecificMembership(source: unknown, group: unknown, via?: unknown): void {
    setSourceMembership(this, 'addSourceSpecificMembership', source, group, via);
  }

  dropSourceSpecificMembership(source: unknown, group: unknown, via?: unknown): void {
    setSourceMembership(this, 'dropSourceSpecificMembership', source, group, via);
  }

  ref(): this {
    this[kState].isReferenced = true;
    this[kState].handle?.setReferenced(true);
    return this;
  }

  unref(): this {
    this[kState].isReferenced = false;
    this[kState].handle?.setReferenced(false);
    return this;
  }

  setRecvBufferSize(size: number): void {
    bufferSize(this, 'recv', size);
  }

  setSendBufferSize(size: number): void {
    bufferSize(this, 'send', size);
  }

  getRecvBufferSize(): number {
    return bufferSize(this, 'recv');
  }

  getSendBufferSize(): number {
    return bufferSize(this, 'send');
  }

  getSendQueueSize(): number {
    return this[kState].handle?.queuedBytes() ?? 0;
  }

  getSendQueueCount(): number {
    return this[kState].unsent.length;
  }
}

export type Socket = SocketMembers;

function checkOptions(options: SocketOptions): asserts options is SocketOptions & { type: string } {
  for (const name of ['recvBufferSize', 'sendBufferSize'] as const) {
    if (options[name]) checkUint32(options[name], `options.${name}`);
  }
  for (const name of ['receiveBlockList', 'sendBlockList'] as const) {
    if (options[name]) require('#net/block_list').checkBlockList(options[name], `options.${name}`);
  }
  if (options.lookup !== undefined) checkFunction(options.lookup, 'lookup');
  if (options.type !== 'udp4' && options.type !== 'udp6') {
    throw typeError(
      'ERR_SOCKET_BAD_TYPE',
      'Bad socket type specified. Valid types are: udp4, udp6',
    );
  }
}

export const Socket = callableClass(function Socket(
  this: SocketMembers,
  given: unknown,
  onMessage?: unknown,
) {
  EventEmitter.call(this);
  const options = (
    typeof given === 'object' && given !== null ? { ...given } : { type: given }
  ) as SocketOptions;
  checkOptions(options);
  this.type = options.type;
  this[kState] = new SocketState(options);
  if (typeof onMessage === 'function') this.on('message', onMessage as AnyFunction);
  const { signal } = options;
  checkAbortSignal(signal, 'options.signal');
  if (signal?.aborted) this.close();
  else if (signal) {
    this.once(
      'close',
      addAbortListener(signal, () => this[kState].isClosed || this.close())[Symbol.dispose],
    );
  }
  if (created.hasSubscribers) created.publish({ socket: this });
}, SocketMembers);

/** Takes over a bound descriptor. */
export const adoptSocket = (type: string, fd: number): Socket =>
  new Socket(type).bind({ fd, exclusive: true });
