import { checkArray, checkInteger, checkObject, checkOneOf } from '#internal/arguments';
import { typeError } from '#internal/errors';
import { loadInspector } from '#util/format';
import { type Channel, type OutputStream, Printer } from './printer';

const kPrinter = Symbol('printer');
type Methods = typeof methods;
export interface ConsoleInstance extends Methods {
  [kPrinter]: Printer;
}
type Self = { [kPrinter]: Printer; log: AnyFunction; warn: AnyFunction; error: AnyFunction };

/** node:diagnostics_channel's `console.*` channels, by method, once somebody has asked for one. */
export const watchers: Record<
  string,
  { hasSubscribers: boolean; publish(values: unknown[]): void } | undefined
> = {};

function write(self: Self, method: string, channel: Channel, values: unknown[]): void {
  if (watchers[method]?.hasSubscribers) watchers[method].publish(values);
  const printer = self[kPrinter];
  printer.print(channel, printer.format(channel, values));
}

function describeDuration(ms: number): string {
  if (ms < 1000) return `${Number(ms.toFixed(3))}ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(3)}s`;
  const seconds = ((ms % 60_000) / 1000).toFixed(3).padStart(6, '0');
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 60) return `${minutes}:${seconds} (m:ss.mmm)`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, '0')}:${seconds} (h:mm:ss.mmm)`;
}

const nowMs = () => process.uptime() * 1000;

function logTimer(self: Self, method: string, label: string, extra: unknown[]): void {
  const started = self[kPrinter].timers.get(label);
  if (started === undefined)
    process.emitWarning(`No such label '${label}' for console.${method}()`);
  else self.log('%s: %s', label, describeDuration(nowMs() - started), ...extra);
}

const methods = {
  log(this: Self, ...values: unknown[]) {
    write(this, 'log', 1, values);
  },
  info(this: Self, ...values: unknown[]) {
    write(this, 'info', 1, values);
  },
  debug(this: Self, ...values: unknown[]) {
    write(this, 'debug', 1, values);
  },
  warn(this: Self, ...values: unknown[]) {
    write(this, 'warn', 2, values);
  },
  error(this: Self, ...values: unknown[]) {
    write(this, 'error', 2, values);
  },
  dir(this: Self, value: unknown, options?: object) {
    const printer = this[kPrinter];
    printer.print(
      1,
      loadInspector().inspect(value, {
        customInspect: false,
        ...printer.optionsFor(1),
        ...options,
      }),
    );
  },
  time(this: Self, label: unknown = 'default') {
    const { timers } = this[kPrinter];
    const name = `${label}`;
    if (timers.has(name)) process.emitWarning(`Label '${name}' already exists for console.time()`);
    else timers.set(name, nowMs());
  },
  timeEnd(this: Self, label: unknown = 'default') {
    const name = `${label}`;
    logTimer(this, 'timeEnd', name, []);
    this[kPrinter].timers.delete(name);
  },
  timeLog(this: Self, label: unknown = 'default', ...extra: unknown[]) {
    logTimer(this, 'timeLog', `${label}`, extra);
  },
  trace(this: Self, ...values: unknown[]) {
    const trace = { name: 'Trace', message: this[kPrinter].format(2, values), stack: '' };
    Error.captureStackTrace(trace, methods.trace);
    this.error(trace.stack);
  },
  assert(this: Self, condition?: unknown, ...values: unknown[]) {
    if (condition) return;
    if (typeof values[0] === 'string')
      this.warn(`Assertion failed: ${values[0]}`, ...values.slice(1));
    else this.warn('Assertion failed', ...values);
  },
  clear(this: Self) {
    const stream = this[kPrinter].stream(1);
    if (!stream.isTTY || process.env.TERM === 'dumb') return;
    stream.write('\x1b[1;1H');
    stream.write('\x1b[0J');
  },
  count(this: Self, label: unknown = 'default') {
    const { counts } = this[kPrinter];
    const name = `${label}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    this.log(`${name}: ${counts.get(name)}`);
  },
  countReset(this: Self, label: unknown = 'default') {
    if (!this[kPrinter].counts.delete(`${label}`))
      process.emitWarning(`Count for '${label}' does not exist`);
  },
  group(this: Self, ...label: unknown[]) {
    if (label.length > 0) this.log(...label);
    this[kPrinter].indent += ' '.repeat(this[kPrinter].indentStep);
  },
  groupEnd(this: Self) {
    this[kPrinter].indent = this[kPrinter].indent.slice(this[kPrinter].indentStep);
  },
  table(this: Self, data: unknown, properties?: unknown) {
    if (properties !== undefined) checkArray(properties, 'properties');
    if (typeof data !== 'object' || data === null) return this.log(data);
    const show = (value: unknown) => {
      const isWide =
        typeof value === 'object' &&
        value !== null &&
        !Array.isArray(value) &&
        !ArrayBuffer.isView(value) &&
        Object.keys(value).length > 2;
      const options = { depth: isWide ? -1 : 0, maxArrayLength: 3, breakLength: Infinity };
      return loadInspector().inspect(value, { ...options, ...this[kPrinter].optionsFor(1) });
    };
    return this.log(
      require('#console/table').renderTable(data, properties as string[] | undefined, show),
    );
  },
  dirxml(this: Self, ...values: unknown[]) {
    methods.log.apply(this, values);
  },
  groupCollapsed(this: Self, ...label: unknown[]) {
    methods.group.apply(this, label);
  },
};

const hidden = (value: unknown) => ({ value, writable: true, configurable: true });

/** Gives a console its state, and methods that work when detached from it. */
function equip(target: object, printer: Printer, source: Methods): ConsoleInstance {
  const accessor = <T>(get: () => T, set: (value: T) => unknown) => ({
    get,
    set,
    configurable: true,
  });
  const stream = (channel: Channel) =>
    accessor(
      () => printer.stream(channel),
      (value) => Reflect.set(printer.streams, channel, value),
    );
  Object.defineProperties(target, {
    [kPrinter]: hidden(printer),
    [Symbol.toStringTag]: { value: 'console', configurable: true },
    _stdout: stream(1),
    _stderr: stream(2),
    _ignoreErrors: accessor(
      () => printer.ignoresErrors,
      (value) => Reflect.set(printer, 'ignoresErrors', value),
    ),
    _times: hidden(printer.timers),
  });
  for (const name of Object.keys(methods) as Array<keyof Methods>) {
    const method: AnyFunction = source[name];
    Reflect.set(target, name, Object.defineProperty(method.bind(target), 'name', { value: name }));
  }
  return target as ConsoleInstance;
}

function checkWritable(stream: unknown, name: string): asserts stream is OutputStream {
  if (typeof Object(stream).write === 'function') return;
  throw typeError(
    'ERR_CONSOLE_WRITABLE_STREAM',
    `Console expects a writable stream instance for ${name}`,
  );
}

function printerFor(options: Record<string, unknown>): Printer {
  const {
    stdout,
    stderr = stdout,
    ignoreErrors = true,
    colorMode = 'auto',
    inspectOptions,
    groupIndentation = 2,
  } = options;
  checkWritable(stdout, 'stdout');
  checkWritable(stderr, 'stderr');
  checkOneOf(colorMode, 'colorMode', ['auto', true, false]);
  checkInteger(groupIndentation, 'groupIndentation', 0, 1000);
  const printer = Object.assign(new Printer(), {
    ignoresErrors: Boolean(ignoreErrors),
    colorMode,
    indentStep: groupIndentation,
  });
  if (inspectOptions !== undefined) checkObject(inspectOptions, 'options.inspectOptions');
  for (const [channel, stream] of [
    [1, stdout],
    [2, stderr],
  ] as const) {
    const given = inspectOptions instanceof Map ? inspectOptions.get(stream) : inspectOptions;
    if (given?.colors !== undefined && options.colorMode !== undefined) {
      throw typeError(
        'ERR_INCOMPATIBLE_OPTION_PAIR',
        'Option "options.inspectOptions.color" cannot be used in combination with option "colorMode"',
      );
    }
    printer.streams[channel] = stream;
    printer.inspectOptions[channel] = given;
  }
  return printer;
}

export function Console(this: unknown, options: unknown, ...rest: unknown[]): ConsoleInstance {
  if (!new.target) return Reflect.construct(Console, [options, ...rest]);
  const isPositional = !options || typeof Object(options).write === 'function';
  const settings = isPositional
    ? { stdout: options, stderr: rest[0], ignoreErrors: rest[1] }
    : Object(options);
  return equip(this as object, printerFor(settings), this as Methods);
}
Object.assign(Console.prototype, methods);
Object.defineProperty(Console, Symbol.hasInstance, {
  value: (value: unknown) => Object(value)[kPrinter] !== undefined,
});

export const console = Object.assign(equip(Object.create({}), new Printer(), methods), {
  Console,
  // These speak only to an attached inspector.
  profile() {},
  profileEnd() {},
  timeStamp() {},
  createTask: () => ({ run: (task: () => unknown) => task() }),
  context: (): object => console,
});

export default console;
