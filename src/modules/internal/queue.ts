const NO_SLOTS: never[] = [];

/** First in, first out, at a constant cost for each item. It takes no room until it is used. */
export class Queue<T> {
  size = 0;
  /** A ring, whose length is a power of two. */
  #slots: Array<T | undefined> = NO_SLOTS;
  #head = 0;

  /** Only while there is an item. */
  get first(): T {
    return this.#slots[this.#head] as T;
  }

  push(item: T): void {
    if (this.size === this.#slots.length) this.#grow();
    this.#slots[(this.#head + this.size++) & (this.#slots.length - 1)] = item;
  }

  /** Only while there is an item. */
  shift(): T {
    const slots = this.#slots;
    const item = slots[this.#head] as T;
    slots[this.#head] = undefined;
    this.#head = (this.#head + 1) & (slots.length - 1);
    if (--this.size === 0 && slots.length > 1024) this.clear();
    return item;
  }

  clear(): void {
    this.#slots = NO_SLOTS;
    this.#head = this.size = 0;
  }

  #grow(): void {
    const slots = this.#slots;
    if (slots === NO_SLOTS) {
      this.#slots = [undefined, undefined, undefined, undefined];
      return;
    }
    // The items that had wrapped round move to just past the old end.
    for (let index = 0; index < this.size; index++) {
      slots.push(index < this.#head ? slots[index] : undefined);
    }
    slots.fill(undefined, 0, this.#head);
  }
}
