// Starts the main thread's program.
import { getVariable } from '#binding/process';
import { absolutePath } from '#binding/resolver';
import { flag, option, optionList } from '#internal/options';
import { Module } from '#module/commonjs';
import { preload } from '#module/entry';
import { adoptLaunch } from './launch';
import { writeDescriptor } from './output';

const INVALID_ARGUMENT_EXIT_CODE = 9;

/** A later file wins over an earlier one, and the real environment over both. */
function loadEnvFiles(): void {
  const { applyEnv, readEnvFile } = require('#process/extras');
  const variables = {};
  for (const name of ['--env-file-if-exists', '--env-file']) {
    for (const file of optionList(name)) {
      try {
        Object.assign(variables, readEnvFile(file));
      } catch (error) {
        const isMissing = (error as { code?: string }).code === 'ENOENT';
        if (isMissing && name !== '--env-file') {
          writeDescriptor(2, `${file} not found. Continuing without it.\n`);
          continue;
        }
        const cause = isMissing ? 'not found' : (error as Error).message;
        writeDescriptor(2, `${process.argv0}: ${file}: ${cause}\n`);
        process.reallyExit(INVALID_ARGUMENT_EXIT_CODE);
      }
    }
  }
  applyEnv(variables);
}

function joinParent(): void {
  const channel = getVariable('NODE_CHANNEL_FD');
  if (channel === undefined) return;
  require('#child_process/parent_channel').connectToParent(Number.parseInt(channel, 10));
  delete process.env.NODE_CHANNEL_FD;
  if (getVariable('NODE_UNIQUE_ID') === undefined) return;
  require('#cluster/worker_start').startWorker();
  delete process.env.NODE_UNIQUE_ID;
}

export function start(): void {
  adoptLaunch();
  if (flag('--env-file') || flag('--env-file-if-exists')) loadEnvFiles();
  const title = option('--title');
  if (title !== undefined) process.title = title;
  const script = process.argv[1];
  const isFile = !flag('--eval') && script !== undefined && script !== '-';
  if (isFile) process.argv[1] = absolutePath(script);
  const snapshotSignal = option('--heapsnapshot-signal');
  if (snapshotSignal)
    process.on(snapshotSignal, () => require('#v8/index').default.writeHeapSnapshot());
  joinParent();
  if (getVariable('SPINDLE_SUPERVISOR_FD') !== undefined)
    require('#supervised/sockets').joinSupervisor();
  preload();
  if (isFile && !flag('--check')) Module.runMain(process.argv[1]);
  else require('#module/inline_entry').runWithoutScript(isFile ? process.argv[1] : undefined);
}
