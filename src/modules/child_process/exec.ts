// `exec` and `execFile`: a child whose output is collected.
import { Buffer } from '#buffer/index';
import { rangeError } from '#internal/errors';
import type { Socket } from '#net/socket';
import { clearTimeout, setTimeout } from '#timers/index';
import { type ChildProcess, spawn } from './child';
import { DEFAULT_MAX_BUFFER, execArguments, execFileArguments } from './exec_arguments';
import { checkLimits, checkNoNull, killSignalOf } from './options';

type Chunk = string | Uint8Array;

/** Returns what gives all that was kept. `onOverflow` is called for each chunk past the limit. */
function collect(
  pipe: Socket | null,
  encoding: string | null,
  limit: number,
  onOverflow: () => void,
): () => Chunk {
  const chunks: Chunk[] = [];
  let room = limit;
  if (encoding) pipe?.setEncoding(encoding);
  pipe?.on('data', (chunk: Chunk) => {
    const size =
      room === Infinity ? 0 : Buffer.byteLength(chunk, pipe.readableEncoding ?? undefined);
    chunks.push(size > room ? chunk.slice(0, Math.max(room, 0)) : chunk);
    room -= size;
    if (room < 0) onOverflow();
  });
  return () =>
    encoding || pipe?.readableEncoding ? chunks.join('') : Buffer.concat(chunks as Uint8Array[]);
}

export function execFile(file: string, ...rest: unknown[]): ChildProcess {
  const { args, options, callback } = execFileArguments(rest);
  checkLimits(options);
  const killSignal = killSignalOf(options);
  checkNoNull(options.argv0, 'options.argv0');
  const { cwd, env, uid, gid, shell, signal, timeout } = options;
  const child = spawn(file, args, { cwd, env, uid, gid, shell, signal, killSignal });
  let failure: Error | undefined;
  let isOver = false;

  const dropOutput = () => {
    child.stdout?.destroy();
    child.stderr?.destroy();
  };
  const kill = () => {
    dropOutput();
    try {
      child.kill(killSignal);
    } catch (error) {
      failure = error as Error;
      report();
    }
  };
  const timer = timeout ? setTimeout(kill, timeout) : undefined;
  const wanted = 'encoding' in options ? options.encoding : 'utf8';
  const encoding = wanted !== 'buffer' && Buffer.isEncoding(wanted) ? (wanted as string) : null;
  const limit = ('maxBuffer' in options ? options.maxBuffer : DEFAULT_MAX_BUFFER) ?? Infinity;
  const [stdout, stderr] = (['stdout', 'stderr'] as const).map((name) =>
    collect(child[name], encoding, limit, () => {
      failure = rangeError(
        'ERR_CHILD_PROCESS_STDIO_MAXBUFFER',
        `${name} maxBuffer length exceeded`,
      );
      kill();
    }),
  );

  function report(code?: number | null, endSignal?: string | null): void {
    if (isOver) return;
    isOver = true;
    clearTimeout(timer);
    const cmd = [file, ...args].map(String).join(' ');
    const errorText = stderr();
    if (!failure && code !== 0) {
      const name = Number(code) < 0 && require('#util/system_errors').getSystemErrorName(code);
      const details = { code: name || code, killed: child.killed, signal: endSignal };
      failure = Object.assign(new Error(`Command failed: ${cmd}\n${errorText}`), details);
    }
    callback?.(failure ? Object.assign(failure, { cmd }) : null, stdout(), errorText);
  }

  return child.on('close', report).on('error', (error) => {
    failure = error;
    dropOutput();
    report();
  });
}

export function exec(command: string, ...rest: unknown[]): ChildProcess {
  const { options, callback } = execArguments(command, rest);
  // Through the module, where tracing packages wrap it.
  return require('#child_process/index').default.execFile(command, options, callback);
}

for (const run of [exec, execFile]) {
  const promised = (first: string, ...rest: unknown[]) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const child = run(first, ...rest, (error: Error | null, stdout: Chunk, stderr: Chunk) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr }),
    );
    return Object.assign(promise, { child });
  };
  Object.defineProperty(promised, 'name', { value: run.name });
  Object.defineProperty(run, Symbol.for('nodejs.util.promisify.custom'), { value: promised });
}
