import { ignore } from './state';

/** Lets one task sleep until another has made progress. */
export class Gate {
  #wake: () => void = ignore;
  readonly #park = (resolve: () => void): void => {
    this.#wake = resolve;
  };

  /** Does nothing if nobody waits. */
  readonly open = (): void => this.#wake();

  wait(): Promise<void> {
    return new Promise(this.#park);
  }
}
