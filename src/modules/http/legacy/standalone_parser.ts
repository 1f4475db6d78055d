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
/** What `kOnHeadersComplete` may return. */
const SKIPS_BODY = 1;
const SWITCHES = 2;

export class HTTPParser {
  [slot: number]: AnyFunction | null | undefined;
  #parser: Parser | undefined;
  #readsRequests = false;
  #maxHeaderSize: number | undefined;
  #url = '';
  #fault: Error | undefined;
  #thrown: [unknown] | undefined;
  /** What the last chunk held after a message that was cut short at its head. */
  #rest: Uint8Array | undefined;
  #hasSwitched = false;

  /** A throw ends the parsing, and is kept for whoever drives the parser. */
  #call(slot: number, ...args: unknown[]): unknown {
    try {
      return this.#thrown ? undefined : this[slot]?.(...args);
    } catch (error) {
      this.#thrown = [error];
      this.close();
      return undefined;
    }
  }

  #rethrow(): void {
    const thrown = this.#thrown;
    this.#thrown = undefined;
    if (thrown) throw thrown[0];
  }

  readonly #owner: MessageOwner = {
    onHead: (summary, text, fields) => {
      const number = methodOrStatusOf(summary);
      const line = this.#readsRequests
        ? [number, text, undefined, undefined]
        : [undefined, undefined, number, text];
      const upgrades = (summary & UPGRADES) !== 0;
      this.#url = this.#readsRequests ? text : '';
      this.#call(SLOTS.kOnMessageBegin);
      const verdict = this.#call(
        SLOTS.kOnHeadersComplete,
        majorOf(summary),
        minorOf(summary),
        unpackRaw(fields),
        ...line,
        upgrades,
        (summary & KEEPS_ALIVE) !== 0,
      );
      this.#hasSwitched = upgrades || verdict === SWITCHES;
      const endsHere = this.#hasSwitched || verdict === SKIPS_BODY;
      if (endsHere) this.#parser?.upgrade(false);
      if (endsHere || (summary & IS_WHOLE) !== 0) this.#call(SLOTS.kOnMessageComplete);
    },
    onBody: (chunk) => this.#call(SLOTS.kOnBody, chunk),
    onComplete: (trailers) => {
      if (trailers !== '') this.#call(SLOTS.kOnHeaders, unpackRaw(trailers), this.#url);
      this.#call(SLOTS.kOnMessageComplete);
    },
    onFault: (error) => {
      this.#fault = Object.assign(error, { message: 'Parse Error' });
    },
    onSwitched: (rest) => {
      this.#rest = rest;
    },
  };

  initialize(kind: number, _resource?: object, maxHeaderSize?: number): void {
    this.#readsRequests = kind === KINDS.REQUEST;
    this.#maxHeaderSize = maxHeaderSize;
    this.#restart();
  }

  #restart(): void {
    this.#parser = createParser(this.#readsRequests, { maxHeaderSize: this.#maxHeaderSize });
    this.#fault = undefined;
  }

  /** Gives the count of bytes that were parsed, or the error. */
  execute(chunk: Uint8Array): number | Error {
    for (let next: Uint8Array | undefined = chunk; next && this.#parser; ) {
      feed(this.#parser, this.#owner, next);
      next = this.#rest;
      this.#rest = undefined;
      this.#rethrow();
      if (next && this.#hasSwitched) return chunk.length - next.length;
      if (next) this.#restart();
    }
    return this.#fault ?? chunk.length;
  }

  finish(): Error | undefined {
    this.#fault = undefined;
    this.#parser?.end(this.#owner);
    this.#rethrow();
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
