// The optional arguments of `exec`, `execFile` and their Sync forms.
import { checkFunction, checkObject } from '#internal/arguments';
import { checkText, type Options, ownOptions } from './options';

export const DEFAULT_MAX_BUFFER = 1024 * 1024;

interface Arguments {
  args: unknown[];
  options: Options;
  callback: AnyFunction | undefined;
}

export function execFileArguments(given: unknown[]): Arguments {
  const hasArgs = Array.isArray(given[0]) || given[0] == null;
  const rest =
    hasArgs || (typeof given[0] !== 'object' && typeof given[0] !== 'function')
      ? given.slice(1)
      : given;
  const [options, callback] = typeof rest[0] === 'function' ? [undefined, rest[0]] : rest;
  if (options != null) checkObject(options, 'options');
  if (callback != null) checkFunction(callback, 'callback');
  const args = rest === given ? [] : ((given[0] as unknown[]) ?? []);
  return { args, options: ownOptions(options), callback: callback ?? undefined };
}

export function execArguments(command: unknown, rest: unknown[]): Omit<Arguments, 'args'> {
  checkText(command, 'command');
  const [given, callback] = typeof rest[0] === 'function' ? [undefined, rest[0]] : rest;
  const options = ownOptions(given);
  if (typeof options.shell !== 'string' || options.shell === '') options.shell = true;
  return { options, callback: callback as AnyFunction | undefined };
}
