import { Event, type EventInit } from '#event_target/event';
import { inspectValue } from '#internal/errors';
import { exposeInterface } from '#internal/web_interface';
import { kHandle } from './transfer';

interface MessageEventInit extends EventInit {
  data?: unknown;
  origin?: unknown;
  lastEventId?: unknown;
  source?: unknown;
  ports?: Iterable<unknown>;
}

const refusal = (reason: string) => new TypeError(`MessageEvent constructor: ${reason}`);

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
    if (arguments.length === 0) throw refusal('1 argument required, but 0 found.');
    super(type, init);
    const { data = null, origin = '', lastEventId = '', source = null, ports = [] } = init ?? {};
    this.#data = data;
    this.#origin = `${origin}`.toWellFormed();
    this.#lastEventId = `${lastEventId}`;
    this.#source = source === null ? null : checkedPort(source, 'eventInitDict.source');
    if (typeof ports !== 'object' || !(Symbol.iterator in Object(ports)))
      throw refusal(`eventInitDict.ports (${inspectValue(ports)}) is not iterable.`);
    this.#ports = Object.freeze(
      [...ports].map((port, index) => checkedPort(port, `eventInitDict.ports[${index}]`)),
    );
  }

  get data(): unknown {
    return this.#data;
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

  initMessageEvent(type: string, ...rest: unknown[]): MessageEvent {
    const [bubbles, cancelable, data, origin, lastEventId, source, ports] = rest;
    const init = { bubbles, cancelable, data, origin, lastEventId, source, ports };
    return new MessageEvent(type, init as MessageEventInit);
  }
}
exposeInterface(MessageEvent);
