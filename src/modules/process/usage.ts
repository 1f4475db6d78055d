// The figures that `process` reports about itself.
import * as binding from '#binding/system';
import { checkNumber, checkObject } from '#internal/arguments';
import { invalidArgValue } from '#internal/errors';
import { HELD_IMMEDIATES, schedule } from '#internal/schedule_state';
import { heldTimers } from '#timers/lists';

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

export function getActiveResourcesInfo(): string[] {
  return binding
    .activeResources()
    .concat(
      Array(heldTimers()).fill('Timeout'),
      Array(schedule[HELD_IMMEDIATES]).fill('Immediate'),
    );
}

const isRequest = (name: string): boolean => /Req|(?:Connect|Write|Shutdown)Wrap/.test(name);
const CLASS_OF_HANDLE: Record<string, string> = {
  TCPServerWrap: 'Server',
  TCPSocketWrap: 'Socket',
  PipeWrap: 'Socket',
  UDPWrap: 'Socket',
  TTYWrap: 'WriteStream',
  ProcessWrap: 'ChildProcess',
};

/** Monitoring libraries count these by their constructors' names; they are not the real objects. */
function standIn(name: string): object {
  const type = { [name]: class {} }[name];
  return new type();
}

export const _getActiveRequests = (): object[] =>
  binding.activeResources().filter(isRequest).map(standIn);
export const _getActiveHandles = (): object[] =>
  binding
    .activeResources()
    .filter((name) => !isRequest(name))
    .map((name) => standIn(CLASS_OF_HANDLE[name] ?? name));
