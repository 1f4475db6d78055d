// The `process` object as the snapshot holds it. main.ts adds what differs from run to run.
import * as binding from '#binding/process';
import { EventEmitter, type EventName } from '#events/emitter';
import { checkArray } from '#internal/arguments';
import { callableClass } from '#internal/callable_class';
import { outOfRange, rangeError } from '#internal/errors';
import intrinsics from '#internal/intrinsics';
import { defineLazyExports } from '#internal/lazy';
import { nextTick, runTicks } from '#internal/ticks';
import { exit, exitCodeProperty, reallyExit } from './exit';
import { markStreamInUse, ownGetters } from './output';
import {
  addUncaughtExceptionCaptureCallback,
  hasUncaughtExceptionCaptureCallback,
  offerUncaught,
  setUncaughtExceptionCaptureCallback,
} from './uncaught';

const LAZY_MEMBERS = {
  '#process/activity': 'getActiveResourcesInfo _getActiveRequests _getActiveHandles',
  '#process/control': `abort chdir umask execve getuid geteuid getgid getegid getgroups setuid
    seteuid setgid setegid setgroups initgroups`,
  '#process/description': 'config features allowedNodeEnvironmentFlags',
  '#process/env_files': 'loadEnvFile',
  '#process/extras':
    'getBuiltinModule ref unref _rawDebug setSourceMapsEnabled openStdin _preload_modules',
  '#process/finalization': 'finalization',
  '#process/legacy_binding': 'binding',
  '#process/report': 'report',
  '#process/signals': 'kill _kill',
  '#process/usage':
    'cpuUsage threadCpuUsage resourceUsage memoryUsage constrainedMemory availableMemory',
};
type LazyMembers = Units['#process/activity'] &
  Units['#process/control'] &
  Units['#process/description'] &
  Units['#process/extras'] &
  Units['#process/signals'] &
  Units['#process/usage'];

type Members = typeof facts & typeof members;
type Stdio = Units['#tty/stdio'];

export interface Process extends EventEmitter, LazyMembers, Members {
  argv: string[];
  argv0: string;
  execArgv: string[];
  execPath: string;
  pid: number;
  ppid: number;
  title: string;
  env: Record<string, string | undefined>;
  exitCode: number | undefined;
  stdout: ReturnType<Stdio['getStdout']>;
  stderr: ReturnType<Stdio['getStderr']>;
  stdin: ReturnType<Stdio['getStdin']>;
  noDeprecation?: boolean;
  throwDeprecation?: boolean;
  traceDeprecation?: boolean;
  traceProcessWarnings?: boolean;
  mainModule?: object;
  connected?: boolean;
  channel?: unknown;
  send?: AnyFunction;
  disconnect?: AnyFunction;
}

const clock = new Float64Array(new ArrayBuffer(16));

function hrtime(since?: unknown): [number, number] {
  binding.readTime(clock);
  if (since === undefined) return [clock[0], clock[1]];
  checkArray(since, 'time');
  if (since.length !== 2) throw outOfRange('time', '2', since.length);
  const seconds = clock[0] - (since[0] as number);
  const nanoseconds = clock[1] - (since[1] as number);
  return nanoseconds < 0 ? [seconds - 1, nanoseconds + 1e9] : [seconds, nanoseconds];
}
hrtime.bigint = (): bigint => binding.nanoseconds();

/** Read-only, though a test may redefine them. */
export function defineFacts<Facts extends object>(target: object, values: Facts): Facts {
  for (const [key, value] of Object.entries(values))
    Object.defineProperty(target, key, { value, enumerable: true, configurable: true });
  return target as Facts;
}

let debugPort = 9229;

function setDebugPort(given: unknown): void {
  const port = (given as number) | 0;
  if (port !== 0 && (port < 1024 || port > 65535))
    throw rangeError('ERR_OUT_OF_RANGE', 'process.debugPort must be 0 or in range 1024 to 65535');
  debugPort = port;
}

const versions = defineFacts<Record<string, string>>({}, Object.fromEntries(binding.versions()));

const facts = {
  version: `v${versions.node}`,
  versions,
  arch: 'x64',
  platform: 'linux',
  release: defineFacts({}, { name: 'node' }),
};

const folder = { path: '', changes: -1 };

/** As on Node, it is remembered until `chdir`, even if the folder is renamed or removed. */
function cwd(): string {
  const changes = binding.folderChanges();
  if (changes !== folder.changes) Object.assign(folder, { path: binding.cwd(), changes });
  return folder.path;
}

const members = {
  domain: null as unknown,
  _exiting: false,
  nextTick,
  hrtime,
  exit,
  reallyExit,
  addUncaughtExceptionCaptureCallback,
  setUncaughtExceptionCaptureCallback,
  hasUncaughtExceptionCaptureCallback,
  _fatalException: offerUncaught,
  _tickCallback: runTicks,
  cwd,
  uptime: (): number => binding.millisecondsSinceStart() / 1000,
  emitWarning: (warning: unknown, ...args: unknown[]): void =>
    require('#process/warnings').emitWarning(warning, ...args),
  dlopen: (module: { exports: unknown }, filename: string, flags?: number): void =>
    require('#napi/load').dlopen(module, filename, flags),
};

// Node's `process` is an instance of a constructor with this name, which Jest calls on a copy.
const Constructor = callableClass(
  function process(this: EventEmitter) {
    EventEmitter.call(this);
  },
  class extends EventEmitter {},
);
export const process: Process = Object.setPrototypeOf(intrinsics.process, Constructor.prototype);
Constructor.call(process);
Object.assign(defineFacts(process, facts), members);

/** Where the three standard streams come from. A worker has its own. */
export const stdio: {
  source: () => Record<'getStdout' | 'getStderr' | 'getStdin', () => unknown>;
} = {
  source: () => require('#tty/stdio'),
};

function standardStream(fd: 0 | 1 | 2, getter: 'getStdout' | 'getStderr' | 'getStdin') {
  const get = () => {
    if (fd !== 0) markStreamInUse(fd);
    return stdio.source()[getter]();
  };
  ownGetters[fd] = get;
  return { get, enumerable: true, configurable: true };
}

const computed = (get: () => unknown, set?: (value: unknown) => void) => ({
  get,
  set,
  enumerable: true,
  configurable: true,
});

Object.defineProperties(process, {
  [Symbol.toStringTag]: { value: 'process', writable: true },
  exitCode: exitCodeProperty,
  stdin: standardStream(0, 'getStdin'),
  stdout: standardStream(1, 'getStdout'),
  stderr: standardStream(2, 'getStderr'),
  ppid: computed(binding.parentId, () => {}),
  title: computed(binding.title, (title) => binding.setTitle(`${title}`)),
  debugPort: computed(() => debugPort, setDebugPort),
  sourceMapsEnabled: computed(() => require('#module/source_maps').getSourceMapsSupport().enabled),
});
defineLazyExports(process, LAZY_MEMBERS);

const isSignal = (name: EventName): name is `SIG${string}` =>
  typeof name === 'string' && name.startsWith('SIG');

function setListening(name: EventName, listens: boolean): void {
  if (isSignal(name)) require('#process/signals').setWatched(name, listens);
  else if (name === 'workerMessage')
    require('#worker_threads/thread_messages').setListening(listens);
}

process.on('newListener', (name: EventName) => setListening(name, true));
process.on('removeListener', (name: EventName) =>
  setListening(name, process.listenerCount(name) > 0),
);
