// Whether a thrown value is what `throws` and its relatives expect.
import { inspectValue, invalidArgType, invalidArgValue, typeError } from '#internal/errors';
import { isError, isRegExp } from '#util/types';
import { AssertionError, type Failure } from './assertion_error';

type Bag = Record<string, unknown>;
export const NOTHING_THROWN = Symbol('nothing thrown');

/** Which assertion is being made. */
export interface Site extends Failure {
  operator: string;
}

const isErrorClass = (value: object) =>
  value === Error || Object.prototype.isPrototypeOf.call(Error, value);
const matchesPattern = (actual: unknown, pattern: unknown) =>
  typeof actual === 'string' && isRegExp(pattern) && pattern.test(actual);

class Comparison {
  constructor(source: Bag, keys: string[], actual?: Bag) {
    for (const key of keys) {
      if (key in source)
        Reflect.set(
          this,
          key,
          matchesPattern(actual?.[key], source[key]) ? actual?.[key] : source[key],
        );
    }
  }
}

const deepMessage = (actual: unknown, expected: unknown, { diff }: Site) =>
  new AssertionError({ actual, expected, diff, operator: 'deepStrictEqual' }).message;

function propertyMismatch(actual: Bag, expected: Bag, site: Site): string | undefined {
  if (typeof actual !== 'object' || actual === null) return deepMessage(actual, expected, site);
  const keys = Object.keys(expected);
  if (expected instanceof Error) keys.push('name', 'message');
  else if (keys.length === 0)
    throw invalidArgValue('error', expected, 'may not be an empty object');
  const { deepEqual } = require('#util/deep_equal');
  const matches = (key: string) =>
    matchesPattern(actual[key], expected[key]) ||
    (key in actual && deepEqual(actual[key], expected[key], 'strict'));
  return keys.every(matches)
    ? undefined
    : deepMessage(new Comparison(actual, keys), new Comparison(expected, keys, actual), site);
}

function classMismatch(actual: unknown, expected: AnyFunction): string {
  const opening = `The error is expected to be an instance of "${expected.name}". Received `;
  if (!isError(actual)) return `${opening}"${inspectValue(actual, { depth: -1 })}"`;
  const name = actual.constructor?.name || actual.name;
  const received =
    name === expected.name
      ? 'an error with identical name but a different prototype.'
      : `"${name}"`;
  return opening + received + (actual.message ? `\n\nError message:\n\n${actual.message}` : '');
}

function mismatch(actual: unknown, expected: object, site: Site): string | undefined {
  if (isRegExp(expected)) {
    const text = String(actual);
    if (expected.test(text)) return undefined;
    return `The input did not match the regular expression ${inspectValue(expected)}. Input:\n\n${inspectValue(text)}\n`;
  }
  if (typeof expected !== 'function') return propertyMismatch(actual as Bag, expected as Bag, site);
  if (expected.prototype !== undefined && actual instanceof expected) return undefined;
  if (isErrorClass(expected)) return classMismatch(actual, expected as AnyFunction);
  const verdict = expected.call({}, actual);
  if (verdict === true) return undefined;
  const caught = isError(actual) ? `\n\nCaught error:\n\n${actual}` : '';
  return `The ${expected.name ? `"${expected.name}" ` : ''}validation function is expected to return "true". Received ${inspectValue(verdict)}${caught}`;
}

function fail(failure: Failure, message: unknown, generated: string): never {
  if (isError(message)) throw message;
  throw Object.assign(new AssertionError({ ...failure, message: message || generated }), {
    generatedMessage: !message,
  });
}

export function expectThrown(site: Site, actual: unknown, args: unknown[]): void {
  let [expected, message] = args;
  const isMessageOnly = typeof expected === 'string';
  if (isMessageOnly ? args.length > 1 : expected != null && Object(expected) !== expected) {
    throw invalidArgType('error', ['Object', 'Error', 'Function', 'RegExp'], expected);
  }
  if (isMessageOnly) {
    const isObject = typeof actual === 'object' && actual !== null;
    if ((isObject ? (actual as Bag).message : actual) === expected) {
      throw typeError(
        'ERR_AMBIGUOUS_ARGUMENT',
        `The "error/message" argument is ambiguous. The error ${isObject ? 'message ' : ''}"${expected}" is identical to the message.`,
      );
    }
    [expected, message] = [undefined, expected];
  }
  if (actual === NOTHING_THROWN) {
    const name = (expected as Bag | undefined)?.name;
    const what = site.operator === 'rejects' ? 'rejection' : 'exception';
    throw new AssertionError({
      ...site,
      expected,
      message: `Missing expected ${what}${name ? ` (${name})` : ''}${message ? `: ${message}` : '.'}`,
    });
  }
  const problem = expected ? mismatch(actual, expected, site) : undefined;
  if (problem !== undefined) fail({ ...site, actual, expected }, message, problem);
}

function isUnwanted(actual: unknown, unwanted: unknown): boolean {
  if (isRegExp(unwanted)) return unwanted.test(String(actual));
  if (typeof unwanted !== 'function')
    throw invalidArgType('expected', ['Function', 'RegExp'], unwanted);
  if (unwanted.prototype !== undefined && actual instanceof unwanted) return true;
  return !isErrorClass(unwanted) && unwanted.call({}, actual) === true;
}

export function expectNothingThrown(site: Site, actual: unknown, args: unknown[]): void {
  if (actual === NOTHING_THROWN) return;
  const [expected, message] = typeof args[0] === 'string' ? [undefined, args[0]] : args;
  if (expected && !isUnwanted(actual, expected)) throw actual;
  const what = site.operator === 'doesNotReject' ? 'rejection' : 'exception';
  const text = `Got unwanted ${what}${message ? `: ${message}` : '.'}\nActual message: "${(actual as Bag | undefined)?.message}"`;
  throw new AssertionError({ ...site, actual, expected, message: text });
}
