import { checkObject } from '#internal/arguments';
import { inspectValue } from '#internal/errors';

export interface Failure {
  message?: unknown;
  actual?: unknown;
  expected?: unknown;
  operator?: string;
  stackStartFn?: unknown;
  diff?: string;
  details?: Failure[];
}

const SHOWS_DIFF = ['strictEqual', 'deepStrictEqual', 'partialDeepStrictEqual'];

function abridge(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const lines = value.split('\n', 11);
  if (lines.length > 10) return `${lines.slice(0, 10).join('\n')}\n...`;
  return value.length > 512 ? `${value.slice(0, 512)}...` : value;
}

export class AssertionError extends Error {
  declare generatedMessage: boolean;
  declare code: string;
  declare actual: unknown;
  declare expected: unknown;
  declare operator: string | undefined;
  declare diff: string;

  constructor(options: Failure) {
    checkObject(options, 'options');
    const { message, actual, expected, operator, stackStartFn, diff = 'simple' } = options;
    const isFinal = message != null && !SHOWS_DIFF.includes(operator as string);
    super(
      isFinal ? String(message) : require('#assert/messages').describeFailure({ ...options, diff }),
    );
    this.generatedMessage = !message;
    // The stack is written now, while the name shows the code.
    Object.defineProperty(this, 'name', {
      value: 'AssertionError [ERR_ASSERTION]',
      writable: true,
      configurable: true,
    });
    Object.assign(this, { code: 'ERR_ASSERTION', actual, expected, operator });
    Error.captureStackTrace(this, stackStartFn ?? new.target);
    void this.stack;
    this.name = 'AssertionError';
    this.diff = diff;
  }

  override toString(): string {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  // The message already shows both values, so they are cut short here.
  [Symbol.for('nodejs.util.inspect.custom')](_depth: number, options: object): string {
    const { actual, expected } = this;
    if (this.diff !== 'full')
      Object.assign(this, { actual: abridge(actual), expected: abridge(expected) });
    try {
      return inspectValue(this, { ...options, customInspect: false, depth: 0 });
    } finally {
      Object.assign(this, { actual, expected });
    }
  }
}
