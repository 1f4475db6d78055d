// What `--unhandled-rejections` does with a rejection that has no handler.
import { describe, reportUncaught } from '#binding/realm';
import { tracking } from '#internal/async_frame';
import { option } from '#internal/options';
import type { Rejection } from '#internal/rejections';

const EXPLANATION =
  'This error originated either by throwing inside of an async function without a catch block, ' +
  'or by rejecting a promise which was not handled with .catch().';

const isErrorLike = (reason: unknown): reason is Error =>
  typeof reason === 'object' && reason !== null && Object.hasOwn(reason, 'stack');

function raise(reason: unknown): void {
  if (isErrorLike(reason)) {
    reportUncaught(reason, true);
    return;
  }
  const error = new Error(
    `${EXPLANATION} The promise rejected with the reason "${describe(reason)}".`,
  );
  reportUncaught(
    Object.assign(error, { code: 'ERR_UNHANDLED_REJECTION', name: 'UnhandledPromiseRejection' }),
    true,
  );
}

function warn(reason: unknown, id: number): void {
  const name = 'UnhandledPromiseRejectionWarning';
  let stack: string | undefined;
  try {
    stack = isErrorLike(reason) ? String(reason.stack) : undefined;
  } catch {
    // Described below.
  }
  process.emitWarning(stack ?? describe(reason), name);
  const warning = new Error(
    `Unhandled promise rejection. ${EXPLANATION} To terminate the node process on unhandled promise ` +
      'rejection, use the CLI flag `--unhandled-rejections=strict` (see ' +
      `https://nodejs.org/api/cli.html#cli_unhandled_rejections_mode). (rejection id: ${id})`,
  );
  process.emitWarning(Object.assign(warning, { name }, stack === undefined ? {} : { stack }));
}

export function onUnhandled(rejection: Rejection, id: number): void {
  if (tracking.runAsPromise)
    tracking.runAsPromise(rejection.promise, () => applyMode(rejection, id));
  else applyMode(rejection, id);
}

function applyMode({ promise, reason }: Rejection, id: number): void {
  const mode = option('--unhandled-rejections') ?? 'throw';
  if (mode === 'strict') raise(reason);
  const isHandled = process.emit('unhandledRejection', reason, promise);
  if (mode === 'none' || (isHandled && mode !== 'warn')) return;
  if (mode === 'throw') raise(reason);
  else warn(reason, id);
  if (mode === 'warn-with-error-code') process.exitCode = 1;
}

export function onHandledLate(promise: Promise<unknown>, id: number): void {
  if (process.emit('rejectionHandled', promise)) return;
  const warning = new Error(`Promise rejection was handled asynchronously (rejection id: ${id})`);
  process.emitWarning(Object.assign(warning, { name: 'PromiseRejectionHandledWarning', id }));
}
