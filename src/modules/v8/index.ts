import * as binding from '#binding/heap';
import * as profiling from '#binding/profiling';
import { checkString } from '#internal/arguments';
import { notProvided, plainError } from '#internal/errors';
import { defineLazyExports } from '#internal/lazy';

let snapshotCount = 0;

function defaultSnapshotName(): string {
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString();
  const stamp = local.slice(0, 19).replace(/[-:]/g, '').replace('T', '.');
  const { threadId } = require('#worker_threads/identity').identity;
  return `Heap.${stamp}.${process.pid}.${threadId}.${String(++snapshotCount).padStart(3, '0')}.heapsnapshot`;
}

const refusing = (name: string) =>
  function refuse(): never {
    throw notProvided(`v8.${name}`);
  };

function outsideSnapshot(): never {
  throw plainError(
    'ERR_NOT_BUILDING_SNAPSHOT',
    'Operation cannot be invoked when not building startup snapshot',
  );
}

export const getHeapStatistics = (): object => Object.fromEntries(binding.heapStatistics());
export const takeSnapshot = (): Uint8Array[] => binding.takeSnapshot();

const v8 = {
  cachedDataVersionTag: (): number => binding.cachedDataVersionTag(),
  getHeapStatistics,
  getHeapCodeStatistics: (): object => Object.fromEntries(binding.codeStatistics()),
  getHeapSpaceStatistics: (): object[] =>
    binding
      .spaceStatistics()
      .map(([name, figures]) => ({ space_name: name, ...Object.fromEntries(figures) })),
  getHeapSnapshot: (): object =>
    require('#stream/index').default.Readable.from(takeSnapshot(), { objectMode: false }),
  writeHeapSnapshot(filename: unknown = defaultSnapshotName()): string {
    const isUrl = require('#url/file').isURL(filename);
    const path = isUrl ? require('#url/file').fileURLToPath(filename) : filename;
    if (!ArrayBuffer.isView(path)) checkString(path, 'path');
    binding.writeSnapshot(path);
    return String(path);
  },
  setFlagsFromString(flags: unknown): void {
    checkString(flags, 'flags');
    binding.setFlags(flags);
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
  startCpuProfile(): Disposable & { stop(): string } {
    const id = profiling.startCpuProfile();
    let profile: string | undefined;
    const stop = () => (profile ??= profiling.stopCpuProfile(id));
    return { stop, [Symbol.dispose]: stop };
  },
  ...Object.fromEntries(
    'GCProfiler getCppHeapStatistics queryObjects setHeapSnapshotNearHeapLimit stopCoverage takeCoverage'
      .split(' ')
      .map((name) => [name, refusing(name)]),
  ),
};
defineLazyExports(v8, {
  '#v8/promise_hooks': 'promiseHooks',
  '#v8/serialization':
    'Serializer Deserializer DefaultSerializer DefaultDeserializer serialize deserialize',
});
export default v8;
