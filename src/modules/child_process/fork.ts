import { checkArray, checkObject } from '#internal/arguments';
import { plainError } from '#internal/errors';
import { option } from '#internal/options';
import { type ChildProcess, spawn } from './child';
import { checkNoNull, ownOptions, pathFrom } from './options';
import { expandStdio } from './stdio';

/** Without the script that `-e` or `-p` gave, which the child would run in place of its module. */
function withoutEval(execArgv: string[]): string[] {
  const script = option('--eval');
  if (script === undefined || execArgv !== process.execArgv) return execArgv;
  const index = execArgv.lastIndexOf(script);
  return index > 0
    ? execArgv.toSpliced(index - 1, 2)
    : execArgv.filter((word) => word !== `--eval=${script}`);
}

export function fork(modulePath: unknown, second?: unknown, third?: unknown): ChildProcess {
  const path = pathFrom(modulePath, 'modulePath');
  const hasArgs = second == null || typeof second !== 'object' || Array.isArray(second);
  const args = (hasArgs ? second : undefined) ?? [];
  const given = hasArgs ? third : second;
  checkArray(args, 'args');
  if (given != null) checkObject(given, 'options');
  const options = Object.assign(ownOptions(given), { shell: false });
  const execPath = options.execPath || process.execPath;
  const execArgv = options.execArgv || process.execArgv;
  checkNoNull(execPath, 'options.execPath');
  for (const [index, word] of [...execArgv].entries())
    checkNoNull(word, `options.execArgv[${index}]`);
  if (!Array.isArray(options.stdio)) {
    const byDefault = options.silent ? 'pipe' : 'inherit';
    options.stdio = [
      ...expandStdio(typeof options.stdio === 'string' ? options.stdio : byDefault),
      'ipc',
    ];
  } else if (!options.stdio.includes('ipc')) {
    throw plainError(
      'ERR_CHILD_PROCESS_IPC_REQUIRED',
      "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio",
    );
  }
  return spawn(execPath, [...withoutEval(execArgv), path, ...args], options);
}
