// Text to bytes and back, by whichever way is cheapest for the size: a few ASCII characters need no
// call into C++, and V8 has vector routines for long hex and base64.
import * as binding from '#binding/buffer';
import { ASCII, BASE64URL, HEX, UTF8 } from './encodings';

export const SHORT = 16;
export const LONG = 512;

export function writeText(
  into: Uint8Array,
  text: string,
  start: number,
  end: number,
  encoding: number,
): number {
  const { length } = text;
  if (length <= SHORT && encoding <= ASCII && length <= end - start) {
    let index = 0;
    for (; index < length; index++) {
      const code = text.charCodeAt(index);
      if (code > 0x7f) break;
      into[start + index] = code;
    }
    if (index === length) return length;
  } else if (length >= LONG && encoding >= HEX) {
    const written = writeWellFormed(into, text, start, end, encoding);
    if (written >= 0) return written;
  }
  return binding.writeText(into, text, start, end, encoding);
}

const windowOf = (bytes: Uint8Array, start: number, end: number) =>
  new Uint8Array(bytes.buffer, bytes.byteOffset + start, end - start);

const URL_SAFE = { alphabet: 'base64url', omitPadding: true } as const;

/** -1 for text that needs Node's lenient rules. */
function writeWellFormed(
  into: Uint8Array,
  text: string,
  start: number,
  end: number,
  encoding: number,
): number {
  // What V8 writes before it gives up is the start of what the lenient decoder writes.
  const target = windowOf(into, start, end);
  try {
    const { read, written } =
      encoding === HEX
        ? target.setFromHex(text)
        : target.setFromBase64(text, encoding === BASE64URL ? URL_SAFE : undefined);
    return read === text.length ? written : -1;
  } catch {
    return -1;
  }
}

export function readText(bytes: Uint8Array, start: number, end: number, encoding: number): string {
  const size = end - start;
  if (size < LONG || encoding < HEX || size > binding.maxStringLength / 2) {
    return binding.readText(bytes, start, end, encoding);
  }
  const source = windowOf(bytes, start, end);
  return encoding === HEX
    ? source.toHex()
    : source.toBase64(encoding === BASE64URL ? URL_SAFE : undefined);
}

export function utf8Length(text: string): number {
  const { length } = text;
  if (length > SHORT) return binding.byteLength(text, UTF8);
  let seen = 0;
  for (let index = 0; index < length; index++) seen |= text.charCodeAt(index);
  return seen < 0x80 ? length : binding.byteLength(text, UTF8);
}
