// Errors with Node's codes. Those that several modules throw are here; a module keeps its own in
// its folder, made with `typeError`, `rangeError`, `plainError` or `codedError`.

export interface CodedError extends Error {
  code: string;
}

function toStringWithCode(this: CodedError): string {
  return `${this.name} [${this.code}]: ${this.message}`;
}

/** Whether the error's stack should begin with its code. */
export function showsCode(error: object): boolean {
  return Object.hasOwn(error, 'toString') && error.toString === toStringWithCode;
}

export function codedError<Extra extends object = object>(
  Base: new (message?: string) => Error,
  code: string,
  message: string,
  extra?: Extra,
): CodedError & Extra {
  const error = Object.assign(new Base(message), { code }, extra);
  Object.defineProperty(error, 'toString', {
    value: toStringWithCode,
    writable: true,
    configurable: true,
  });
  return error;
}

export const plainError = (code: string, message: string): CodedError =>
  codedError(Error, code, message);
export const typeError = (code: string, message: string): CodedError =>
  codedError(TypeError, code, message);
export const rangeError = (code: string, message: string): CodedError =>
  codedError(RangeError, code, message);

export function inspectValue(value: unknown, options?: object): string {
  return require('#util/inspect').inspect(value, options);
}

function describeString(text: string): string {
  const shown = text.length > 28 ? `${text.slice(0, 25)}...` : text;
  return shown.includes("'") ? JSON.stringify(shown) : `'${shown}'`;
}

/** What follows "Received" in a message. */
export function describeReceived(value: unknown): string {
  if (value == null) return String(value);
  switch (typeof value) {
    case 'function':
      return `function ${value.name}`;
    case 'object': {
      const type = value.constructor;
      return type && 'name' in Object(type)
        ? `an instance of ${type.name}`
        : inspectValue(value, { depth: -1 });
    }
    case 'string':
      return `type string (${describeString(value)})`;
    case 'bigint':
      return `type bigint (${value}n)`;
    default:
      return `type ${typeof value} (${Object.is(value, -0) ? '-0' : String(value)})`;
  }
}

/** "a", "a or b", "a, b, or c". */
export function listInWords(items: readonly string[], conjunction = 'or'): string {
  if (items.length < 3) return items.join(` ${conjunction} `);
  return `${items.slice(0, -1).join(', ')}, ${conjunction} ${items.at(-1)}`;
}

const PRIMITIVE = /^(?:string|number|boolean|bigint|symbol|[fF]unction|[oO]bject)$/;
const CLASS_NAME = /^[A-Z][a-zA-Z0-9]*$/;

function describeExpected(expected: readonly string[]): string {
  let types = expected.filter((kind) => PRIMITIVE.test(kind)).map((kind) => kind.toLowerCase());
  const classes = expected.filter((kind) => !PRIMITIVE.test(kind) && CLASS_NAME.test(kind));
  const others = expected.filter((kind) => !PRIMITIVE.test(kind) && !CLASS_NAME.test(kind));
  if (classes.length > 0 && types.includes('object')) {
    types = types.filter((kind) => kind !== 'object');
    classes.push('Object');
  }
  const parts = [];
  if (types.length > 0)
    parts.push(`${types.length > 1 ? 'one ' : ''}of type ${listInWords(types)}`);
  if (classes.length > 0) parts.push(`an instance of ${listInWords(classes)}`);
  const [other] = others;
  if (others.length > 1) parts.push(`one of ${listInWords(others)}`);
  else if (other) parts.push(other === other.toLowerCase() ? other : `an ${other}`);
  return parts.join(' or ');
}

const roleOf = (name: string): string => (name.includes('.') ? 'property' : 'argument');

export function invalidArgType(
  name: string,
  expected: string | readonly string[],
  value: unknown,
): CodedError {
  const subject = name.endsWith(' argument') ? name : `"${name}" ${roleOf(name)}`;
  const wanted = describeExpected(typeof expected === 'string' ? [expected] : expected);
  return typeError(
    'ERR_INVALID_ARG_TYPE',
    `The ${subject} must be ${wanted}. Received ${describeReceived(value)}`,
  );
}

export function invalidArgValue(
  name: string,
  value: unknown,
  reason = 'is invalid',
  Base: ErrorConstructor | RangeErrorConstructor = TypeError,
): CodedError {
  const text = inspectValue(value);
  const shown = text.length > 128 ? `${text.slice(0, 128)}...` : text;
  return codedError(
    Base,
    'ERR_INVALID_ARG_VALUE',
    `The ${roleOf(name)} '${name}' ${reason}. Received ${shown}`,
  );
}

export function outOfRange(name: string, range: string, value: unknown): CodedError {
  const isLarge =
    (typeof value === 'bigint' || Number.isInteger(value)) && Math.abs(Number(value)) > 2 ** 32;
  const shown = isLarge
    ? String(value).replace(/(?<=\d)(?=(?:.{3})+$)/g, '_') + (typeof value === 'bigint' ? 'n' : '')
    : inspectValue(value);
  return rangeError(
    'ERR_OUT_OF_RANGE',
    `The value of "${name}" is out of range. It must be ${range}. Received ${shown}`,
  );
}

/** An inner array lists alternatives. */
export function missingArgs(...names: Array<string | string[]>): CodedError {
  const quoted = names.map((name) => `"${[name].flat().join('" or "')}"`);
  const noun = names.length === 1 ? 'argument' : 'arguments';
  return typeError(
    'ERR_MISSING_ARGS',
    `The ${listInWords(quoted, 'and')} ${noun} must be specified`,
  );
}

export function invalidReturnValue(expected: string, name: string, value: unknown): CodedError {
  return typeError(
    'ERR_INVALID_RETURN_VALUE',
    `Expected ${expected} to be returned from the "${name}" function but got ${describeReceived(value)}.`,
  );
}

export const invalidThis = (type: string): CodedError =>
  typeError('ERR_INVALID_THIS', `Value of "this" must be of type ${type}`);
export const illegalConstructor = (): CodedError =>
  typeError('ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
export const invalidState = (reason: string, Base: ErrorConstructor = Error): CodedError =>
  codedError(Base, 'ERR_INVALID_STATE', `Invalid state: ${reason}`);
const asText = (value: unknown): string =>
  typeof value === 'string' ? value : inspectValue(value);

export const unknownEncoding = (encoding: unknown): CodedError =>
  typeError('ERR_UNKNOWN_ENCODING', `Unknown encoding: ${asText(encoding)}`);
export const unknownSignal = (signal: unknown): CodedError =>
  typeError('ERR_UNKNOWN_SIGNAL', `Unknown signal: ${asText(signal)}`);
export const methodNotImplemented = (name: string): CodedError =>
  plainError('ERR_METHOD_NOT_IMPLEMENTED', `The ${name} method is not implemented`);

/** For a part of Node's API that spindle lacks. */
export const notProvided = (what: string): CodedError =>
  plainError('ERR_NOT_IMPLEMENTED', `spindle does not provide ${what}`);

export class AbortError extends Error {
  declare code: string;

  constructor(message = 'The operation was aborted', options?: ErrorOptions) {
    super(message, options);
    this.code = 'ABORT_ERR';
    this.name = 'AbortError';
  }
}

/** What an operation fails with when its signal is aborted. */
export const abortedBy = (signal: { reason?: unknown } | undefined): AbortError =>
  new AbortError(undefined, { cause: signal?.reason });
