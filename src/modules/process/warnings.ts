import { checkString } from '#internal/arguments';
import { warnOnce } from '#internal/deprecate';
import { invalidArgType } from '#internal/errors';
import { flag, option, optionList } from '#internal/options';
import { nextTick } from '#internal/ticks';
import { writeOutput } from './output';

interface Warning extends Error {
  code?: string;
  detail?: string;
}

const DEPRECATION = 'DeprecationWarning';
let hasExplainedTracing = false;

/** Checks `args`, which matter only if `message` is a string. */
function toWarning(message: unknown, args: unknown[]): unknown {
  let [type, code, above] = args;
  let detail: unknown;
  if (typeof type === 'object' && type !== null && !Array.isArray(type)) {
    ({ code, detail, ctor: above, type } = type as Record<string, unknown>);
    type ||= undefined;
  } else if (typeof type === 'function') {
    [type, code, above] = [undefined, undefined, type];
  }
  if (type !== undefined) checkString(type, 'type');
  if (typeof code === 'function') [code, above] = [undefined, code];
  if (code !== undefined) checkString(code, 'code');

  if (typeof message !== 'string') return message;
  const warning: Warning = new Error(message);
  warning.name = type || 'Warning';
  if (code !== undefined) warning.code = code;
  if (typeof detail === 'string') warning.detail = detail;
  Error.captureStackTrace(warning, above ?? process.emitWarning);
  return warning;
}

export function emitWarning(given: unknown, ...args: unknown[]): void {
  const warning = toWarning(given, args);
  if (!(warning instanceof Error)) throw invalidArgType('warning', ['Error', 'string'], warning);
  if (warning.name === DEPRECATION && process.noDeprecation) return;
  nextTick(() => {
    if (warning.name === DEPRECATION && process.throwDeprecation) throw warning;
    process.emit('warning', warning);
  });
}

export function printWarning(warning: unknown): void {
  if (!(warning instanceof Error)) return;
  const { code, detail, name } = warning as Warning;
  const disabled = optionList('--disable-warning');
  const isDeprecation = name === DEPRECATION;
  if (disabled.includes(name) || disabled.includes(code ?? '')) return;
  if (isDeprecation && process.noDeprecation) return;

  const traces = process.traceProcessWarnings || (isDeprecation && process.traceDeprecation);
  const summary =
    typeof warning.toString === 'function' ? warning.toString : Error.prototype.toString;
  let text = `(node:${process.pid}) ${code ? `[${code}] ` : ''}`;
  text += traces && warning.stack ? warning.stack : summary.call(warning);
  if (typeof detail === 'string') text += `\n${detail}`;
  if (!traces && !hasExplainedTracing) {
    hasExplainedTracing = true;
    const hint = `${process.argv0.split('/').at(-1)} --trace-${isDeprecation ? 'deprecation' : 'warnings'}`;
    text += `\n(Use \`${hint} ...\` to show where the warning was created)`;
  }
  const file = option('--redirect-warnings') ?? process.env.NODE_REDIRECT_WARNINGS;
  try {
    if (file) {
      require('#fs/index').default.appendFileSync(file, `${text}\n`);
      return;
    }
  } catch {
    // A warning that cannot go to its file goes to stderr.
  }
  require('#console/index').console.error(text);
}

export function warnOfEnvValue(): void {
  if (!flag('--pending-deprecation')) return;
  warnOnce(
    'DEP0104',
    'Assigning any value other than a string, number, or boolean to a process.env property is ' +
      'deprecated. Please make sure to convert the value to a string before setting process.env with it.',
  );
}

export function traceExit(code: number): void {
  const site = new Error();
  Error.captureStackTrace(site, traceExit);
  const frames = site.stack?.replace(/.*/, '');
  writeOutput(
    2,
    `(node:${process.pid}) WARNING: Exited the environment with code ${code}${frames}\n`,
  );
}
