// The figures that `process` reports about itself.
import * as binding from '#binding/system';
import { checkNumber, checkObject } from '#internal/arguments';
import { invalidArgValue } from '#internal/errors';

export interface CpuUsage {
  user: number;
  system: number;
}

export function cpuSince([user, system]: number[], previous: unknown): CpuUsage {
  const usage = { user, system };
  if (!previous) return usage;
  checkObject(previous, 'prevValue');
  for (const key of ['user', 'system'] as const) {
    const value = (previous as CpuUsage)[key];
    checkNumber(value, `prevValue.${key}`);
    if (!(value >= 0 && value <= Number.MAX_SAFE_INTEGER)) {
      throw invalidArgValue(`prevValue.${key}`, value, 'is invalid', RangeError);
    }
    usage[key] -= value;
  }
  return usage;
}

export const cpuUsage = (previous?: CpuUsage): CpuUsage =>
  cpuSince(binding.resourceUsage(false), previous);
export const threadCpuUsage = (previous?: CpuUsage): CpuUsage =>
  cpuSince(binding.resourceUsage(true), previous);

const USAGE_FIELDS = `userCPUTime systemCPUTime maxRSS sharedMemorySize unsharedDataSize
  unsharedStackSize minorPageFault majorPageFault swappedOut fsRead fsWrite ipcSent ipcReceived
  signalsCount voluntaryContextSwitches involuntaryContextSwitches`.split(/\s+/);

export function resourceUsage(): Record<string, number> {
  const figures = binding.resourceUsage(false);
  return Object.fromEntries(USAGE_FIELDS.map((name, index) => [name, figures[index]]));
}

export function memoryUsage(): Record<string, number> {
  const [heapTotal, heapUsed, external, arrayBuffers] = binding.heapUsage();
  return { rss: binding.residentBytes(), heapTotal, heapUsed, external, arrayBuffers };
}
memoryUsage.rss = (): number => binding.residentBytes();

export const constrainedMemory = (): number => binding.constrainedMemory();

export function availableMemory(): number {
  const free = require('#os/index').default.freemem();
  const limit = constrainedMemory();
  return limit > 0 ? Math.max(0, Math.min(free, limit - binding.residentBytes())) : free;
}
