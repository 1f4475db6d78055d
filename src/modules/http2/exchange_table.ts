import type { Exchange } from './exchange';

// A peer chooses its streams' ids, so it must not know which of them collide.
const MULTIPLIER = (Math.random() * 2 ** 32) | 1;
const FIRST_BITS = 3;

/**
 * A session's open streams, by id. A Map would not do: its outgrown tables point to their
 * successors, so once one is old, every later stream survives the young collections.
 */
export class ExchangeTable {
  size = 0;
  #bits = FIRST_BITS;
  #chains = new Array<Exchange | undefined>(1 << FIRST_BITS).fill(undefined);

  #placeOf(id: number): number {
    return Math.imul(id, MULTIPLIER) >>> (32 - this.#bits);
  }

  #link(exchange: Exchange): void {
    const place = this.#placeOf(exchange.id);
    exchange.nextInChain = this.#chains[place];
    this.#chains[place] = exchange;
  }

  get(id: number): Exchange | undefined {
    let found = this.#chains[this.#placeOf(id)];
    while (found !== undefined && found.id !== id) found = found.nextInChain;
    return found;
  }

  add(exchange: Exchange): void {
    if (this.size === this.#chains.length) {
      const all = this.values();
      this.#chains = new Array(1 << ++this.#bits).fill(undefined);
      for (const kept of all) this.#link(kept);
    }
    this.size++;
    this.#link(exchange);
  }

  remove(exchange: Exchange): void {
    const place = this.#placeOf(exchange.id);
    let before = this.#chains[place];
    if (before === exchange) this.#chains[place] = exchange.nextInChain;
    else {
      while (before !== undefined && before.nextInChain !== exchange) before = before.nextInChain;
      if (before === undefined) return;
      before.nextInChain = exchange.nextInChain;
    }
    exchange.nextInChain = undefined;
    this.size--;
  }

  /** A copy, oldest first. */
  values(): Exchange[] {
    const all = [];
    for (const first of this.#chains)
      for (let next = first; next !== undefined; next = next.nextInChain) all.push(next);
    return all.sort((left, right) => left.id - right.id);
  }
}
