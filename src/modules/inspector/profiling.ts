// The commands of the inspector's protocol that V8's profilers can answer without it.
import { takeSnapshot } from '#binding/heap';
import * as binding from '#binding/profiling';
import { cpuProfileOptions, heapProfileOptions, snapshotOptions } from '#v8/options';

type Parameters = Record<string, unknown>;
export type Commands = Record<string, ((parameters: Parameters) => unknown) | undefined>;

/** One session's commands. Each throws what it cannot do. */
export function profilingCommands(notify: (method: string, params: object) => void): Commands {
  let sampleInterval: number | undefined;
  let cpuProfile: number | undefined;
  let isSamplingHeap = false;

  function stopCpuProfile(): object {
    if (cpuProfile === undefined) throw new Error('No recording profiles found');
    const text = binding.stopCpuProfile(cpuProfile);
    cpuProfile = undefined;
    return { profile: JSON.parse(text) };
  }

  function stopHeapProfile(): object {
    if (!isSamplingHeap) throw new Error('V8 sampling heap profiler was not started.');
    isSamplingHeap = false;
    return { profile: JSON.parse(binding.stopHeapProfile()) };
  }

  return {
    'Profiler.enable'() {},
    'Profiler.disable': () => void (cpuProfile === undefined || stopCpuProfile()),
    'Profiler.setSamplingInterval'({ interval }) {
      sampleInterval = Number(interval) / 1000;
    },
    'Profiler.start'() {
      cpuProfile ??= binding.startCpuProfile(cpuProfileOptions({ sampleInterval }));
    },
    'Profiler.stop': stopCpuProfile,
    'HeapProfiler.enable'() {},
    'HeapProfiler.disable': () => void (isSamplingHeap && stopHeapProfile()),
    'HeapProfiler.startSampling'({ samplingInterval = 32768, stackDepth = 128, ...rest }) {
      if (isSamplingHeap) return;
      const options = { ...rest, sampleInterval: samplingInterval, stackDepth };
      binding.startHeapProfile(heapProfileOptions(options));
      isSamplingHeap = true;
    },
    'HeapProfiler.stopSampling': stopHeapProfile,
    'HeapProfiler.takeHeapSnapshot'({ exposeInternals, captureNumericValue: exposeNumericValues }) {
      for (const piece of takeSnapshot(snapshotOptions({ exposeInternals, exposeNumericValues })))
        notify('HeapProfiler.addHeapSnapshotChunk', { chunk: piece.toString() });
    },
  };
}
