// `HTTPParser`: our parser under the interface that mocking libraries drive by hand.
import { unpackRaw } from '#http/fields';
import {
  createParser,
  feed,
  IS_WHOLE,
  KEEPS_ALIVE,
  type MessageOwner,
  majorOf,
  methodOrStatusOf,
  minorOf,
  type Parser,
  UPGRADES,
} from '#http/parser';

/** A script puts its callbacks on the parser, at these indexes. */
const SLOTS = {
  kOnMessageBegin: 0,
  kOnHeaders: 1,
  kOnHeadersComplete: 2,
  kOnBody: 3,
  kOnMessageComplete: 4,
  kOnExecute: 5,
  kOnTimeout: 6,
};
const KINDS = { REQUEST: 1, RESPONSE: 2 };

export class HTTPParser {
  [slot: number]: AnyFunction | null | undefined;
  #parser: Parser | undefined;
  #readsRequests = false;
  #fault: Error | undefined;
  /** How much of the last chunk belongs to another protocol. */
  #unread = 0;

  readonly #owner: MessageOwner = {
    onHead: (summary, text, fields) => {
      const number = methodOrStatusOf(summary);
      const line = this.#readsRequests
        ? [number, text, undefined, undefined]
        : [undefined, undefined, number, text];
      const flags = [(summary & UPGRADES) !== 0, (summary & KEEPS_ALIVE) !== 0];
      this[SLOTS.kOnMessageBegin]?.();
      this[SLOTS.kOnHeadersComplete]?.(
        majorOf(summary),
        minorOf(summary),
        unpackRaw(fields),
        ...line,
        ...flags,
      );
      if (flags[0]) this.#parser?.upgrade(false);
      if (flags[0] || (summary & IS_WHOLE) !== 0) this[SLOTS.kOnMessageComplete]?.();
    },
    onBody: (chunk) => this[SLOTS.kOnBody]?.(chunk),
    onComplete: (trailers) => {
      if (trailers !== '') this[SLOTS.kOnHeaders]?.(unpackRaw(trailers), '');
      this[SLOTS.kOnMessageComplete]?.();
    },
    onFault: (error) => {
      this.#fault = error;
    },
    onSwitched: (rest) => {
      this.#unread = rest.length;
    },
  };

  initialize(kind: number, _resource?: object, maxHeaderSize?: number): void {
    this.#readsRequests = kind === KINDS.REQUEST;
    this.#parser = createParser(this.#readsRequests, { maxHeaderSize });
    this.#fault = undefined;
  }

  /** Gives the count of bytes that were parsed, or the error. */
  execute(chunk: Uint8Array): number | Error {
    this.#unread = 0;
    if (this.#parser) feed(this.#parser, this.#owner, chunk);
    return this.#fault ?? chunk.length - this.#unread;
  }

  finish(): Error | undefined {
    this.#parser?.end(this.#owner);
    return this.#fault;
  }

  close(): void {
    this.#parser?.close();
    this.#parser = undefined;
  }

  // These two leave lists that only Node's own server keeps.
  free(): void {}
  remove(): void {}
}
Object.assign(HTTPParser, SLOTS, KINDS);
