// The error classes that web-streams-polyfill is built with (tools/units/packages.ts). They add the
// code that Node has for each of its messages.
import { codedError } from '#internal/errors';

const CODES: Array<[message: RegExp, code: string]> = [
  [/can only be used on/, 'ERR_INVALID_THIS'],
  [/^Illegal constructor/, 'ERR_ILLEGAL_CONSTRUCTOR'],
  [/is not iterable/, 'ERR_ARG_NOT_ITERABLE'],
  [/^Parameter \d+ is required|^(?:read|writ)able is required/, 'ERR_INVALID_ARG_TYPE'],
  [/is required/, 'ERR_MISSING_OPTION'],
  [/^options\.min must be less/, 'ERR_OUT_OF_RANGE'],
  [
    /is not (?:an? (?!valid|finite))|first argument must be|array buffer view/,
    'ERR_INVALID_ARG_TYPE',
  ],
  [
    /^Invalid|^Size must|valid enumeration|finite number|accepted range|greater than 0|must be 0|out of range|byobRequest|Cannot construct|size function/,
    'ERR_INVALID_ARG_VALUE',
  ],
];

// Node's words for the states that programs run into, and so look for in messages and logs.
const WORDING: Array<[message: RegExp, nodes: string]> = [
  [/exclusive reading|already has a reader/, 'ReadableStream is locked'],
  [/exclusive writing|already has a writer/, 'WritableStream is locked'],
  [/on a locked ReadableStream/, 'The ReadableStream is locked'],
  [/on a locked WritableStream/, 'The WritableStream is locked'],
  [/^The stream is not in a state that permits/, 'Controller is already closed'],
  [/using a released reader/, 'The reader is not attached to a stream'],
  [/using a released writer/, 'Writer is not bound to a WritableStream'],
  [/closing or closed and cannot be written|not in the writable state/, 'WritableStream is closed'],
  [/already-closing/, 'Failure to close WritableStream'],
  [/not in the readable state/, 'ReadableStream is already closed'],
  [/^Reader was released/, 'Reader released'],
  [/^Writer was released/, 'Writer has been released'],
  [/^TransformStream terminated/, 'TransformStream has been terminated'],
  [/^Readable side is not in a state/, 'Unable to enqueue'],
  [/^the destination writable stream closed/, 'Destination WritableStream is closed'],
  [/^chunk.* non-zero/, 'chunk ArrayBuffer is zero-length or detached'],
  [/^Insufficient bytes/, 'Partial read'],
  [/^view.* (?:non-zero|detached)/, 'View or Viewed ArrayBuffer is zero-length or detached'],
];

const inNodesWords = (message: string): string =>
  WORDING.find(([pattern]) => pattern.test(message))?.[1] ?? message;

function coding(Base: TypeErrorConstructor | RangeErrorConstructor) {
  return function coded(message = ''): Error {
    const code = CODES.find(([pattern]) => pattern.test(message))?.[1];
    const error = codedError(
      Base,
      code ?? 'ERR_INVALID_STATE',
      code ? message : `Invalid state: ${inNodesWords(message)}`,
    );
    Error.captureStackTrace(error, coded);
    return error;
  };
}

export default { TypeError: coding(TypeError), RangeError: coding(RangeError) };
