// What happens to an exception that nobody caught.
import { isMain } from '#binding/realm';
import { emittedErrors } from '#events/emitter';
import { checkFunction } from '#internal/arguments';
import { tracking } from '#internal/async_frame';
import { inspectValue, invalidArgType, plainError } from '#internal/errors';
import { flag } from '#internal/options';
import { setImmediate } from '#timers/index';
import { emitExit, reallyExit } from './exit';
import { flushOutput, writeDescriptor } from './output';

type Reporter = (error: unknown, excerpt: string) => void;

const NOT_A_FUNCTION_EXIT_CODE = 6;
const hooks: { capture: AnyFunction | null; report: Reporter; observe?: AnyFunction } = {
  capture: null,
  report: print,
};

function describe(error: unknown): string {
  if (Object(error) !== error) return `${String(error)}\n`;
  const emitted = emittedErrors.get(error as object);
  try {
    if (emitted) {
      const owner = emitted.owner === 'EventEmitter' ? '' : ` on ${emitted.owner} instance`;
      const frames = emitted.stack?.replace(/.*/, '');
      (error as Error).stack += `\nEmitted 'error' event${owner} at:${frames}`;
    }
    return `${inspectValue(error, { customInspect: false, depth: 5 })}\n`;
  } catch {
    return `${(error as Error).stack ?? Object.prototype.toString.call(error)}\n`;
  }
}

function print(error: unknown, generated: string): void {
  const excerpt = require('#module/formats').extensionPoints.mapExcerpt?.(generated) ?? generated;
  const text = describe(error);
  // A syntax error's stack begins with its own excerpt.
  const place = excerpt === '' || /^.*:\d+\n.*\n[\t ]*\^*\n/.test(text) ? '' : `${excerpt}\n`;
  flushOutput();
  writeDescriptor(2, `${place}${text}\nNode.js ${process.version}\n`);
}

/** A worker hands its error to its parent instead of printing it. */
export function setFatalReporter(report: Reporter): void {
  hooks.report = report;
}

/** `observe` is told of an error that is about to end the thread. */
export function setFatalObserver(observe: (error: unknown) => void): void {
  hooks.observe = observe;
}

export function setUncaughtExceptionCaptureCallback(callback: unknown): void {
  if (callback !== null) {
    if (typeof callback !== 'function') throw invalidArgType('fn', ['Function', 'null'], callback);
    if (hooks.capture !== null) {
      throw plainError(
        'ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET',
        '`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active',
      );
    }
  }
  hooks.capture = callback as AnyFunction | null;
}

const addedCaptures: AnyFunction[] = [];

/** The latest is asked first, and takes the error by returning true. */
export function addUncaughtExceptionCaptureCallback(callback: unknown): void {
  checkFunction(callback, 'fn');
  addedCaptures.push(callback);
}

export const hasUncaughtExceptionCaptureCallback = (): boolean => hooks.capture !== null;

/** Offers the error to the program, and returns whether it took it. */
export function offerUncaught(error: unknown, fromPromise: boolean): boolean {
  const origin = fromPromise ? 'unhandledRejection' : 'uncaughtException';
  process.emit('uncaughtExceptionMonitor', error, origin);
  if (hooks.capture === null) {
    const isTaken = addedCaptures.findLast((callback) => callback(error) === true) !== undefined;
    return isTaken || process.emit('uncaughtException', error, origin);
  }
  hooks.capture(error);
  return true;
}

export function onUncaught(error: unknown, fromPromise: boolean, given: string): void {
  // For a rejection V8 may know no better place than the loader's own report of it.
  const excerpt = fromPromise && given.startsWith('node:') ? '' : given;
  if (isMain()) {
    handle(error, fromPromise, excerpt);
    return;
  }
  try {
    handle(error, fromPromise, excerpt);
  } catch (fromListener) {
    hooks.report(fromListener, '');
    reallyExit(1);
  }
}

function handle(error: unknown, fromPromise: boolean, excerpt: string): void {
  if (flag('--abort-on-uncaught-exception') && hooks.capture === null && isMain()) {
    print(error, excerpt);
    process.abort();
  }
  const offer: unknown = process._fatalException;
  if (typeof offer !== 'function') {
    if (isMain()) hooks.report(error, excerpt);
    reallyExit(NOT_A_FUNCTION_EXIT_CODE);
  } else if (offer.call(process, error, fromPromise)) {
    setImmediate(() => {}); // So that what the failed callback queued is drained.
    tracking.leaveFailed?.();
  } else {
    hooks.observe?.(error);
    try {
      if (!process._exiting) process.exitCode = 1;
      emitExit(1);
    } catch {
      // The first error is the one to report.
    }
    hooks.report(error, excerpt);
    reallyExit(process.exitCode ?? (isMain() ? 1 : 0));
  }
}
