// Starts the main thread's program.
import { getVariable } from '#binding/process';
import { absolutePath } from '#binding/resolver';
import { flag, option } from '#internal/options';
import { Module } from '#module/commonjs';
import { preload } from '#module/entry';
import { adoptLaunch } from './launch';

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
  if (flag('--env-file') || flag('--env-file-if-exists'))
    require('#process/env_files').loadEnvFiles();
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
