// Checks what `spawn` and its relatives are given, and says what to start.
import {
  type AbortSignalLike,
  checkArray,
  checkBoolean,
  checkInt32,
  checkInteger,
  checkNumber,
  checkObject,
  checkString,
} from '#internal/arguments';
import { warnOnce } from '#internal/deprecate';
import { invalidArgType, invalidArgValue, unknownSignal } from '#internal/errors';
import { signalName, signalNumbers } from '#internal/signals';
import type { NativeError } from '#internal/system_errors';

export interface Options {
  cwd?: string;
  env?: Record<string, unknown>;
  argv0?: string;
  stdio?: unknown;
  detached?: boolean;
  uid?: number;
  gid?: number;
  shell?: boolean | string;
  windowsHide?: boolean;
  windowsVerbatimArguments?: boolean;
  serialization?: string;
  signal?: AbortSignalLike;
  timeout?: number;
  killSignal?: string | number;
  maxBuffer?: number;
  encoding?: string | null;
  input?: unknown;
  execPath?: string;
  execArgv?: string[];
  silent?: boolean;
}

/** What `ChildProcess.prototype.spawn` takes. `args` begins with the program's own name. */
export interface Command extends Options {
  file: string;
  args?: string[];
  envPairs?: string[];
}

/** A copy with no prototype, so that nothing on Object.prototype passes for an option. */
export const ownOptions = (options: unknown): Options =>
  Object.assign(Object.create(null), options);

export function checkNoNull(value: unknown, name: string): void {
  if (typeof value === 'string' && value.includes('\0')) {
    throw invalidArgValue(name, value, 'must be a string without null bytes');
  }
}

export function checkText(value: unknown, name: string): asserts value is string {
  checkString(value, name);
  checkNoNull(value, name);
}

export function pathFrom(value: unknown, name: string): string {
  let path = value;
  if (value instanceof Uint8Array) path = require('#buffer/index').Buffer.from(value).toString();
  else if (typeof value === 'object' && require('#url/file').isURL(value)) {
    path = require('#url/file').fileURLToPath(value);
  }
  if (typeof path !== 'string') throw invalidArgType(name, ['string', 'Buffer', 'URL'], value);
  if (!path.includes('\0')) return path;
  throw invalidArgValue(name, path, 'must be a string, Uint8Array, or URL without null bytes');
}

export function signalNumber(signal: unknown): number {
  const number = typeof signal === 'string' ? signalNumbers[signal.toUpperCase()] : signal;
  if (typeof number !== 'number' || !signalName(number)) throw unknownSignal(signal);
  return number;
}

export function killSignalOf({ killSignal }: Options): number {
  if (killSignal == null || typeof killSignal === 'string' || typeof killSignal === 'number') {
    return signalNumber(killSignal ?? 'SIGTERM');
  }
  throw invalidArgType('options.killSignal', ['string', 'number'], killSignal);
}

export function checkLimits({ timeout, maxBuffer }: Options): void {
  if (timeout != null) checkInteger(timeout, 'timeout', 0);
  if (maxBuffer != null) checkNumber(maxBuffer, 'options.maxBuffer', 0);
}

function pairsOf(env: Record<string, unknown>): string[] {
  const pairs = [];
  // Inherited variables count too.
  for (const name in env) {
    const value = env[name];
    if (value === undefined) continue;
    const pair = `${name}=${value}`;
    if (pair.includes('\0')) {
      checkNoNull(name, `options.env['${name}']`);
      checkNoNull(String(value), `options.env['${name}']`);
    }
    pairs.push(pair);
  }
  return pairs;
}

function checkOptions(options: Options): void {
  if (options.cwd != null) options.cwd = pathFrom(options.cwd, 'options.cwd');
  for (const name of ['detached', 'windowsHide', 'windowsVerbatimArguments'] as const) {
    if (options[name] != null) checkBoolean(options[name], `options.${name}`);
  }
  for (const name of ['uid', 'gid'] as const) {
    if (options[name] != null) checkInt32(options[name], `options.${name}`);
  }
  const { shell, argv0 } = options;
  if (shell != null && typeof shell !== 'boolean' && typeof shell !== 'string') {
    throw invalidArgType('options.shell', ['boolean', 'string'], shell);
  }
  checkNoNull(shell, 'options.shell');
  if (argv0 != null) checkText(argv0, 'options.argv0');
}

export function commandFrom(
  program: unknown,
  second: unknown,
  third: unknown,
): Required<Pick<Command, 'args' | 'envPairs'>> & Command {
  checkText(program, 'file');
  if (program === '') throw invalidArgValue('file', program, 'cannot be empty');
  if (second != null && typeof second !== 'object') throw invalidArgType('args', 'object', second);
  const hasArgs = second == null || Array.isArray(second);
  const given = hasArgs ? third : second;
  let args = Array.from((hasArgs && second) || [], (arg, index) => {
    checkNoNull(String(arg), `args[${index}]`);
    return String(arg);
  });
  if (given !== undefined) checkObject(given, 'options');
  const options = ownOptions(given);
  checkOptions(options);
  let file = program;
  if (options.shell) {
    if (args.length > 0) {
      warnOnce(
        'DEP0190',
        'Passing args to a child process with shell option true can lead to security ' +
          'vulnerabilities, as the arguments are not escaped, only concatenated.',
      );
    }
    args = ['-c', [program, ...args].join(' ')];
    file = options.shell === true ? '/bin/sh' : options.shell;
  }
  args.unshift(options.argv0 ?? file);
  return Object.assign(options, { file, args, envPairs: pairsOf(options.env || process.env) });
}

/** The command as the bindings take it. */
export function launchOf(command: Command, stdio: number[], extraPairs: string[] = []) {
  const { file, args = [], envPairs, cwd, uid, gid, detached } = command;
  if (envPairs !== undefined) checkArray(envPairs, 'options.envPairs');
  checkString(file, 'options.file');
  checkArray(args, 'options.args');
  return {
    file,
    args,
    env: [...(envPairs ?? pairsOf(process.env)), ...extraPairs],
    stdio,
    cwd: (typeof cwd === 'string' && cwd) || undefined,
    uid: uid == null ? undefined : uid >>> 0,
    gid: gid == null ? undefined : gid >>> 0,
    detached: Boolean(detached),
  };
}

/** Makes a failure name the program: "spawn git ENOENT". */
export function nameProgram(
  error: NativeError,
  call: string,
  { file, args = [] }: Command,
): NativeError {
  const syscall = `${call} ${file}`;
  const message = `${syscall} ${error.code}`;
  const stack = error.stack?.replace(error.message, () => message);
  return Object.assign(error, { message, stack, syscall, path: file, spawnargs: args.slice(1) });
}
