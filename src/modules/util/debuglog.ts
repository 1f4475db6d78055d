import { writeOutput } from '#process/output';
import { loadInspector, wantsColor } from './format';

function isEnabled(section: string): boolean {
  const wanted = process.env.NODE_DEBUG;
  if (!wanted) return false;
  const patterns = wanted.split(',').map((name) => name.split('*').map(RegExp.escape).join('.*'));
  return new RegExp(`^(?:${patterns.join('|')})$`, 'i').test(section);
}

function makeLogger(section: string): AnyFunction {
  if (!isEnabled(section)) return () => {};
  if (section === 'HTTP' || section === 'HTTP2') {
    process.emitWarning(
      `Setting the NODE_DEBUG environment variable to '${section.toLowerCase()}' can expose sensitive data (such as passwords, tokens and authentication headers) in the resulting log.`,
    );
  }
  return function debug(...values: unknown[]) {
    const { inspect, formatWithOptions } = loadInspector();
    const options = { colors: wantsColor(process.stderr) };
    writeOutput(
      2,
      `${section} ${inspect(process.pid, options)}: ${formatWithOptions(options, ...values)}\n`,
    );
  };
}

export function debuglog(section: string, onFirstUse?: unknown): AnyFunction {
  let write: AnyFunction | undefined;
  const enabled = { get: () => isEnabled(section), configurable: true, enumerable: true };
  const logger = (...values: unknown[]) => {
    if (write === undefined) {
      write = Object.defineProperty(makeLogger(section.toUpperCase()), 'enabled', enabled);
      if (typeof onFirstUse === 'function') onFirstUse(write);
    }
    write(...values);
  };
  return Object.defineProperty(logger, 'enabled', enabled);
}
