import { type CollectionLog, startLog } from '#binding/collections';

type Figures = Array<[string, number]>;

const inCamelCase = (figures: Figures): object =>
  Object.fromEntries(
    figures.map(([name, value]) => [name.replace(/_./g, (pair) => pair[1].toUpperCase()), value]),
  );

const describe = ([heap, spaces]: [Figures, Array<[string, Figures]>]) => ({
  heapStatistics: inCamelCase(heap),
  heapSpaceStatistics: spaces.map(([spaceName, each]) => ({ spaceName, ...inCamelCase(each) })),
});

export class GCProfiler {
  #running: { log: CollectionLog; startTime: number } | undefined;

  start(): void {
    this.#running ??= { log: startLog(), startTime: Date.now() };
  }

  stop(): object | undefined {
    if (this.#running === undefined) return undefined;
    const { log, startTime } = this.#running;
    this.#running = undefined;
    const statistics = log.stop().map(([gcType, before, cost, after]) => ({
      gcType,
      beforeGC: describe(before),
      cost,
      afterGC: describe(after),
    }));
    return { version: 1, startTime, statistics, endTime: Date.now() };
  }

  [Symbol.dispose](): void {
    this.stop();
  }
}
