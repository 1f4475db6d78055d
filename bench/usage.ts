// What a process has used, as the kernel counts it.
import fs from 'node:fs';

/** Of the threads that are still running, or of those of them called `threadName`. */
export function cpuSeconds(pid: number, threadName?: string): number {
  const read = (task: string, file: string) =>
    fs.readFileSync(`/proc/${pid}/task/${task}/${file}`, 'utf8');
  return fs
    .readdirSync(`/proc/${pid}/task`)
    .filter((task) => threadName === undefined || read(task, 'comm').trim() === threadName)
    .reduce((sum, task) => sum + Number.parseInt(read(task, 'schedstat'), 10) / 1e9, 0);
}

export const residentMib = (pid: number): number =>
  Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
