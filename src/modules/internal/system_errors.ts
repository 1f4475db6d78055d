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
  // Taking a stack is most of the cost. With this function as `new.target`, it leaves out this frame.
  const error: NativeError & Record<string, unknown> = Reflect.construct(
    Error,
    [message],
    fromNative,
  );
  if (kind < FIRST_CODED_KIND) {
    error.errno = -errno;
    error.code = code;
    error.syscall = syscall;
  } else {
    Object.setPrototypeOf(error, CODED_CLASSES[kind - FIRST_CODED_KIND].prototype);
    if (code !== '') error.code = code;
  }
  for (const [name, value] of properties) {
    // A property cannot be a list, so this one arrives as lines.
    error[name] = name === 'opensslErrorStack' ? `${value}`.split('\n') : value;
  }
  return error;
}
fromNative.prototype = Error.prototype;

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
