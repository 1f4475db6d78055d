import * as binding from '#binding/vm';
import {
  checkBoolean,
  checkInt32,
  checkObject,
  checkString,
  checkUint32,
  checkView,
} from '#internal/arguments';
import { invalidArgType } from '#internal/errors';

export type Options = Record<string, unknown>;

export function isContext(object: unknown): boolean {
  if (typeof object !== 'object' || object === null)
    throw invalidArgType('object', 'Object', object);
  return binding.isContext(object);
}

export function checkContext(value: unknown, name: string, expected: string): void {
  if (!isContext(value)) throw invalidArgType(name, expected, value);
}

export function checkedOrigin(options: Options, name: unknown, nameOption = 'options.filename') {
  const { lineOffset = 0, columnOffset = 0, cachedData, produceCachedData = false } = options;
  checkString(name, nameOption);
  checkInt32(lineOffset, 'options.lineOffset');
  checkInt32(columnOffset, 'options.columnOffset');
  if (cachedData !== undefined) checkView(cachedData, 'options.cachedData');
  checkBoolean(produceCachedData, 'options.produceCachedData');
  return { name, lineOffset, columnOffset, cachedData, produceCachedData };
}

type Limit = { timeout?: number; breakOnSigint: boolean };

/** What may end the run, and whether an error's stack should show its line. */
export function checkedRun(options: unknown = {}): [Limit | undefined, boolean] {
  checkObject(options, 'options');
  const { timeout, displayErrors = true, breakOnSigint = false } = options as Options;
  if (timeout !== undefined) checkUint32(timeout, 'options.timeout', 1);
  checkBoolean(displayErrors, 'options.displayErrors');
  checkBoolean(breakOnSigint, 'options.breakOnSigint');
  return [
    timeout !== undefined || breakOnSigint ? { timeout, breakOnSigint } : undefined,
    displayErrors,
  ];
}
