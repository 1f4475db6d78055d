// The one place where a failure in C++ (base/result.h) becomes a JavaScript error.
import * as binding from '#binding/errors';
import { codedError } from './errors';

export interface NativeError extends Error {
  code?: string;
  errno?: number;
  syscall?: string;
  path?: string;
  dest?: string;
  address?: string;
  port?: number;
}

// By `Error::Kind`, after the three kinds of system error.
const FIRST_CODED_KIND = 3;
const CODED_CLASSES = [Error, TypeError, RangeError, SyntaxError];

export function fromNative(
  kind: number,
  message: string,
  code: string,
  errno: number,
  syscall: string,
  properties: Array<[string, string | number]>,
): NativeError {
  const Base = CODED_CLASSES[kind - FIRST_CODED_KIND] ?? Error;
  // Taking a stack is most of the cost, so only the one without this frame is taken.
  const { stackTraceLimit } = Error;
  Reflect.set(Error, 'stackTraceLimit', 0);
  const error: NativeError = new Base(message);
  Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  if (kind < FIRST_CODED_KIND) Object.assign(error, { errno: -errno, code, syscall });
  else if (code !== '') error.code = code;
  Error.captureStackTrace(error, fromNative);
  const extra: Record<string, unknown> = Object.fromEntries(properties);
  // A property cannot be a list, so this one arrives as lines.
  if (extra.opensslErrorStack) extra.opensslErrorStack = `${extra.opensslErrorStack}`.split('\n');
  return Object.assign(error, extra);
}

/** "read ECONNRESET", from the error's name. */
export function systemError(code: string, syscall: string): NativeError {
  return binding.systemError(code, syscall);
}

/** "connect ECONNREFUSED 127.0.0.1:80", from the error's name. */
export function networkError(
  code: string,
  syscall: string,
  address: string,
  port = 0,
): NativeError {
  return binding.networkError(code, syscall, address, port);
}

/** "ENOENT: no such file or directory, open 'path'", from the error's name. */
export function fileError(
  code: string,
  syscall: string,
  path?: string,
  dest?: string,
): NativeError {
  return binding.fileError(code, syscall, path, dest);
}

export interface SystemErrorInfo {
  code: string;
  syscall: string;
  message: string;
  errno?: number;
  path?: string;
  dest?: string;
}

/** Node's `SystemError`: an `ERR_*` code, with the system's own failure under `info`. */
export function wrappedSystemError(code: string, summary: string, info: SystemErrorInfo): Error {
  const { errno, syscall, path, dest } = info;
  const paths = (path === undefined ? '' : ` ${path}`) + (dest === undefined ? '' : ` => ${dest}`);
  const message = `${summary}: ${syscall} returned ${info.code} (${info.message})${paths}`;
  const error = codedError(Error, code, message, { info, errno, syscall });
  Object.defineProperty(error, 'name', {
    value: 'SystemError',
    writable: true,
    configurable: true,
  });
  return Object.assign(
    error,
    path === undefined ? {} : { path },
    dest === undefined ? {} : { dest },
  );
}
