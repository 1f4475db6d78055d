export interface Ranked {
  expiry: number;
  /** Breaks ties. */
  serial: number;
}

const precedes = (a: Ranked, b: Ranked): boolean =>
  a.expiry < b.expiry || (a.expiry === b.expiry && a.serial < b.serial);

/** A binary heap with the earliest item first. */
export class ListHeap<Item extends Ranked> {
  items: Item[] = [];

  add(item: Item): void {
    const { items } = this;
    let position = items.length;
    for (let parent = (position - 1) >> 1; position > 0; parent = (position - 1) >> 1) {
      if (!precedes(item, items[parent])) break;
      items[position] = items[parent];
      position = parent;
    }
    items[position] = item;
  }

  removeFirst(): void {
    const last = this.items.pop();
    if (last !== undefined && this.items.length > 0) this.replaceFirst(last);
  }

  /** Also the way to move the first item after its rank has grown. */
  replaceFirst(item: Item): void {
    const { items } = this;
    let position = 0;
    for (let child = 1; child < items.length; child = 2 * position + 1) {
      if (child + 1 < items.length && precedes(items[child + 1], items[child])) child++;
      if (!precedes(items[child], item)) break;
      items[position] = items[child];
      position = child;
    }
    items[position] = item;
  }
}
