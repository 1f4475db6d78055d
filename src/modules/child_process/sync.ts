// The forms that wait for the child.
import * as binding from '#binding/child_process';
import { Buffer } from '#buffer/index';
import { invalidArgType } from '#internal/errors';
import { signalName } from '#internal/signals';
import type { NativeError } from '#internal/system_errors';
import { DEFAULT_MAX_BUFFER, execArguments, execFileArguments } from './exec_arguments';
import {
  checkLimits,
  commandFrom,
  killSignalOf,
  launchOf,
  nameProgram,
  type Options,
} from './options';
import { planStdio } from './stdio';

type Output = Uint8Array | string | null;

export interface SyncResult {
  error?: NativeError;
  status: number | null;
  signal: string | null;
  output: Output[] | null;
  pid: number;
  stdout: Output | undefined;
  stderr: Output | undefined;
}

function inputOf({ input, encoding }: Options): ArrayBufferView | undefined {
  if (!input) return undefined;
  if (ArrayBuffer.isView(input)) return input;
  if (typeof input === 'string')
    return Buffer.from(input, encoding === 'buffer' ? undefined : (encoding ?? undefined));
  throw invalidArgType('options.stdio[0]', ['Buffer', 'TypedArray', 'DataView', 'string'], input);
}

export function spawnSync(file: unknown, args?: unknown, options?: unknown): SyncResult {
  const command = commandFrom(file, args, options);
  checkLimits(command);
  const killSignal = killSignalOf(command);
  const { sources } = planStdio(command.stdio, true);
  const input = inputOf(command);
  if (input) sources[0] = binding.PIPE;
  const { timeout, encoding } = command;
  const maxBuffer = ('maxBuffer' in command ? command.maxBuffer : DEFAULT_MAX_BUFFER) || Infinity;
  const launch = launchOf(command, sources);
  let run: ReturnType<typeof binding.spawnSync>;
  try {
    run = binding.spawnSync(launch, input, timeout ?? 0, maxBuffer, killSignal);
  } catch (failure) {
    const error = nameProgram(failure as NativeError, 'spawnSync', command);
    return {
      error,
      status: null,
      signal: null,
      output: null,
      pid: 0,
      stdout: undefined,
      stderr: undefined,
    };
  }
  const isText = encoding && encoding !== 'buffer';
  const output = run.outputs.map((bytes) => (isText ? bytes?.toString(encoding) : bytes) ?? null);
  return {
    ...(run.error && { error: nameProgram(run.error, 'spawnSync', command) }),
    status: run.signal === 0 ? run.code : null,
    signal: run.signal === 0 ? null : (signalName(run.signal) ?? ''),
    output,
    pid: run.pid,
    stdout: output[1],
    stderr: output[2],
  };
}

function outputOrThrow(
  result: SyncResult,
  options: Options,
  commandLine: string,
): Output | undefined {
  const { error, status, stderr } = result;
  if (!options.stdio && stderr?.length) process.stderr.write(stderr);
  if (error) throw Object.assign(error, result);
  if (status === 0) return result.stdout;
  throw Object.assign(
    new Error(`Command failed: ${commandLine}${stderr?.length ? `\n${stderr}` : ''}`),
    result,
  );
}

export function execFileSync(file: string, ...rest: unknown[]): Output | undefined {
  const { args, options } = execFileArguments(rest);
  const result = spawnSync(file, args, options);
  return outputOrThrow(result, options, [options.argv0 || file, ...args].join(' '));
}

export function execSync(command: string, ...rest: unknown[]): Output | undefined {
  const { options } = execArguments(command, rest);
  return outputOrThrow(spawnSync(command, options), options, command);
}
