// Makes `Atomics.wait` spin briefly first. Anything unusual goes straight to V8's own functions.
import { notifySpinners, spinForNotification } from '#binding/atomics';

type Cells = Int32Array<SharedArrayBuffer>;

const isCell = (cells: unknown, index: unknown): cells is Cells =>
  cells instanceof Int32Array &&
  ArrayBuffer.isView(cells) &&
  typeof index === 'number' &&
  index === index >>> 0;

/** Runs in every thread that has or is a worker, before any can wait on another. */
function install(): void {
  const { wait, notify } = Atomics;
  Object.assign(Atomics, {
    wait(cells: Cells, index: number, value: number, timeout?: number): string {
      const isLong = timeout === undefined || (typeof timeout === 'number' && timeout >= 1);
      const spins =
        isLong && isCell(cells, index) && typeof value === 'number' && value === (value | 0);
      return spins && spinForNotification(cells, index, value)
        ? 'ok'
        : wait(cells, index, value, timeout);
    },
    notify(cells: Cells, index: number, count?: number): number {
      const parked = notify(cells, index, count); // They have waited longest.
      if (!isCell(cells, index) || (count !== undefined && typeof count !== 'number'))
        return parked;
      return parked + notifySpinners(cells, index, (count ?? Number.POSITIVE_INFINITY) - parked);
    },
  });
}

if (typeof Atomics === 'object') install();
