import * as binding from '#binding/heap';
import * as profiling from '#binding/profiling';
import { absentMembers } from '#internal/absent';
import {
  checkFunction,
  checkObject,
  checkOneOf,
  checkString,
  checkUint32,
} from '#internal/arguments';
import { inspectValue, plainError } from '#internal/errors';
import { defineLazyExports } from '#internal/lazy';
import { adoptOptions } from '#internal/options';
import { cpuProfileOptions, heapProfileOptions, snapshotOptions } from './options';

function outsideSnapshot(): never {
  throw plainError(
    'ERR_NOT_BUILDING_SNAPSHOT',
    'Operation cannot be invoked when not building startup snapshot',
  );
}

/** Only the first `stop` gives the profile. */
function profileHandle(finish: () => string): Disposable & { stop(): string | undefined } {
  let isRunning = true;
  const stop = () => {
    if (!isRunning) return undefined;
    isRunning = false;
    return finish();
  };
  return { stop, [Symbol.dispose]: stop };
}

const v8 = {
  cachedDataVersionTag: (): number => binding.cachedDataVersionTag(),
  getHeapStatistics: (): object => Object.fromEntries(binding.heapStatistics()),
  getHeapCodeStatistics: (): object => Object.fromEntries(binding.codeStatistics()),
  getHeapSpaceStatistics: (): object[] =>
    binding
      .spaceStatistics()
      .map(([name, figures]) => ({ space_name: name, ...Object.fromEntries(figures) })),
  getHeapSnapshot(options?: unknown): object {
    const pieces = binding.takeSnapshot(snapshotOptions(options));
    return require('#stream/index').default.Readable.from(pieces, { objectMode: false });
  },
  writeHeapSnapshot(filename: unknown = binding.usualSnapshotPath(), options?: unknown): string {
    const path = require('#fs/arguments').toPath(filename);
    binding.writeSnapshot(path, snapshotOptions(options));
    return String(path);
  },
  setFlagsFromString(flags: unknown): void {
    checkString(flags, 'flags');
    // V8 would abort without asking the program's capture callback.
    const others = flags.replace(/--abort[-_]on[-_]uncaught[-_]exception(?!\S)/g, '');
    if (others !== flags) adoptOptions([['--abort-on-uncaught-exception', []]]);
    binding.setFlags(others);
  },
  isStringOneByteRepresentation(content: unknown): boolean {
    checkString(content, 'content');
    return binding.isOneByte(content);
  },
  startupSnapshot: {
    isBuildingSnapshot: (): boolean => false,
    addSerializeCallback: outsideSnapshot,
    addDeserializeCallback: outsideSnapshot,
    setDeserializeMainFunction: outsideSnapshot,
  },
  startCpuProfile(options?: unknown): object {
    const id = profiling.startCpuProfile(cpuProfileOptions(options));
    return profileHandle(() => profiling.stopCpuProfile(id));
  },
  startHeapProfile(options?: unknown): object {
    profiling.startHeapProfile(heapProfileOptions(options));
    return profileHandle(() => profiling.stopHeapProfile());
  },
  getCppHeapStatistics(type: unknown = 'detailed'): object {
    checkOneOf(type, 'type', ['brief', 'detailed']);
    const totals = Object.fromEntries(binding.cppHeapStatistics());
    return { ...totals, space_statistics: [], type_names: [], detail_level: type };
  },
  queryObjects(type: unknown, options: unknown = {}): number | string[] {
    checkFunction(type, 'constructor');
    checkObject(options, 'options');
    const { format = 'count' } = options as { format?: unknown };
    checkOneOf(format, 'options.format', ['count', 'summary']);
    const found = binding.findInstances(type.prototype);
    return format === 'count'
      ? found.length
      : found.map((item) => inspectValue(item, { depth: 0 }));
  },
  // As on Node when no coverage is being collected, which here is always.
  takeCoverage(): void {},
  stopCoverage(): void {},
  setHeapSnapshotNearHeapLimit(limit: unknown): void {
    checkUint32(limit, 'limit', 1);
    binding.snapshotNearLimit(limit);
  },
  ...absentMembers('v8', 'setHeapProfileNearHeapLimit'),
};
defineLazyExports(v8, {
  '#v8/gc_profiler': 'GCProfiler',
  '#v8/promise_hooks': 'promiseHooks',
  '#v8/serialization':
    'Serializer Deserializer DefaultSerializer DefaultDeserializer serialize deserialize',
});
export default v8;
