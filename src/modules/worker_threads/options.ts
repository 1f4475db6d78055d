// The arguments of `new Worker`.
import { absolutePath } from '#binding/resolver';
import { defaultLimits } from '#binding/worker';
import { checkArray, checkString } from '#internal/arguments';
import { invalidArgType, invalidArgValue, typeError } from '#internal/errors';
import type { Entry } from './protocol';

export const SHARE_ENV: symbol = Symbol.for('nodejs.worker_threads.SHARE_ENV');

export interface ResourceLimits {
  maxYoungGenerationSizeMb?: number;
  maxOldGenerationSizeMb?: number;
  codeRangeSizeMb?: number;
  stackSizeMb?: number;
}

export interface WorkerOptions {
  argv?: unknown;
  env?: unknown;
  eval?: boolean;
  execArgv?: unknown;
  name?: unknown;
  resourceLimits?: ResourceLimits;
  stderr?: boolean;
  stdin?: boolean;
  stdout?: boolean;
  trackUnmanagedFds?: boolean;
  transferList?: unknown[];
  workerData?: unknown;
}

const DEFAULT_STACK_MB = 4;
const [maxYoungGenerationSizeMb, maxOldGenerationSizeMb, codeRangeSizeMb] = defaultLimits();

function wrongPath(path: string): Error {
  const scheme = /^(?:file:\/\/|data:)/.exec(path)?.[0];
  return typeError(
    'ERR_WORKER_PATH',
    "The worker script or module filename must be an absolute path or a relative path starting with './' or '../'." +
      `${scheme ? ` Wrap ${scheme} URLs with \`new URL\`.` : ''} Received "${path}"`,
  );
}

export function entryFrom(given: unknown, isCode: boolean | undefined): Entry {
  if (isCode) {
    if (typeof given === 'string') return { kind: 'code', source: given };
    throw invalidArgValue('options.eval', isCode, "must be false when 'filename' is not a string");
  }
  if (typeof given === 'string') {
    if (!/^\.{0,2}\//.test(given)) throw wrongPath(given);
    return { kind: 'file', path: absolutePath(given) };
  }
  const { fileURLToPath, isURL } = require('#url/file');
  if (!isURL(given)) throw invalidArgType('filename', ['string', 'URL'], given);
  if (given.protocol === 'data:') return { kind: 'url', href: given.href };
  return { kind: 'file', path: fileURLToPath(given) };
}

function wordsFrom(given: unknown, name: string): string[] | undefined {
  if (!given) return undefined;
  checkArray(given, name);
  return given.map(String);
}

function variablesFrom(env: unknown): Array<[string, string]> | undefined {
  if (env == null || env === SHARE_ENV) return undefined;
  if (typeof env !== 'object') {
    throw invalidArgType(
      'options.env',
      ['object', 'undefined', 'null', 'worker_threads.SHARE_ENV'],
      env,
    );
  }
  return Object.entries(env).map(([name, value]) => [name, `${value}`]);
}

function limitsFrom(given: ResourceLimits | undefined): ResourceLimits & { stackSizeMb: number } {
  const limits = { stackSizeMb: DEFAULT_STACK_MB };
  for (const name of [
    'maxYoungGenerationSizeMb',
    'maxOldGenerationSizeMb',
    'codeRangeSizeMb',
    'stackSizeMb',
  ] as const) {
    if (typeof given?.[name] === 'number') Object.assign(limits, { [name]: given[name] });
  }
  return limits;
}

export function checkedOptions(options: WorkerOptions) {
  const execArgv = wordsFrom(options.execArgv, 'options.execArgv');
  const argv = wordsFrom(options.argv, 'options.argv') ?? [];
  const name = options.name || 'WorkerThread';
  checkString(name, 'options.name');
  const limits = limitsFrom(options.resourceLimits);
  const native = {
    ...limits,
    execArgv,
    env: variablesFrom(options.env),
    sharesEnv: options.env === SHARE_ENV,
  };
  return {
    native,
    argv,
    name: name.trim(),
    limits: { maxYoungGenerationSizeMb, maxOldGenerationSizeMb, codeRangeSizeMb, ...limits },
  };
}
