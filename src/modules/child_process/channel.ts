// `send`, `disconnect` and their events, on a ChildProcess or on a child's `process`. Messages
// whose `cmd` begins with NODE_ are the runtime's own, as in Node.
import * as binding from '#binding/ipc';
import type { EventEmitter } from '#events/emitter';
import { checkObject } from '#internal/arguments';
import { invalidArgType, missingArgs, plainError } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { Control } from './control';
import type { Envelope, Parcel } from './handles';

export interface SendOptions {
  keepOpen?: boolean;
  /** Without a callback, a failure is not emitted. */
  swallowErrors?: boolean;
}

export interface Endpoint extends EventEmitter {
  connected?: boolean;
  channel?: unknown;
  send(message: unknown, handle?: unknown, options?: unknown, callback?: unknown): boolean;
  disconnect(): void;
}

/** Above this many unsent bytes, `send` returns false. */
const HIGH_WATER_MARK = 128 * 1024;

/** How often a handle is offered to a peer that has no descriptor free for it. */
const MOST_OFFERS = 4;

function isInternal(message: unknown): message is Envelope {
  const cmd = (message as Envelope | null)?.cmd;
  return typeof cmd === 'string' && cmd.length > 5 && cmd.startsWith('NODE_');
}

function checkMessage(message: unknown): void {
  if (message === undefined) throw missingArgs('message');
  const types = ['string', 'object', 'number', 'boolean'];
  if (!types.includes(typeof message)) throw invalidArgType('message', types, message);
}

class Channel {
  readonly #handle: binding.IpcHandle;
  readonly #owner: Endpoint;
  readonly #isBinary: boolean;
  /** Messages that arrived before anyone listened. */
  #unheard: Array<[unknown, unknown]> = [];
  /** The callbacks of messages that are still queued. Undefined while none is. */
  #unsent: Array<(error: Error | null) => void> | undefined;
  #isClosing = false;
  /** A handle that the peer has yet to confirm. Later messages wait behind it, to keep their order. */
  #unconfirmed: { parcel: Parcel; offers: number } | undefined;
  readonly #behind: Array<() => void> = [];
  readonly control: Control;

  constructor(owner: Endpoint, fd: number, isBinary: boolean) {
    this.#owner = owner;
    this.#isBinary = isBinary;
    this.#handle = binding.open(fd, isBinary, {
      onLine: (line) => this.#receive(JSON.parse(line)),
      onBytes: (bytes) => this.#receive(require('#child_process/advanced').decode(bytes)),
      onFlushed: (error) => this.#onFlushed(error),
      onDisconnected: () => this.#onPeerGone(),
    });
    this.control = new Control(this.#handle, fd);
    owner.on('newListener', (name) => {
      if (name === 'message' && this.#unheard.length > 0) nextTick(() => this.#replay());
    });
  }

  #replay(): void {
    for (const [message, handle] of this.#unheard.splice(0)) this.#emit(message, handle);
  }

  #emit(message: unknown, handle: unknown): void {
    if (isInternal(message)) this.#owner.emit('internalMessage', message, handle);
    else if (this.#owner.listenerCount('message') === 0) this.#unheard.push([message, handle]);
    else this.#owner.emit('message', message, handle);
  }

  #receive(message: unknown): void {
    if (!isInternal(message) || !message.cmd.startsWith('NODE_HANDLE')) {
      this.#emit(message, undefined);
    } else if (message.cmd === 'NODE_HANDLE') {
      const fd = this.#handle.takeDescriptor();
      if (message.type !== 'descriptor') {
        this.#write({ cmd: fd < 0 ? 'NODE_HANDLE_NACK' : 'NODE_HANDLE_ACK' }, undefined, () => {});
        if (fd < 0) return; // It will be offered again.
      }
      const received =
        fd < 0 ? undefined : require('#child_process/handles').unpack(this.#owner, message, fd);
      nextTick(() => this.#emit(message.msg, received));
    } else {
      this.#onAnswer(message.cmd === 'NODE_HANDLE_ACK');
    }
  }

  #onAnswer(isReceived: boolean): void {
    if (this.#unconfirmed === undefined) return;
    const { parcel } = this.#unconfirmed;
    if (!isReceived && this.#unconfirmed.offers++ < MOST_OFFERS) {
      this.#write(parcel.envelope, parcel.descriptor(), () => {});
      return;
    }
    if (!isReceived) {
      const warning = 'Handle did not reach the receiving process correctly';
      process.emitWarning(warning, 'SentHandleNotReceivedWarning');
    }
    this.#sendWhatWaits();
  }

  #sendWhatWaits(): void {
    this.#unconfirmed?.parcel.release?.();
    this.#unconfirmed = undefined;
    while (this.#unconfirmed === undefined && this.#behind.length > 0) {
      this.control.unrefCounted();
      this.#behind.shift()?.();
    }
  }

  #wait(step: () => void): void {
    this.control.refCounted();
    this.#behind.push(step);
  }

  #onPeerGone(): void {
    while (this.#unconfirmed) this.#sendWhatWaits();
    if (this.#owner.connected) this.disconnect();
  }

  #onFlushed(error: Error | null): void {
    const callbacks = this.#unsent ?? [];
    this.#unsent = undefined;
    if (this.#isClosing) this.#handle.close();
    for (const callback of callbacks) callback(error);
  }

  #write(
    message: unknown,
    fd: number | undefined,
    callback?: (error: Error | null) => void,
    options?: SendOptions,
  ): boolean {
    const payload = this.#isBinary
      ? require('#child_process/advanced').encode(message)
      : JSON.stringify(message);
    let queued: number;
    try {
      queued = this.#handle.send(payload ?? 'null', fd);
    } catch (error) {
      return this.#fail(error as Error, callback, options);
    }
    if (queued > 0) this.#unsent ??= [];
    if (callback && this.#unsent) this.#unsent.push(callback);
    else if (callback) nextTick(callback, null);
    return queued < HIGH_WATER_MARK;
  }

  #fail(error: Error, callback: AnyFunction | undefined, options: SendOptions | undefined): false {
    if (callback) nextTick(callback, error);
    else if (!options?.swallowErrors) nextTick(() => this.#owner.emit('error', error));
    return false;
  }

  send(message: unknown, second: unknown, third: unknown, fourth: unknown): boolean {
    const sent = typeof second === 'function' ? undefined : second;
    const options =
      typeof second === 'function' || typeof third === 'function'
        ? undefined
        : (third as SendOptions | undefined);
    const last =
      typeof second === 'function' ? second : typeof third === 'function' ? third : fourth;
    const callback = typeof last === 'function' ? (last as AnyFunction) : undefined;
    if (options !== undefined) checkObject(options, 'options');
    if (!this.#owner.connected)
      return this.#fail(plainError('ERR_IPC_CHANNEL_CLOSED', 'Channel closed'), callback, options);
    checkMessage(message);
    if (sent) require('#child_process/handles').checkHandle(sent);
    if (this.#unconfirmed === undefined) return this.#transmit(message, sent, callback, options);
    this.#wait(() => {
      try {
        // If the peer has gone meanwhile, only the callback is told, as for a message never read.
        this.#transmit(message, sent, callback, { ...options, swallowErrors: true });
      } catch (error) {
        this.#fail(error as Error, callback, options); // It could not be serialised.
      }
    });
    return this.#behind.length === 1;
  }

  #transmit(message: unknown, sent: unknown, callback?: AnyFunction, options?: SendOptions) {
    const parcel = sent
      ? require('#child_process/handles').pack(this.#owner, message, sent, options)
      : undefined;
    if (!parcel) return this.#write(message, undefined, callback, options);
    try {
      const hasRoom = this.#write(parcel.envelope, parcel.descriptor(), callback, options);
      if (parcel.envelope.type !== 'descriptor') this.#unconfirmed = { parcel, offers: 1 };
      return hasRoom;
    } finally {
      if (this.#unconfirmed === undefined) parcel.release?.();
    }
  }

  /** What is queued is still sent. */
  disconnect(): void {
    const owner = this.#owner;
    if (!owner.connected) {
      owner.emit(
        'error',
        plainError('ERR_IPC_DISCONNECTED', 'IPC channel is already disconnected'),
      );
      return;
    }
    owner.connected = false;
    owner.channel = null;
    const finish = () => {
      this.#isClosing = true;
      if (this.#unsent) this.#handle.stopReceiving();
      else this.#handle.close();
      owner.emit('disconnect');
    };
    if (this.#unconfirmed) this.#wait(() => nextTick(finish));
    else nextTick(finish);
  }
}

/** Takes over `fd`. */
export function openChannel(owner: Endpoint, fd: number, serialization: string): Control {
  const channel = new Channel(owner, fd, serialization === 'advanced');
  owner.channel = channel.control;
  owner.connected = true;
  owner.send = (message, handle, options, callback) =>
    channel.send(message, handle, options, callback);
  owner.disconnect = () => channel.disconnect();
  return channel.control;
}
