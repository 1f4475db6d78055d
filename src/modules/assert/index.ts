import { sourceLineOf } from '#binding/introspection';
import { checkFunction, checkOneOf } from '#internal/arguments';
import {
  inspectValue,
  invalidArgType,
  invalidReturnValue,
  missingArgs,
  typeError,
} from '#internal/errors';
import type { Manner } from '#util/deep_equal';
import { format } from '#util/format';
import { isError, isPromise, isRegExp } from '#util/types';
import { AssertionError, type Failure } from './assertion_error';
import { expectNothingThrown, expectThrown, NOTHING_THROWN, type Site } from './thrown';

const kOptions = Symbol('options');
interface Options {
  diff?: string;
  strict?: boolean;
  skipPrototype?: boolean;
}
/** An assertion's `this`: an `Assert`, or anything at all. */
type Self = { [kOptions]?: Options } | undefined;

const siteOf = (self: Self, stackStartFn: AnyFunction, operator = stackStartFn.name): Site => ({
  operator,
  stackStartFn,
  diff: self?.[kOptions]?.diff,
});

/** The caller's message: a format string, a function of the two values, or an error to throw. */
function customMessage(
  [message, ...rest]: unknown[],
  { actual, expected }: Failure,
): string | undefined {
  if (message == null) return undefined;
  if (typeof message === 'string') return format(message, ...rest);
  if (!isError(message) && typeof message !== 'function')
    throw invalidArgType('message', ['string', 'function'], message);
  if (rest.length > 0) {
    const given = isError(message)
      ? `was passed as error object "${message}"`
      : `with function "${message.name || 'anonymous'}"`;
    throw typeError(
      'ERR_AMBIGUOUS_ARGUMENT',
      `The "message" argument is ambiguous. The error message ${given} has trailing arguments that would be ignored.`,
    );
  }
  if (isError(message)) throw message;
  try {
    const made = message(actual, expected);
    return typeof made === 'string' ? made : undefined;
  } catch {
    return undefined;
  }
}

function raise(
  failure: Failure,
  messageParts: unknown[],
  generate?: () => string | undefined,
): never {
  const message = customMessage(messageParts, failure);
  throw Object.assign(new AssertionError({ ...failure, message: message ?? generate?.() }), {
    generatedMessage: message === undefined,
  });
}

function describeFalsy(assertion: AnyFunction): string | undefined {
  const place = new Error();
  Error.captureStackTrace(place, assertion);
  const source = sourceLineOf(place);
  const expression = source && require('#assert/messages').callExpression(...source);
  return expression ? `The expression evaluated to a falsy value:\n\n  ${expression}\n` : undefined;
}

function truthiness(name: string): AnyFunction {
  const assertion = function (this: Self, ...args: unknown[]) {
    if (args[0]) return;
    const failure = { ...siteOf(this, assertion, '=='), actual: args[0], expected: true };
    raise(failure, args.slice(1), () =>
      args.length === 0 ? 'No value argument passed to `assert.ok()`' : describeFalsy(assertion),
    );
  };
  return Object.defineProperty(assertion, 'name', { value: name });
}

function comparison(
  name: string,
  holds: (a: unknown, b: unknown, self: Self) => boolean,
  operator = name,
): AnyFunction {
  const assertion = function (
    this: Self,
    actual: unknown,
    expected: unknown,
    ...message: unknown[]
  ) {
    if (arguments.length < 2) throw missingArgs('actual', 'expected');
    if (!holds(actual, expected, this))
      raise({ ...siteOf(this, assertion, operator), actual, expected }, message);
  };
  return Object.defineProperty(assertion, 'name', { value: name });
}

function matching(name: string, wanted: boolean): AnyFunction {
  const assertion = function (this: Self, text: unknown, pattern: unknown, ...message: unknown[]) {
    if (!isRegExp(pattern)) throw invalidArgType('regexp', 'RegExp', pattern);
    if (typeof text === 'string' && (pattern.exec(text) !== null) === wanted) return;
    raise({ ...siteOf(this, assertion), actual: text, expected: pattern }, message, () =>
      typeof text === 'string'
        ? `The input ${wanted ? 'did' : 'was expected to'} not match the regular expression ${inspectValue(pattern)}. Input:\n\n${inspectValue(text)}\n`
        : `The "string" argument must be of type string. Received type ${typeof text} (${inspectValue(text)})`,
    );
  };
  return Object.defineProperty(assertion, 'name', { value: name });
}

function thrownBy(fn: unknown): unknown {
  checkFunction(fn, 'fn');
  try {
    fn();
  } catch (error) {
    return error;
  }
  return NOTHING_THROWN;
}

const isPromiseLike = (value: unknown) =>
  isPromise(value) ||
  (typeof value === 'object' &&
    typeof Object(value).then === 'function' &&
    typeof Object(value).catch === 'function');

async function rejectionOf(subject: unknown): Promise<unknown> {
  const promise = typeof subject === 'function' ? subject() : subject;
  if (!isPromiseLike(promise)) {
    throw typeof subject === 'function'
      ? invalidReturnValue('instance of Promise', 'promiseFn', promise)
      : invalidArgType('promiseFn', ['Function', 'Promise'], subject);
  }
  try {
    await promise;
  } catch (error) {
    return error;
  }
  return NOTHING_THROWN;
}

// biome-ignore lint/suspicious/noDoubleEquals: this is what loose means.
const looselyEqual = (a: unknown, b: unknown) => a == b || Object.is(a, b);
const deep = (a: unknown, b: unknown, manner: Manner) =>
  require('#util/deep_equal').deepEqual(a, b, manner);
const deepStrict = (a: unknown, b: unknown, self: Self) =>
  deep(a, b, self?.[kOptions]?.skipPrototype ? 'strictSkippingPrototypes' : 'strict');

const assertions = {
  ok: truthiness('ok'),
  fail(this: Self, ...message: unknown[]): never {
    const [first] = message;
    const isText =
      first == null || typeof first === 'string' || typeof first === 'function' || isError(first);
    raise(siteOf(this, assertions.fail), isText ? message : [String(first)], () => 'Failed');
  },
  equal: comparison('equal', looselyEqual, '=='),
  notEqual: comparison('notEqual', (a, b) => !looselyEqual(a, b), '!='),
  deepEqual: comparison('deepEqual', (a, b) => deep(a, b, 'loose')),
  notDeepEqual: comparison('notDeepEqual', (a, b) => !deep(a, b, 'loose')),
  deepStrictEqual: comparison('deepStrictEqual', deepStrict),
  notDeepStrictEqual: comparison('notDeepStrictEqual', (a, b, self) => !deepStrict(a, b, self)),
  strictEqual: comparison('strictEqual', Object.is),
  notStrictEqual: comparison('notStrictEqual', (a, b) => !Object.is(a, b)),
  partialDeepStrictEqual: comparison('partialDeepStrictEqual', (a, b) => deep(a, b, 'partial')),
  match: matching('match', true),
  doesNotMatch: matching('doesNotMatch', false),
  throws(this: Self, fn: unknown, ...args: unknown[]): void {
    expectThrown(siteOf(this, assertions.throws), thrownBy(fn), args);
  },
  async rejects(this: Self, subject: unknown, ...args: unknown[]): Promise<void> {
    expectThrown(siteOf(this, assertions.rejects), await rejectionOf(subject), args);
  },
  doesNotThrow(this: Self, fn: unknown, ...args: unknown[]): void {
    expectNothingThrown(siteOf(this, assertions.doesNotThrow), thrownBy(fn), args);
  },
  async doesNotReject(this: Self, subject: unknown, ...args: unknown[]): Promise<void> {
    expectNothingThrown(siteOf(this, assertions.doesNotReject), await rejectionOf(subject), args);
  },
  ifError(this: Self, value: unknown): void {
    if (value == null) return;
    const { message, stack } = value as Error;
    const detail =
      typeof value === 'object' && typeof message === 'string'
        ? message || value.constructor?.name
        : inspectValue(value);
    const error = new AssertionError({
      ...siteOf(this, assertions.ifError),
      actual: value,
      expected: null,
      message: `ifError got unwanted exception: ${detail}`,
    });
    // Where the unwanted error came from matters more than where it was noticed: show both.
    const origin: string[] = (typeof stack === 'string' && stack.match(/\n {4}at .*/g)) || [];
    const [heading, ...frames] = String(error.stack).split(/(?=\n {4}at )/);
    error.stack = [heading, ...frames.filter((frame) => !origin.includes(frame)), ...origin].join(
      '',
    );
    throw error;
  },
};

const strictInPlaceOfLoose = {
  equal: assertions.strictEqual,
  deepEqual: assertions.deepStrictEqual,
  notEqual: assertions.notStrictEqual,
  notDeepEqual: assertions.notDeepStrictEqual,
};

function Assert(this: object, options?: Options): void {
  if (!new.target)
    throw typeError(
      'ERR_CONSTRUCT_CALL_REQUIRED',
      'Class constructor Assert cannot be invoked without `new`',
    );
  const settings = { strict: true, ...options };
  if (settings.diff !== undefined) checkOneOf(settings.diff, 'options.diff', ['simple', 'full']);
  Object.defineProperty(this, kOptions, { value: settings });
  Object.assign(this, { AssertionError }, settings.strict ? strictInPlaceOfLoose : {});
}
Object.assign(Assert.prototype, assertions);

export const strict = Object.assign(
  truthiness('strict'),
  { AssertionError },
  assertions,
  strictInPlaceOfLoose,
);
Object.assign(strict, { strict, Assert });

export default Object.assign(truthiness('assert'), { AssertionError }, assertions, {
  strict,
  Assert,
});
