import { checkBoolean, checkObject, checkOneOf, checkString } from '#internal/arguments';
import { invalidArgType, invalidArgValue } from '#internal/errors';
import { isNodeStream, isWebStream } from '#stream/kinds';
import { loadInspector, wantsColor } from './format';

const sequence = (code: number | string) => `\x1b[${code}m`;
const NORMAL_INTENSITY = 22;

function codesOf(format: unknown): [open: number | string, close: number] {
  if (typeof format === 'string' && format.startsWith('#')) {
    if (!/^#(?:[\da-f]{3}){1,2}$/i.test(format)) {
      throw invalidArgValue('format', format, 'must be a valid hex color (#RGB or #RRGGBB)');
    }
    const digits = format.length === 4 ? format.slice(1).replace(/./g, '$&$&') : format.slice(1);
    return [`38;2;${Uint8Array.fromHex(digits).join(';')}`, 39];
  }
  const { colors } = loadInspector().inspect;
  if (typeof format !== 'string' || !colors[format])
    checkOneOf(format, 'format', Object.getOwnPropertyNames(colors));
  return colors[format];
}

const isStream = (value: unknown): value is object => isNodeStream(value) || isWebStream(value);

export function styleText(format: unknown, text: unknown, options: unknown = {}): string {
  checkString(text, 'text');
  checkObject(options, 'options');
  const { validateStream: given, stream } = options as Record<string, unknown>;
  const validateStream = given ?? true;
  checkBoolean(validateStream, 'options.validateStream');
  let isColored = true;
  if (validateStream) {
    const target = stream ?? process.stdout;
    if (!isStream(target))
      throw invalidArgType('stream', ['ReadableStream', 'WritableStream', 'Stream'], target);
    isColored = wantsColor(target);
  }
  const styles = [format]
    .flat()
    .filter((name) => name !== 'none')
    .map(codesOf);
  if (!isColored) return text;

  let inner = text;
  let before = '';
  let after = '';
  for (const [open, close] of styles) {
    // A nested style's end must not end this one. Bold and dim share theirs, so it has to stay.
    const reopened = (close === NORMAL_INTENSITY ? sequence(close) : '') + sequence(open);
    inner = inner.replaceAll(sequence(close), (found, at: number, whole: string) =>
      at + found.length < whole.length ? reopened : found,
    );
    before += sequence(open);
    after = sequence(close) + after;
  }
  return before + inner + after;
}
