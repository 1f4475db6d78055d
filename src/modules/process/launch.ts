// Fills in `process` from the command line, in the main thread and in a worker alike.
import { getVariable, launch, makeEnv, millisecondsSinceStart } from '#binding/process';
import { codedError } from '#internal/errors';
import { defineLazyExports } from '#internal/lazy';
import { adoptOptions, flag, option } from '#internal/options';
import { defineFacts, process } from './object';

const SWITCHES = [
  ['--no-deprecation', 'noDeprecation'],
  ['--throw-deprecation', 'throwDeprecation'],
  ['--trace-deprecation', 'traceDeprecation'],
  ['--trace-warnings', 'traceProcessWarnings'],
] as const;

function disableProto(mode: string): void {
  const refuse = () => {
    throw codedError(
      Error,
      'ERR_PROTO_ACCESS',
      'The `Object.prototype.__proto__` accessor has been disabled',
    );
  };
  if (mode === 'delete') Reflect.deleteProperty(Object.prototype, '__proto__');
  else Object.defineProperty(Object.prototype, '__proto__', { get: refuse, set: refuse });
}

/** For `performance.nodeTiming`. */
export const milestones = { environment: 0, bootstrapComplete: 0 };

export function adoptLaunch(): void {
  milestones.environment = millisecondsSinceStart();
  const [execPath, argv0, execArgv, scriptWords, flags, pid] = launch();
  if (getVariable('NODE_PENDING_DEPRECATION') === '1') flags.push(['--pending-deprecation', []]);
  if (getVariable('NODE_PRESERVE_SYMLINKS') === '1') flags.push(['--preserve-symlinks', []]);
  adoptOptions(flags);
  if (flag('--no-experimental-sqlite')) require('#module/builtins').withdrawBuiltin('node:sqlite');
  if (flag('--no-experimental-websocket')) Reflect.deleteProperty(globalThis, 'WebSocket');
  if (flag('--no-experimental-global-navigator')) {
    for (const name of ['navigator', 'Navigator']) Reflect.deleteProperty(globalThis, name);
  }
  const snapshots = Number(option('--heapsnapshot-near-heap-limit'));
  if (snapshots > 0) require('#v8/index').default.setHeapSnapshotNearHeapLimit(snapshots);
  if (flag('--experimental-eventsource'))
    defineLazyExports(globalThis, { '#fetch/index': 'EventSource' }, () => false);
  Object.assign(process, { execPath, execArgv, argv: [execPath, ...scriptWords] });
  defineFacts(process, { argv0, pid });
  process.env = makeEnv();
  for (const [name, property] of SWITCHES) if (flag(name)) process[property] = true;

  if (!flag('--no-warnings') && getVariable('NODE_NO_WARNINGS') !== '1') {
    process.on('warning', (warning) => require('#process/warnings').printWarning(warning));
  }
  if (flag('--enable-source-maps')) process.setSourceMapsEnabled(true);
  if (flag('--report-on-signal') || flag('--report-uncaught-exception')) require('#process/report');
  const protoMode = option('--disable-proto');
  if (protoMode) disableProto(protoMode);
  milestones.bootstrapComplete = millisecondsSinceStart();
}
