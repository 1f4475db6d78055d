// `process.report`. Packages with addons read it to tell glibc from musl.
import * as binding from '#binding/report';
import { checkBoolean, checkObject, checkString } from '#internal/arguments';
import { notProvided, unknownSignal } from '#internal/errors';
import { flag, option } from '#internal/options';
import { signalNumbers } from '#internal/signals';
import os from '#os/index';
import { diagnosticFileName } from '#binding/heap';
import v8 from '#v8/index';
import { identity } from '#worker_threads/identity';
import { writeDescriptor } from './output';
import { setFatalObserver } from './uncaught';

const settings = {
  compact: flag('--report-compact'),
  directory: option('--report-dir') ?? '',
  filename: option('--report-filename') ?? '',
  signal: option('--report-signal') ?? 'SIGUSR2',
  excludeEnv: flag('--report-exclude-env'),
  excludeNetwork: flag('--report-exclude-network'),
  reportOnFatalError: false,
  reportOnSignal: flag('--report-on-signal'),
  reportOnUncaughtException: flag('--report-uncaught-exception'),
};

function header(trigger: string, filename: string | null): object {
  const now = new Date();
  return {
    reportVersion: 5,
    event: 'JavaScript API',
    trigger,
    filename,
    dumpEventTime: now.toISOString().replace(/\.\d+/, ''),
    dumpEventTimeStamp: String(now.getTime()),
    processId: process.pid,
    threadId: identity.threadId,
    cwd: process.cwd(),
    commandLine: [process.argv0, ...process.execArgv, ...process.argv.slice(1)],
    nodejsVersion: process.version,
    ...binding.libcVersions(),
    wordSize: 64,
    arch: process.arch,
    platform: process.platform,
    componentVersions: { ...process.versions },
    release: { ...process.release },
    osName: os.type(),
    osRelease: os.release(),
    osVersion: os.version(),
    osMachine: os.machine(),
    cpus: os.cpus().map(({ model, speed, times }) => ({ model, speed, ...times })),
    ...(settings.excludeNetwork ? {} : { networkInterfaces: networkInterfaces() }),
    host: os.hostname(),
  };
}

const networkInterfaces = (): object[] =>
  Object.entries(os.networkInterfaces()).flatMap(([name, addresses]) =>
    addresses.map((address) => ({ name, ...address })),
  );

function describe(trigger: string, filename: string | null, error: unknown): object {
  const cause = error === undefined ? new Error('JavaScript Callstack') : error;
  checkObject(cause, 'err');
  const [message, ...frames] = String((cause as Error).stack ?? 'No stack.').split('\n');
  const properties = Object.entries(cause).map(([key, value]) => [key, String(value)]);
  const heap = v8.getHeapStatistics() as Record<string, number>;
  const usage = process.resourceUsage();
  return {
    header: header(trigger, filename),
    javascriptStack: {
      message,
      stack: frames.map((frame) => frame.trim()),
      errorProperties: Object.fromEntries(properties),
    },
    javascriptHeap: {
      totalMemory: heap.total_heap_size,
      totalCommittedMemory: heap.total_physical_size,
      availableMemory: heap.total_available_size,
      usedMemory: heap.used_heap_size,
      memoryLimit: heap.heap_size_limit,
      externalMemory: heap.external_memory,
    },
    resourceUsage: {
      free_memory: os.freemem(),
      total_memory: os.totalmem(),
      rss: process.memoryUsage.rss(),
      userCpuSeconds: usage.userCPUTime / 1e6,
      kernelCpuSeconds: usage.systemCPUTime / 1e6,
      maxRss: usage.maxRSS * 1024,
    },
    ...(settings.excludeEnv ? {} : { environmentVariables: { ...process.env } }),
    userLimits: Object.fromEntries(binding.userLimits()),
    sharedObjects: binding.sharedObjects(),
  };
}

export const report = {
  getReport: (error?: unknown): object => describe('GetReport', null, error),
  writeReport(first?: unknown, second?: unknown): string {
    const [given = '', error] = typeof first === 'object' && first ? ['', first] : [first, second];
    checkString(given, 'file');
    return write('API', given, error);
  },
};

function write(trigger: string, given: string, error?: unknown): string {
  const name = given || settings.filename || diagnosticFileName('report', 'json');
  const text = `${JSON.stringify(describe(trigger, name, error), null, settings.compact ? 0 : 2)}\n`;
  if (name === 'stdout' || name === 'stderr') {
    writeDescriptor(name === 'stdout' ? 1 : 2, text);
  } else {
    const path = require('#path/index').default.resolve(settings.directory, name);
    writeDescriptor(2, `\nWriting Node.js report to file: ${name}\n`);
    require('#fs/index').default.writeFileSync(path, text);
    writeDescriptor(2, 'Node.js report completed\n');
  }
  return name;
}

/** Nobody is there to catch a failure, and it must not hide what is being reported. */
function writeUnasked(trigger: string, error?: unknown): void {
  try {
    write(trigger, '', error);
  } catch (failure) {
    writeDescriptor(2, `The report could not be written: ${(failure as Error).message}\n`);
  }
}

const onSignal = () => writeUnasked('Signal');
let watchedSignal = '';

function applyTriggers(): void {
  process.off(watchedSignal, onSignal);
  watchedSignal = settings.signal;
  if (settings.reportOnSignal) process.on(watchedSignal, onSignal);
}

function onFatalException(error: unknown): void {
  if (settings.reportOnUncaughtException)
    writeUnasked('Exception', Object(error) === error ? error : { stack: String(error) });
}

for (const [name, initial] of Object.entries(settings)) {
  Object.defineProperty(report, name, {
    enumerable: true,
    get: () => Reflect.get(settings, name),
    set(value) {
      if (typeof initial === 'string') checkString(value, name);
      else checkBoolean(value, name.startsWith('reportOn') ? 'trigger' : name);
      if (name === 'signal' && !(`${value}` in signalNumbers)) throw unknownSignal(value);
      if (name === 'reportOnFatalError' && value) throw notProvided(`process.report.${name}`);
      Reflect.set(settings, name, value);
      applyTriggers();
    },
  });
}
applyTriggers();
setFatalObserver(onFatalException);
