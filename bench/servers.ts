// Scores a server in requests per second of its own CPU time: on few cores the load generator
// saturates first, so the plain rate would mostly measure that.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { type Figure, start } from './runtimes.ts';

interface Load {
  name: string;
  path?: string;
  connections?: number;
  headers?: Record<string, string>;
  bodyBytes?: number;
  protocol?: string;
  memory?: boolean;
  /** How many requests at a time each HTTP/2 connection carries. Without it, HTTP/1.1 is used. */
  streams?: number;
}

const SECONDS = Number(process.env.BENCH_SECONDS ?? 2);

function cpuSeconds(pid: number): number {
  const nanoseconds = (task: string) =>
    Number.parseInt(fs.readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'), 10);
  return (
    fs.readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + nanoseconds(task), 0) / 1e9
  );
}

const residentMib = (pid: number): number =>
  Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;

/** Returns how many requests were answered, all of them successfully. */
async function drive(port: number, load: Load, seconds: number): Promise<number> {
  using folder = fs.mkdtempDisposableSync(path.join(os.tmpdir(), 'spindle-bench-'));
  const headers = Object.entries(load.headers ?? {}).flatMap((pair) => ['-H', pair.join(': ')]);
  const url = `${load.protocol ?? 'http'}://127.0.0.1:${port}${load.path ?? '/'}`;
  const words = ['-t1', `-c${load.connections ?? 64}`, ...headers, url];
  const file = path.join(folder.path, 'request');
  if (load.streams) {
    fs.writeFileSync(file, 'x'.repeat(load.bodyBytes ?? 0));
    words.push(`-m${load.streams}`, `-D${seconds}`, ...(load.bodyBytes ? ['-d', file] : []));
    const { stdout } = await promisify(execFile)('h2load', words);
    if (!/ 0 failed, 0 errored/.test(stdout))
      throw new Error(`${load.name} got errors:\n${stdout}`);
    return Number(/(\d+) succeeded/.exec(stdout)?.[1]);
  }
  const body = `wrk.method = "POST"; wrk.body = string.rep("x", ${load.bodyBytes})`;
  fs.writeFileSync(file, load.bodyBytes ? body : '');
  const { stdout } = await promisify(execFile)('wrk', [`-d${seconds}s`, '-s', file, ...words]);
  if (/Non-2xx/.test(stdout)) throw new Error(`${load.name} got errors:\n${stdout}`);
  return Number(/(\d+) requests in/.exec(stdout)?.[1]);
}

export async function runServer(runtime: string, file: string, only: RegExp): Promise<Figure[]> {
  const source = fs.readFileSync(file, 'utf8');
  const loads = Array.from(
    source.matchAll(/^\/\/ load: (.*)/gm),
    ([, json = '']): Load => JSON.parse(json),
  );
  const figures: Figure[] = [];
  for (const load of loads.filter(({ name }) => only.test(name))) {
    const server = start(runtime, [file]);
    const ended = once(server, 'exit');
    try {
      const [first] = await Promise.race([once(server.stdout ?? server, 'data'), ended]);
      if (server.pid === undefined || !Buffer.isBuffer(first)) continue;
      const port = Number.parseInt(String(first), 10);
      await drive(port, load, 1);
      const before = cpuSeconds(server.pid);
      const requests = await drive(port, load, SECONDS);
      figures.push({ name: load.name, rate: requests / (cpuSeconds(server.pid) - before) });
      if (load.memory)
        figures.push({ name: `${load.name}: RSS`, rate: residentMib(server.pid), unit: 'MiB' });
    } catch (error) {
      // A peer that crashes under a load has no figure for it.
      if (runtime === 'spindle' || (server.exitCode ?? server.signalCode) === null) throw error;
    } finally {
      server.kill('SIGKILL');
      await ended;
    }
  }
  return figures;
}
