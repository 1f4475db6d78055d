import { errnoTable } from '#binding/errors';
import { isMain } from '#binding/realm';
import * as binding from '#binding/system';
import { type AsyncFrame, currentFrame, runInFrame } from '#internal/async_frame';
import { invalidArgType, unknownSignal } from '#internal/errors';
import { signalNumbers } from '#internal/signals';
import { systemError } from '#internal/system_errors';

/** Each name has the async context of its first listener. */
const watched = new Map<string, AsyncFrame>();
const namesOf = (number: number) =>
  [...watched.keys()].filter((name) => signalNumbers[name] === number);

export function setWatched(name: string, wanted: boolean): void {
  const number = signalNumbers[name];
  if (number === undefined || !isMain() || watched.has(name) === wanted) return;
  watched.delete(name);
  if (namesOf(number).length === 0) binding.watchSignal(number, wanted);
  if (wanted) watched.set(name, currentFrame());
}

export function onSignal(number: number): void {
  for (const name of namesOf(number))
    runInFrame(watched.get(name), process.emit, process, [name, name, number]);
}

export const _kill = (pid: number, signal: number): number => binding.kill(Number(pid), signal);

export function kill(pid: number, signal?: string | number): true {
  if (Number(pid) !== (pid | 0) || pid == null) throw invalidArgType('pid', 'number', pid);
  const number = signal === (Number(signal) | 0) ? signal : signalNumbers[signal || 'SIGTERM'];
  if (number === undefined) throw unknownSignal(signal);
  const errno = process._kill(pid, number);
  if (errno) throw systemError(errnoTable().find((row) => row[0] === errno)?.[1] ?? '', 'kill');
  return true;
}
