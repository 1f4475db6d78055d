// `util.format`, which loads the inspector only for values that need it.

function plainText(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return Object.is(value, -0) ? '-0' : `${value}`;
  return value == null || typeof value === 'boolean' ? `${value}` : undefined;
}

let inspector: typeof import('./inspect') | undefined;

export function loadInspector(): typeof import('./inspect') {
  inspector ??= require('#util/inspect');
  return inspector;
}

/** The text for values that are only joined with spaces, or else undefined. */
export function formatPlain(values: unknown[], allowsPrimitives: boolean): string | undefined {
  const first = values[0];
  if (typeof first === 'string') {
    if (values.length === 1) return first;
    if (first.includes('%')) return undefined;
  }
  let text = '';
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    const part = allowsPrimitives || typeof value === 'string' ? plainText(value) : undefined;
    if (part === undefined) return undefined;
    text = index === 0 ? part : `${text} ${part}`;
  }
  return text;
}

/** Whether numbers and booleans print as the language writes them. */
export function printsPrimitivesPlainly(): boolean {
  if (inspector === undefined) return true;
  const { colors, numericSeparator } = inspector.inspect.defaultOptions;
  return !colors && !numericSeparator;
}

export function format(...values: unknown[]): string {
  return formatPlain(values, printsPrimitivesPlainly()) ?? loadInspector().format(...values);
}

/** Whether text for this stream should be coloured. */
export function wantsColor(
  stream: { isTTY?: boolean; getColorDepth?(): number } | undefined,
): boolean {
  if (process.env.FORCE_COLOR !== undefined) return require('#tty/colors').getColorDepth() > 2;
  return (
    Boolean(stream?.isTTY) &&
    (typeof stream?.getColorDepth !== 'function' || stream.getColorDepth() > 2)
  );
}
