// node:os.
import * as binding from '#binding/os';
import { isEncoding } from '#buffer/encodings';
import type { Buffer } from '#buffer/index';
import { checkInt32 } from '#internal/arguments';
import { type NativeError, wrappedSystemError } from '#internal/system_errors';
import { constants } from './constants';

/** This module reports the system's failures as ERR_SYSTEM_ERROR. */
function asking<Result>(question: () => Result): Result {
  try {
    return question();
  } catch (error) {
    const { errno, code = '', syscall = '', message } = error as NativeError;
    const wording = /: (.*),/.exec(message)?.[1] ?? message;
    throw wrappedSystemError('ERR_SYSTEM_ERROR', 'A system error occurred', {
      errno,
      code,
      message: wording,
      syscall,
    });
  }
}

function userInfo(options?: { encoding?: string } | null) {
  const encoding = options?.encoding;
  const text = (bytes: Buffer) =>
    encoding === 'buffer' ? bytes : bytes.toString(isEncoding(encoding) ? encoding : 'utf8');
  const { uid, gid, username, homedir, shell } = asking(binding.currentUser);
  return {
    __proto__: null,
    uid,
    gid,
    username: text(username),
    homedir: text(homedir),
    shell: text(shell),
  };
}

function networkInterfaces() {
  const byName: Record<string, object[]> = {};
  for (const { name, prefix, scopeid, ...rest } of asking(binding.interfaceAddresses)) {
    byName[name] ??= [];
    byName[name].push({
      ...rest,
      cidr: `${rest.address}/${prefix}`,
      ...(scopeid === undefined ? {} : { scopeid }),
    });
  }
  return byName;
}

const kernel = binding.kernel();

const getters = {
  arch: (): string => process.arch,
  availableParallelism: (): number => binding.cpuQuota(),
  endianness: (): string => (new Uint8Array(Uint16Array.of(1).buffer)[0] === 1 ? 'LE' : 'BE'),
  freemem: (): number => binding.memory('MemAvailable:'),
  homedir: (): string => process.env.HOME ?? (userInfo().homedir as string),
  hostname: (): string => binding.hostname(),
  machine: (): string => kernel.machine,
  platform: (): string => process.platform,
  release: (): string => kernel.release,
  tmpdir: (): string =>
    (process.env.TMPDIR || process.env.TMP || process.env.TEMP || '/tmp').replace(/(?<=.)\/$/, ''),
  totalmem: (): number => binding.memory('MemTotal:'),
  type: (): string => kernel.type,
  uptime: (): number => binding.uptime(),
  version: (): string => kernel.version,
};
for (const getter of Object.values(getters))
  Object.assign(getter, { [Symbol.toPrimitive]: () => getter() });

const os = {
  ...getters,
  cpus: () => binding.processors(),
  loadavg: () => binding.loadAverage(),
  networkInterfaces,
  userInfo,
  getPriority(pid: unknown = 0): number {
    checkInt32(pid, 'pid');
    return asking(() => binding.priority(pid));
  },
  setPriority(first: unknown, second?: unknown): void {
    const [pid, priority] = second === undefined ? [0, first] : [first, second];
    checkInt32(pid, 'pid');
    checkInt32(priority, 'priority', -20, 19);
    asking(() => binding.setPriority(pid, priority));
  },
  constants,
  EOL: '\n',
  devNull: '/dev/null',
};
Object.defineProperties(os, {
  constants: { writable: false, configurable: false },
  EOL: { writable: false },
  devNull: { writable: false },
});

export default os;
