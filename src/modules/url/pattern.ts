// `URLPattern`: urlpattern-polyfill, behind Node's argument checks and errors.
import * as polyfill from 'urlpattern-polyfill/urlpattern';
import { typeError } from '#internal/errors';
import { exposeInterface } from '#internal/web_interface';

const PARTS = [
  'protocol',
  'username',
  'password',
  'hostname',
  'port',
  'pathname',
  'search',
  'hash',
];

type Input = string | Record<string, string>;

const wrongType = (message: string) => typeError('ERR_INVALID_ARG_TYPE', message);

/** Reads each member once, so that what a getter throws is not taken for a bad pattern. */
function toInput(value: unknown, complaint: string): Input {
  if (typeof value === 'string') return value;
  if (value != null && typeof value !== 'object') throw wrongType(complaint);
  const members = [...PARTS, 'baseURL'].map((name) => [name, Object(value)[name]]);
  return Object.fromEntries(members.filter(([, text]) => typeof text === 'string'));
}

export class URLPattern {
  readonly #pattern: polyfill.URLPattern;

  constructor(...[given, second, third]: unknown[]) {
    const input = toInput(given, 'Input must be an object or a string');
    const hasBase = typeof second === 'string' || third !== undefined;
    if (second != null && typeof second !== 'string' && typeof second !== 'object')
      throw wrongType('second argument must be a string or object');
    const options = hasBase ? third : second;
    if (options != null && typeof options !== 'object')
      throw wrongType('options must be an object');
    const settings = { ignoreCase: Boolean(Object(options).ignoreCase) };
    try {
      const base = typeof second === 'string' ? [second] : [];
      this.#pattern = Reflect.construct(polyfill.URLPattern, [input, ...base, settings]);
    } catch {
      throw typeError('ERR_INVALID_URL_PATTERN', 'Failed to construct URLPattern');
    }
  }

  static {
    for (const name of [...PARTS, 'hasRegExpGroups']) {
      Object.defineProperty(URLPattern.prototype, name, {
        configurable: true,
        get(this: URLPattern) {
          return Reflect.get(this.#pattern, name);
        },
      });
    }
  }

  #match(method: string, given: unknown, base: unknown): object | null {
    const input = toInput(given, 'URLPattern input needs to be a string or an object');
    if (base != null && typeof base !== 'string') throw wrongType('baseURL must be a string');
    if (base != null && typeof input !== 'string')
      throw typeError('ERR_OPERATION_FAILED', `Failed to ${method} URLPattern`);
    return this.#pattern.exec(input, base ?? undefined);
  }

  exec(input: unknown = undefined, base: unknown = undefined): object | null {
    const found = this.#match('exec', input, base);
    return found && Object.setPrototypeOf(found, null);
  }

  test(input: unknown = undefined, base: unknown = undefined): boolean {
    return this.#match('test', input, base) !== null;
  }
}

exposeInterface(URLPattern);
