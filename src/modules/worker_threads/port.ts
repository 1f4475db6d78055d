import * as binding from '#binding/port';
import { defineEventHandler, Event, ownRegistry } from '#event_target/index';
import {
  kCreateEvent,
  kListenerAdded,
  kListenerRemoved,
  NodeEventTarget,
} from '#event_target/node_event_target';
import { announce, tracking } from '#internal/async_frame';
import { callableClass } from '#internal/callable_class';
import { kClone, kTransfer } from '#internal/cloning';
import { typeError } from '#internal/errors';
import { type InspectOptions, inspectAs, INSPECT } from '#internal/web_interface';
import { kHandle, sortTransfers, transferListOf } from './transfer';

/** What C++ delivers to: a port, or a broadcast channel. */
export interface Receiver {
  [kHandle]: binding.PortHandle;
}

// The ports that came with the message being dispatched, for a listener that wants an event.
let arrivedPorts: MessagePort[] | undefined;

// Those that were made while an async hook was enabled.
const trackedPorts = new WeakMap<object, AnyFunction>();

export function handleOf(port: Receiver): binding.PortHandle {
  const handle = port?.[kHandle];
  if (handle === undefined) throw new TypeError('Illegal invocation');
  return handle;
}

export function checkedHandle(port: unknown): binding.PortHandle {
  const handle = (port as Receiver | undefined)?.[kHandle];
  if (handle !== undefined) return handle;
  throw typeError('ERR_INVALID_ARG_TYPE', 'The "port" argument must be a MessagePort instance');
}

/** `postMessage`, with `count` arguments. Returns whether the other port was still open. */
export function postFrom(
  port: Receiver,
  count: number,
  value: unknown,
  transfer: unknown,
): boolean {
  if (count === 0)
    throw typeError('ERR_MISSING_ARGS', 'Not enough arguments to MessagePort.postMessage');
  const transfers =
    transfer === undefined ? undefined : sortTransfers(value, transferListOf(transfer), port);
  const outcome = binding.post(handleOf(port), value, transfers);
  if (outcome === binding.SENT_TO_ITSELF) {
    process.emitWarning(
      'The target port was posted to itself, and the communication channel was lost',
    );
  }
  return outcome === binding.DELIVERED;
}

export const refusedConstruction = (): Error =>
  typeError('ERR_CONSTRUCT_CALL_INVALID', 'Constructor cannot be called');

export function eventFor(data: unknown, type: string): Event {
  const { MessageEvent } = require('#worker_threads/message_event');
  return new MessageEvent(type, { data, ports: arrivedPorts });
}

class Port extends NodeEventTarget {
  declare [kHandle]: binding.PortHandle;

  constructor(handle: binding.PortHandle) {
    super();
    this[kHandle] = handle;
    binding.attach(handle, this);
    const runAsPort = announce('MESSAGEPORT', this);
    if (runAsPort) trackedPorts.set(this, runAsPort);
  }

  postMessage(value: unknown, transfer?: unknown): boolean {
    return postFrom(this, arguments.length, value, transfer);
  }

  start(): void {
    binding.setStarted(handleOf(this), true);
  }

  close(callback?: unknown): void {
    if (typeof callback === 'function') this.once('close', callback as AnyFunction);
    binding.close(handleOf(this));
  }

  ref(): void {
    binding.setHeld(handleOf(this), true);
  }

  unref(): void {
    binding.setHeld(handleOf(this), false);
  }

  hasRef(): boolean {
    return binding.isHeld(handleOf(this)) === true;
  }

  override [kListenerAdded](type: string, count: number): void {
    if (type !== 'message' || count !== 1) return;
    this.ref();
    this.start();
  }

  override [kListenerRemoved](type: string, count: number): void {
    if (type !== 'message' || count !== 0) return;
    this.unref();
    binding.setStarted(this[kHandle], false);
  }

  override [kCreateEvent](data: unknown, type: string): Event {
    return type === 'message' || type === 'messageerror'
      ? eventFor(data, type)
      : super[kCreateEvent](data, type);
  }

  override [INSPECT](depth: number, options: InspectOptions): string {
    const held = this[kHandle] && binding.isHeld(this[kHandle]);
    const fields = held === undefined ? { active: false } : { active: true, refed: held };
    return inspectAs('MessagePort [EventTarget]', fields, depth, options);
  }
}

// Scripts get the prototype, but not the constructor.
export type MessagePort = Port;
export const MessagePort = callableClass(function MessagePort(this: Port) {
  throw refusedConstruction();
}, Port);
Object.defineProperties(MessagePort.prototype, {
  [kClone]: { value: undefined },
  [kTransfer]: { value: undefined },
});
defineEventHandler(MessagePort.prototype, 'message');
defineEventHandler(MessagePort.prototype, 'messageerror');

export function wrapPorts(handles: binding.PortHandle[]): MessagePort[] {
  return handles.map((handle) => new Port(handle));
}

function dispatchTracked(receiver: Receiver, type: string, data: unknown): void {
  trackedPorts.get(receiver)?.(() => ownRegistry(receiver).dispatch(type, data));
}

export function onMessage(
  receiver: Receiver,
  data: unknown,
  ports: MessagePort[] | undefined,
  failed: boolean,
): void {
  arrivedPorts = ports;
  const type = failed ? 'messageerror' : 'message';
  if (tracking.wrap && trackedPorts.has(receiver)) dispatchTracked(receiver, type, data);
  else ownRegistry(receiver).dispatch(type, data);
  arrivedPorts = undefined;
}

export function onClose(receiver: Receiver): void {
  if (receiver instanceof MessagePort) receiver.dispatchEvent(new Event('close'));
}

export interface MessageChannel {
  port1: MessagePort;
  port2: MessagePort;
}

export const MessageChannel = function MessageChannel(this: MessageChannel) {
  if (!new.target)
    throw typeError('ERR_CONSTRUCT_CALL_REQUIRED', 'Cannot call constructor without `new`');
  [this.port1, this.port2] = wrapPorts(binding.createChannel());
} as unknown as new () => MessageChannel;

const NO_MESSAGE = Symbol('no message');

export function receiveMessageOnPort(port: unknown): { message: unknown } | undefined {
  const message = binding.receive(checkedHandle(port), NO_MESSAGE);
  return message === NO_MESSAGE ? undefined : { message };
}

/** Emits the messages that are waiting, at once. */
export function flushPort(port: MessagePort): void {
  for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port))
    port.emit('message', next.message);
}
