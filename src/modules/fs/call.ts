// An operation is described once, as a function from a script's arguments to a `Call`. The three
// ways to run a call give the operation its Sync, callback and promise forms.
import * as binding from '#binding/fs';
import { type AbortSignalLike, checkFunction } from '#internal/arguments';
import { abortedBy } from '#internal/errors';
import { nextTick } from '#internal/ticks';

type Binding = typeof binding;
type Native = { [K in keyof Binding]: K extends `${infer Name}Sync` ? Name : never }[keyof Binding];
type Blocking<Name extends Native> = Binding[`${Name}Sync`];

export interface Call<Result = unknown> {
  /** Absent when the result is known without asking the system. */
  native: { blocking: AnyFunction; pooled: AnyFunction } | undefined;
  args: unknown[];
  finish: ((raw: never) => Result) | undefined;
  signal: AbortSignalLike | undefined;
}

export type Operation<Result = unknown> = (...args: never[]) => Call<Result>;
export type Callback<Result> = (error: unknown, result?: Result) => void;

const natives = new Map(
  Object.entries<AnyFunction>(binding as never).map(([name, pooled]) => [
    name,
    { pooled, blocking: Reflect.get(binding, `${name}Sync`) },
  ]),
);

export function call<Name extends Native, Result = ReturnType<Blocking<Name>>>(
  name: Name,
  args: Parameters<Blocking<Name>>,
  finish?: (raw: ReturnType<Blocking<Name>>) => Result,
  signal?: AbortSignalLike,
): Call<Result> {
  return { native: natives.get(name), args, finish, signal };
}

export function known<Result>(result: Result): Call<Result> {
  return { native: undefined, args: [], finish: () => result, signal: undefined };
}

const conclude = <Result>({ finish }: Call<Result>, raw: unknown): Result =>
  finish ? finish(raw as never) : (raw as Result);

export function runSync<Result>(job: Call<Result>): Result {
  return conclude(job, job.native?.blocking(...job.args));
}

export function run<Result>(job: Call<Result>, callback: Callback<Result>): void {
  const { native, signal } = job;
  const done = (error: unknown, raw?: unknown) => {
    if (signal?.aborted) return callback(abortedBy(signal));
    if (error) return callback(error);
    let result: Result;
    try {
      result = conclude(job, raw);
    } catch (failure) {
      return callback(failure);
    }
    return result === undefined ? callback(null) : callback(null, result);
  };
  if (native === undefined || signal?.aborted) nextTick(done, null);
  else native.pooled(...job.args, done);
}

export async function runAsync<Result>(describe: () => Call<Result>): Promise<Result> {
  const job = describe();
  try {
    return await new Promise<Result>((resolve, reject) =>
      run(job, (error, result) => (error ? reject(error) : resolve(result as Result))),
    );
  } catch (error) {
    // It was made on the loop, with no stack. From here V8 can tell who is awaiting it.
    if (error instanceof Error && 'syscall' in error) Error.captureStackTrace(error, runAsync);
    throw error;
  }
}

function named<F extends AnyFunction>(form: F, name: string, length: number): F {
  return Object.defineProperties(form, { name: { value: name }, length: { value: length } });
}

export function syncForm<Args extends never[], Result>(
  name: string,
  describe: (...args: Args) => Call<Result>,
): AnyFunction {
  return named((...args: Args) => runSync(describe(...args)), name, describe.length);
}

/**
 * The callback follows `required` arguments and any of the optional ones. `blames` is what is checked
 * first when there is none: its absence, the required arguments, or all that were given.
 */
export function callbackForm(
  name: string,
  describe: Operation,
  required: number,
  blames: 'callback' | 'required' | 'given' = 'callback',
): AnyFunction {
  const form = (...args: unknown[]) => {
    let at = required;
    while (at < args.length - 1 && typeof args[at] !== 'function') at++;
    const callback = args[at];
    if (typeof callback === 'function') args.length = at;
    else if (blames === 'callback') checkFunction(callback, 'cb');
    else if (blames === 'required' && at === required) args.length = required;
    const job = describe(...(args as never[]));
    checkFunction(callback, 'cb');
    run(job, callback);
  };
  return named(form, name, describe.length + 1);
}

export function promiseForm(name: string, describe: Operation): AnyFunction {
  return named((...args: never[]) => runAsync(() => describe(...args)), name, describe.length);
}
