// The names of encodings, and the numbers by which C++ knows them (encoding.h).
import { unknownEncoding } from '#internal/errors';

const NAMES = ['utf8', 'latin1', 'ascii', 'utf16le', 'hex', 'base64', 'base64url'] as const;
export type Encoding = (typeof NAMES)[number];

export const UTF8 = 0;
export const LATIN1 = 1;
export const ASCII = 2;
export const UTF16 = 3;
export const HEX = 4;
export const BASE64 = 5;
export const BASE64URL = 6;

function idOfLowerCase(name: unknown): number | undefined {
  switch (name) {
    case 'utf8':
    case 'utf-8':
      return UTF8;
    case 'hex':
      return HEX;
    case 'base64':
      return BASE64;
    case 'latin1':
    case 'binary':
      return LATIN1;
    case 'ascii':
      return ASCII;
    case 'base64url':
      return BASE64URL;
    case 'utf16le':
    case 'utf-16le':
    case 'ucs2':
    case 'ucs-2':
      return UTF16;
    default:
      return undefined;
  }
}

/** Undefined for a name that is unknown. No name at all means UTF-8. */
export function encodingId(name: unknown): number | undefined {
  if (name == null || name === '') return UTF8;
  return idOfLowerCase(name) ?? idOfLowerCase(String(name).toLowerCase());
}

/** Throws ERR_UNKNOWN_ENCODING. */
export function knownEncodingId(name: unknown): number {
  const id = encodingId(name);
  if (id === undefined) throw unknownEncoding(name);
  return id;
}

/** The usual spelling, or undefined for a name that is unknown. */
export function normalizeEncoding(name: unknown): Encoding | undefined {
  const id = encodingId(name);
  return id === undefined ? undefined : NAMES[id];
}

export function isEncoding(name: unknown): name is Encoding {
  return typeof name === 'string' && name !== '' && encodingId(name) !== undefined;
}
