// This module's checks, which are worded as Node's are here and nowhere else.
import { isUint8Array } from '#buffer/raw';
import { typeError } from '#internal/errors';

interface Kinds {
  'a boolean': boolean;
  'a string': string;
  'an integer': number;
  'a function': AnyFunction;
  'an object': Record<string, unknown>;
  'a Uint8Array': Uint8Array;
}

const TESTS: Record<keyof Kinds, (value: unknown) => boolean> = {
  'a boolean': (value) => typeof value === 'boolean',
  'a string': (value) => typeof value === 'string',
  'an integer': (value) => typeof value === 'number' && value === (value | 0),
  'a function': (value) => typeof value === 'function',
  'an object': (value) => Object(value) === value,
  'a Uint8Array': isUint8Array,
};

export const wrongType = (name: string, wanted: string): Error =>
  typeError('ERR_INVALID_ARG_TYPE', `The "${name}" argument must be ${wanted}.`);

export function expect<Kind extends keyof Kinds>(
  kind: Kind,
  value: unknown,
  name: string,
): Kinds[Kind] {
  if (TESTS[kind](value)) return value as Kinds[Kind];
  throw wrongType(name, kind);
}

/** Gives a function that reads one option, which may be absent. */
export function optionsIn(given: unknown = {}) {
  const options = expect('an object', given, 'options');
  return <Kind extends keyof Kinds>(kind: Kind, name: string): Kinds[Kind] | undefined => {
    const value = options[name];
    return value === undefined ? undefined : expect(kind, value, `options.${name}`);
  };
}
export type Options = ReturnType<typeof optionsIn>;

/** SQLite reads a file URL for itself, with its parameters. */
export function databasePath(path: unknown): string | Uint8Array {
  if (typeof path === 'string' ? !path.includes('\0') : isUint8Array(path) && !path.includes(0))
    return path as string | Uint8Array;
  const { href } = Object(path);
  if (typeof href !== 'string' || href.includes('\0'))
    throw wrongType('path', 'a string, Uint8Array, or URL without null bytes');
  if (href.startsWith('file:')) return href;
  throw typeError('ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file:');
}
