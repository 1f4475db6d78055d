// writeFile for a program that has replaced `open`, `write` or `fsync`, to trace them or to make
// them fail. Each step then goes through the module, where otherwise the whole is one job.
import { Buffer } from '#buffer/index';
import { asBuffer } from '#buffer/raw';
import { abortedBy } from '#internal/errors';
import type { Call } from './call';
import fs from './index';

type Steps = Generator<[name: string, ...args: unknown[]], void, number>;

function* writing({ args, signal }: Call, flag: unknown): Steps {
  const [file, data, , mode, flush] = args;
  const bytes = typeof data === 'string' ? Buffer.from(data) : asBuffer(data as ArrayBufferView);
  const fd = typeof file === 'number' ? file : yield ['open', file, flag, mode];
  try {
    for (let at = 0; at < bytes.length; ) {
      if (signal?.aborted) throw abortedBy(signal);
      at += yield ['write', fd, bytes, at, bytes.length - at, null];
    }
    if (flush) yield ['fsync', fd];
  } finally {
    if (fd !== file) yield ['close', fd];
  }
}

function performSync(steps: Steps): void {
  for (let step = steps.next(); !step.done; ) {
    const [name, ...args] = step.value;
    let result: number;
    try {
      result = Reflect.get(fs, `${name}Sync`)(...args);
    } catch (error) {
      step = steps.throw(error);
      continue;
    }
    step = steps.next(result);
  }
}

function perform(steps: Steps, done: AnyFunction, failure?: unknown, result = 0): void {
  let step: ReturnType<Steps['next']>;
  try {
    step = failure ? steps.throw(failure) : steps.next(result);
  } catch (error) {
    return void done(error);
  }
  if (step.done) return void done(null);
  const [name, ...args] = step.value;
  Reflect.get(fs, name)(...args, (error: unknown, count?: number) =>
    perform(steps, done, error, count),
  );
}

export function stepwise(job: Call<void>, flag: unknown): Call<void> {
  const [, data, , , flush] = job.args;
  // As on Node, plain text is still written at once: a replacement may log that way.
  const isPlain = typeof data === 'string' && !flush;
  const native = {
    blocking: () => (isPlain ? job.native?.blocking(...job.args) : performSync(writing(job, flag))),
    pooled: (done: AnyFunction) => perform(writing(job, flag), done),
  };
  return { ...job, args: [], native };
}
