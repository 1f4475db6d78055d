import { Event, type EventInit } from '#event_target/event';
import { inspectValue, typeError } from '#internal/errors';
import { defineInterface } from '#event_target/interface';
import { kHandle } from './transfer';

interface MessageEventInit extends EventInit {
  data?: unknown;
  origin?: unknown;
  lastEventId?: unknown;
  source?: unknown;
  ports?: Iterable<unknown>;
}

const refusal = (reason: string) =>
  typeError('ERR_INVALID_ARG_TYPE', `MessageEvent constructor: ${reason}`);

function checkedPort(port: unknown, name: string): object {
  if (Object(port) === port && kHandle in (port as object)) return port as object;
  throw refusal(`Expected ${name} ("${inspectValue(port)}") to be an instance of MessagePort.`);
}

export class MessageEvent extends Event {
  readonly #data: unknown;
  readonly #origin: string;
  readonly #lastEventId: string;
  readonly #source: object | null;
  readonly #ports: readonly object[];

  constructor(type: string, init: MessageEventInit | undefined = undefined) {
    super(type, init);
    const { data = null, origin = '', lastEventId = '', source = null, ports = [] } = init ?? {};
    this.#data = data;
    this.#origin = `${origin}`.toWellFormed();
    this.#lastEventId = `${lastEventId}`;
    this.#source = source === null ? null : checkedPort(source, 'eventInitDict.source');
    if (!(Symbol.iterator in Object(ports)))
      throw refusal(`eventInitDict.ports (${inspectValue(ports)}) is not iterable.`);
    this.#ports = Object.freeze(
      [...ports].map((port, index) => checkedPort(port, `eventInitDict.ports[${index}]`)),
    );
  }

  get data(): unknown {
    return this.#data === NOTHING ? undefined : this.#data;
  }
  get origin(): string {
    return this.#origin;
  }
  get lastEventId(): string {
    return this.#lastEventId;
  }
  get source(): object | null {
    return this.#source;
  }
  get ports(): readonly object[] {
    return this.#ports;
  }
}
defineInterface(MessageEvent);

// A message may be `undefined`, which the constructor would take for "no data".
const NOTHING = Symbol('undefined');

export function receivedEvent(type: string, data: unknown, ports?: object[]): MessageEvent {
  return new MessageEvent(type, { data: data === undefined ? NOTHING : data, ports });
}
