// The wording of a failed comparison.
import { type Edit, editsBetween } from '#util/diff';
import { wantsColor } from '#util/format';
import { inspect } from '#util/inspect';
import { isError } from '#util/types';
import type { Failure } from './assertion_error';

const HEADINGS: Record<string, string> = {
  deepStrictEqual: 'Expected values to be strictly deep-equal:',
  partialDeepStrictEqual: 'Expected values to be partially and strictly deep-equal:',
  strictEqual: 'Expected values to be strictly equal:',
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
};
const CONTEXT_LINES = 5;
const SHORT_PAIR = 12;

const hasIdentity = (value: unknown) => Object(value) === value;

function show(value: unknown): string {
  return inspect(value, {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: Infinity,
    showHidden: false,
    showProxy: false,
    sorted: true,
    getters: true,
  });
}

/** Stacks always differ, so they are left out of a comparison of errors. */
function withoutStack(error: Error): Error {
  const copy = Object.setPrototypeOf({ ...error }, Object.getPrototypeOf(error));
  Object.defineProperty(copy, 'message', { value: error.message });
  if (!Object.hasOwn(error, 'cause')) return copy;
  return Object.defineProperty(copy, 'cause', {
    value: isError(error.cause) && error.cause !== error ? withoutStack(error.cause) : error.cause,
  });
}

function palette(): Record<'green' | 'red' | 'plain', string> {
  if (!wantsColor(process.stderr)) return { green: '', red: '', plain: '' };
  return { green: '\x1b[32m', red: '\x1b[31m', plain: '\x1b[39m' };
}

function renderEdits(edits: Edit[], isFull: boolean): [text: string, skips: boolean] {
  const { green, red, plain } = palette();
  const lines: string[] = [];
  let unchanged: string[] = [];
  let skips = false;
  const flush = (isLast: boolean) => {
    if (isFull || unchanged.length <= CONTEXT_LINES + (isLast ? 0 : 2))
      lines.push(unchanged.join(''));
    else if (isLast) lines.push(...unchanged.slice(0, CONTEXT_LINES));
    else {
      lines.push(...unchanged.slice(0, CONTEXT_LINES), '...\n', ...unchanged.slice(-1));
      skips = true;
    }
    unchanged = [];
  };
  for (const [operation, line] of edits) {
    if (operation === 0) unchanged.push(`  ${line}\n`);
    else {
      flush(false);
      lines.push(`${operation > 0 ? `${green}+` : `${red}-`}${plain} ${line}\n`);
    }
  }
  flush(true);
  return [lines.join('').trimEnd(), skips];
}

function describeDifference({ actual, expected, operator = '', message, diff }: Failure): string {
  const [left, right] = [show(actual), show(expected)];
  const { green, red, plain } = palette();
  const legend = `${green}+ actual${plain} ${red}- expected${plain}`;
  const areReferences =
    operator === 'strictEqual' && hasIdentity(actual) && typeof actual === typeof expected;
  const heading =
    message ||
    (areReferences ? 'Expected "actual" to be reference-equal to "expected":' : HEADINGS[operator]);

  if (!`${left}${right}`.includes('\n') && !(hasIdentity(actual) && hasIdentity(expected))) {
    const quotes = [actual, expected].filter((value) => typeof value === 'string').length * 2;
    const length = left.length + right.length;
    if (length - quotes <= SHORT_PAIR && (actual !== 0 || expected !== 0))
      return `${heading}\n\n${left} !== ${right}\n`;
    const width = process.stderr.isTTY ? Number(Reflect.get(process.stderr, 'columns')) : 80;
    const at =
      length <= width ? left.split('').findIndex((char, index) => char !== right[index]) : -1;
    const pointer = at >= 3 ? `\n${' '.repeat(at + 2)}^` : '';
    return `${heading}\n${legend}\n\n${green}+${plain} ${left}\n${red}-${plain} ${right}${pointer}\n`;
  }
  if (left === right) {
    const lines = left.split('\n');
    const isCut = lines.length > 50 && diff !== 'full';
    const body = isCut ? `... Skipped lines\n${lines.slice(0, 50).join('\n')}\n...}` : `\n${left}`;
    return `${message || 'Values have same structure but are not reference-equal:'}\n${body}\n`;
  }
  const keyOf = hasIdentity(actual) ? (line: string) => line.replace(/,$/, '') : undefined;
  const [text, skips] = renderEdits(
    editsBetween(left.split('\n'), right.split('\n'), keyOf),
    diff === 'full',
  );
  return `${heading}\n${legend}${skips ? '\n... Skipped lines' : ''}\n\n${text}\n`;
}

function describeSameness({ actual, operator = '', diff }: Failure): string {
  const isReference = operator === 'notStrictEqual' && hasIdentity(actual);
  const heading = isReference
    ? 'Expected "actual" not to be reference-equal to "expected":'
    : HEADINGS[operator];
  const lines = show(actual).split('\n');
  if (lines.length > 50 && diff !== 'full') lines.splice(46, Infinity, '...');
  if (lines.length > 1) return `${heading}\n\n${lines.join('\n')}\n`;
  return `${heading}${lines[0].length > 5 ? '\n\n' : ' '}${lines[0]}`;
}

function describeLoose({ actual, expected, operator, diff }: Failure): string {
  const cut = (text: string, limit: number) =>
    text.length > limit && diff !== 'full' ? `${text.slice(0, limit - 3)}...` : text;
  const [left, right] = [show(actual), show(expected)];
  if (operator === 'notDeepEqual' && left === right)
    return `Expected "actual" not to be loosely deep-equal to:\n\n${cut(left, 1024)}`;
  if (operator !== 'deepEqual' && operator !== 'notDeepEqual')
    return `${cut(left, 512)} ${operator} ${cut(right, 512)}`;
  const not = operator === 'deepEqual' ? '' : 'not ';
  return `Expected values ${not}to be loosely deep-equal:\n\n${cut(left, 512)}\n\nshould ${not}loosely deep-equal\n\n${cut(right, 512)}`;
}

export function describeFailure(given: Failure): string {
  const { actual, expected, operator = '' } = given;
  const failure =
    isError(actual) && isError(expected)
      ? { ...given, actual: withoutStack(actual), expected: withoutStack(expected) }
      : given;
  if (!Object.hasOwn(HEADINGS, operator)) return describeLoose(failure);
  return operator.startsWith('not') ? describeSameness(failure) : describeDifference(failure);
}

/** The call that begins the text, to its closing bracket or the end of the line. */
export function callExpression(line: string, column: number): string {
  const start = line.slice(0, column).search(/(?:[\w$]+(?:\??\.|\[(?=$)))*$/);
  let depth = 0;
  for (const { 0: token, index } of line
    .slice(column)
    .matchAll(/(['"`])(?:\\.|(?!\1).)*\1|[();]/g)) {
    if (token === '(') depth++;
    else if ((token === ')' && --depth === 0) || (token === ';' && depth === 0))
      return line.slice(start, column + index + Number(token === ')'));
  }
  return line.slice(start);
}
