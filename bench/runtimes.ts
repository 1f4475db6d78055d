import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';

const packages = path.join(import.meta.dirname, 'node_modules');

/** The command that runs a script on each runtime. */
export const RUNTIMES: Record<string, string[]> = {
  spindle: [process.env.SPINDLE ?? path.join(import.meta.dirname, '../build/bin/spindle')],
  node: [process.execPath],
  bun: [path.join(packages, '@oven/bun-linux-x64/bin/bun')],
  deno: [path.join(packages, '@deno/linux-x64-glibc/deno'), 'run', '-A', '--quiet'],
};

const LIMIT_MS = 180_000;
const QUIET = {
  DO_NOT_TRACK: '1',
  DENO_NO_UPDATE_CHECK: '1',
  NO_COLOR: '1',
  NODE_ENV: 'production',
};

/** `runtime` may also be the path of a program. */
export function start(runtime: string, args: string[], env: object = {}): ChildProcess {
  const [program = '', ...flags] = RUNTIMES[runtime] ?? [runtime];
  return spawn(program, [...flags, ...args], {
    env: { ...process.env, ...QUIET, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: LIMIT_MS,
    killSignal: 'SIGKILL',
  });
}

export interface Server extends AsyncDisposable {
  pid: number;
  port: number;
}

/** Starts a server that prints its port first. Gives null if it cannot run on this runtime. */
export async function listening(
  runtime: string,
  args: string[],
  env?: object,
): Promise<Server | null> {
  const child = start(runtime, args, env);
  const ended = once(child, 'exit');
  const [first] = await Promise.race([once(child.stdout ?? child, 'data'), ended]);
  if (child.pid === undefined || !Buffer.isBuffer(first)) return null;
  return {
    pid: child.pid,
    port: Number.parseInt(String(first), 10),
    async [Symbol.asyncDispose]() {
      child.kill('SIGKILL');
      await ended;
    },
  };
}

/** One figure of one run. More is better, unless it has a `unit`. */
export interface Figure {
  name: string;
  rate: number;
  unit?: string;
}
