// The options of heap snapshots and profiles, for this thread or a worker.
import {
  checkBoolean,
  checkInt32,
  checkInteger,
  checkNumber,
  checkObject,
  checkUint32,
} from '#internal/arguments';

type Options = Record<string, unknown>;

function switchesOf<Name extends string>(options: unknown, ...names: Name[]) {
  checkObject(options, 'options');
  const switches = {} as Record<Name, boolean>;
  for (const name of names) {
    const { [name]: value = false } = options as Options;
    checkBoolean(value, `options.${name}`);
    switches[name] = value as boolean;
  }
  return switches;
}

export const snapshotOptions = (options: unknown = {}) =>
  switchesOf(options, 'exposeInternals', 'exposeNumericValues');

export function cpuProfileOptions(options: unknown = {}) {
  checkObject(options, 'options');
  const { sampleInterval = 0, maxBufferSize = 2 ** 32 - 1 } = options as Options;
  checkNumber(sampleInterval, 'options.sampleInterval', 0, (2 ** 31 - 1) / 1000);
  checkUint32(maxBufferSize, 'options.maxBufferSize', 1);
  return { sampleInterval, maxBufferSize };
}

export function heapProfileOptions(options: unknown = {}) {
  const switches = switchesOf(
    options,
    'forceGC',
    'includeObjectsCollectedByMajorGC',
    'includeObjectsCollectedByMinorGC',
  );
  const { sampleInterval = 512 * 1024, stackDepth = 16 } = options as Options;
  checkInteger(sampleInterval, 'options.sampleInterval', 1);
  checkInt32(stackDepth, 'options.stackDepth', 0);
  return { sampleInterval, stackDepth, ...switches };
}
