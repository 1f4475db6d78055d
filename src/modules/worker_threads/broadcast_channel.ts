import * as binding from '#binding/port';
import { defineEventHandler, type Event, EventTarget, kCreateEvent } from '#event_target/index';
import { invalidThis, missingArgs } from '#internal/errors';
import { exposeInterface, type InspectOptions, inspectAs, INSPECT } from '#internal/web_interface';
import { eventFor } from './port';
import { kHandle } from './transfer';

function checked(channel: BroadcastChannel): binding.PortHandle {
  if (!(channel instanceof BroadcastChannel)) throw invalidThis('BroadcastChannel');
  return channel[kHandle];
}

export class BroadcastChannel extends EventTarget {
  declare [kHandle]: binding.PortHandle;
  readonly #name: string;

  constructor(...args: [name?: unknown]) {
    if (args.length === 0) throw missingArgs('name');
    super();
    this.#name = `${args[0]}`;
    this[kHandle] = binding.joinGroup(`broadcast ${this.#name}`);
    binding.attach(this[kHandle], this);
    binding.setStarted(this[kHandle], true);
    this.ref();
  }

  get name(): string {
    checked(this);
    return this.#name;
  }

  postMessage(message: unknown): void {
    const handle = checked(this);
    if (arguments.length === 0) throw missingArgs('message');
    if (binding.isHeld(handle) === undefined) {
      const { DOMException } = require('#event_target/dom_exception');
      throw new DOMException('BroadcastChannel is closed.', 'InvalidStateError');
    }
    binding.post(handle, message);
  }

  close(): void {
    binding.setStarted(checked(this), false); // Unlike a port, it drops what has arrived.
    binding.close(checked(this));
  }

  ref(): this {
    binding.setHeld(checked(this), true);
    return this;
  }

  unref(): this {
    binding.setHeld(checked(this), false);
    return this;
  }

  override [kCreateEvent](data: unknown, type: string): Event {
    return eventFor(data, type);
  }

  override [INSPECT](depth: number, options: InspectOptions): string {
    const active = binding.isHeld(checked(this)) !== undefined;
    if (depth < 0) return 'BroadcastChannel';
    return inspectAs(this.constructor.name, { name: this.#name, active }, depth, options);
  }
}
exposeInterface(BroadcastChannel);
defineEventHandler(BroadcastChannel.prototype, 'message');
defineEventHandler(BroadcastChannel.prototype, 'messageerror');
