// `process.report`, on request only. Packages with addons read it to tell glibc from musl.
import * as binding from '#binding/report';
import { checkObject, checkString } from '#internal/arguments';
import { notProvided } from '#internal/errors';
import os from '#os/index';
import v8, { diagnosticFileName } from '#v8/index';
import { identity } from '#worker_threads/identity';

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
    ...(report.excludeNetwork ? {} : { networkInterfaces: networkInterfaces() }),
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
    ...(report.excludeEnv ? {} : { environmentVariables: { ...process.env } }),
    sharedObjects: binding.sharedObjects(),
  };
}

export const report = {
  compact: false,
  directory: '',
  filename: '',
  excludeEnv: false,
  excludeNetwork: false,
  getReport: (error?: unknown): object => describe('GetReport', null, error),
  writeReport(first?: unknown, second?: unknown): string {
    const [given = '', error] = typeof first === 'object' && first ? ['', first] : [first, second];
    checkString(given, 'file');
    const name = given || report.filename || diagnosticFileName('report', 'json');
    const text = `${JSON.stringify(describe('API', name, error), null, report.compact ? 0 : 2)}\n`;
    if (name === 'stdout' || name === 'stderr') {
      require('#process/output').writeDescriptor(name === 'stdout' ? 1 : 2, text);
    } else {
      const path = require('#path/index').default.resolve(report.directory, name);
      require('#fs/index').default.writeFileSync(path, text);
    }
    return name;
  },
};

for (const name of ['reportOnFatalError', 'reportOnSignal', 'reportOnUncaughtException']) {
  Object.defineProperty(report, name, {
    enumerable: true,
    get: () => false,
    set(wanted) {
      if (wanted) throw notProvided(`process.report.${name}`);
    },
  });
}
