// How a program ends: `beforeExit`, `exit` and the exit code.
import { exit as exitRealm, reportUncaught, runMicrotasks } from '#binding/realm';
import { checkInteger } from '#internal/arguments';
import { tracking } from '#internal/async_frame';
import { flag } from '#internal/options';
import { reportRejections } from '#internal/rejections';
import { flushOutput, writeOutput } from './output';

const UNSETTLED_AWAIT_EXIT_CODE = 13;
const state: { code?: number; unsettled?: () => string } = {};
const lastSteps: Array<() => void> = [];

export const exitCodeProperty: PropertyDescriptor = {
  enumerable: true,
  get: () => state.code,
  set(given: unknown) {
    if (given == null) {
      state.code = undefined;
      return;
    }
    const isNumeric = typeof given === 'string' && given !== '' && !Number.isNaN(Number(given));
    const code = isNumeric ? Number(given) : given;
    checkInteger(code, 'code');
    state.code = code | 0;
  },
};

/** While set, the entry module is still awaiting, and `describe` says where. */
export function setUnsettledEntry(describe: (() => string) | undefined): void {
  state.unsettled = describe;
}

/** `step` runs once, after the `exit` event of a program that ends by itself. */
export function addLastStep(step: () => void): void {
  if (!lastSteps.includes(step)) lastSteps.push(step);
}

export function reallyExit(code?: number): void {
  flushOutput();
  exitRealm(Number(code) | 0, () => {});
}

export function emitExit(code: number): void {
  if (process._exiting) return;
  process._exiting = true;
  process.emit('exit', code);
}

export function exit(code?: number | string | null): never {
  if (arguments.length > 0) process.exitCode = code as number;
  emitExit(state.code ?? 0);
  if (flag('--trace-exit')) require('#process/warnings').traceExit(state.code ?? 0);
  return process.reallyExit(state.code ?? 0) as never;
}

export function emitBeforeExit(): void {
  tracking.reportDestroyed?.();
  process.emit('beforeExit', state.code ?? 0);
}

/** The loop has nothing left to do. */
export function finish(): void {
  if (state.unsettled && state.code === undefined) {
    state.code = UNSETTLED_AWAIT_EXIT_CODE;
    if (!flag('--no-warnings')) writeOutput(2, state.unsettled());
  }
  try {
    emitExit(state.code ?? 0);
  } catch (error) {
    reportUncaught(error, false);
  }
  runMicrotasks();
  reportRejections();
  while (lastSteps.length > 0) lastSteps.pop()?.();
  reallyExit(state.code);
}
