// Scores a server in requests per second of its own CPU time: on few cores the load generator
// saturates first, so the plain rate would mostly measure that.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { type Figure, listening } from './runtimes.ts';
import { cpuSeconds, residentMib } from './usage.ts';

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
  /** What stands for a second over HTTP/2, since h2load may run on for ever past a duration. */
  requests?: number;
}

const SECONDS = Number(process.env.BENCH_SECONDS ?? 2);

/** Returns how many requests were answered, all of them successfully. */
export async function drive(port: number, load: Load, seconds: number): Promise<number> {
  using folder = fs.mkdtempDisposableSync(path.join(os.tmpdir(), 'spindle-bench-'));
  const headers = Object.entries(load.headers ?? {}).flatMap((pair) => ['-H', pair.join(': ')]);
  const url = `${load.protocol ?? 'http'}://127.0.0.1:${port}${load.path ?? '/'}`;
  const words = ['-t1', `-c${load.connections ?? 64}`, ...headers, url];
  const file = path.join(folder.path, 'request');
  if (load.streams) {
    fs.writeFileSync(file, 'x'.repeat(load.bodyBytes ?? 0));
    words.push(
      `-m${load.streams}`,
      `-n${Math.ceil(seconds * (load.requests ?? 40_000))}`,
      ...(load.bodyBytes ? ['-d', file] : []),
    );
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

/** Requests for each second of the server's CPU time, once it is warm. */
export async function score(server: { pid: number; port: number }, load: Load): Promise<number> {
  await drive(server.port, load, 1);
  const before = cpuSeconds(server.pid);
  return (await drive(server.port, load, SECONDS)) / (cpuSeconds(server.pid) - before);
}

export async function runServer(runtime: string, file: string, only: RegExp): Promise<Figure[]> {
  const source = fs.readFileSync(file, 'utf8');
  const loads = Array.from(
    source.matchAll(/^\/\/ load: (.*)/gm),
    ([, json = '']): Load => JSON.parse(json),
  );
  const figures: Figure[] = [];
  for (const load of loads.filter(({ name }) => only.test(name))) {
    await using server = await listening(runtime, [file]);
    if (server === null) continue;
    try {
      figures.push({ name: load.name, rate: await score(server, load) });
      if (load.memory)
        figures.push({ name: `${load.name}: RSS`, rate: residentMib(server.pid), unit: 'MiB' });
    } catch (error) {
      // A peer that crashes under a load has no figure for it.
      if (runtime === 'spindle' || fs.existsSync(`/proc/${server.pid}`)) throw error;
    }
  }
  return figures;
}
