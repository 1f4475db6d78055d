// `URL`: a serialised URL, and where its parts lie.
import * as binding from '#binding/url';
import { markAsUncloneable } from '#internal/cloning';
import { missingArgs } from '#internal/errors';
import { exposeInterface, INSPECT, type InspectOptions, inspectAs } from '#internal/web_interface';
import { attach, replaceQuery, URLSearchParams } from './search_params';

/** Made on first use: this unit is in the snapshot, which can hold no native state. */
let bounds: Int32Array | undefined;

/** The serialised URL, whose parts are then in `bounds`. `base` is serialised, or empty. */
function parseAgainst(input: string, base: string): string | undefined {
  const quick = base === '' ? binding.parse(input) : binding.parseAgainst(input, base);
  if (quick !== undefined) return quick === true ? input : quick || undefined;
  const href = require('#url/standard').parse(input, base);
  if (href !== undefined) binding.locate(href);
  return href;
}

/** A server resolves every request against the same base. */
let lastBase: string | undefined;
let lastBaseHref: string | undefined;

function serialize(input: string, base?: string): string | undefined {
  if (base === undefined) return parseAgainst(input, '');
  if (base !== lastBase) {
    lastBaseHref = parseAgainst(base, '');
    lastBase = base;
  }
  return lastBaseHref && parseAgainst(input, lastBaseHref);
}

export const invalidUrl = (input: string, base?: string): Error =>
  Object.assign(
    new TypeError('Invalid URL'),
    { code: 'ERR_INVALID_URL', input },
    base === undefined ? {} : { base },
  );

const textOf = (base: unknown) => (base === undefined ? base : `${base}`);
const ALREADY_PARSED = Symbol('already parsed');
const SHOWN = [
  'href',
  'origin',
  'protocol',
  'username',
  'password',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'searchParams',
  'hash',
] as const;
const WITH_ORIGIN = /^(?:https?|wss?|ftp):/;

export class URL {
  #href = '';
  #schemeEnd = 0;
  #hostStart = 0;
  #hostEnd = 0;
  #pathStart = 0;
  #queryStart = 0;
  #fragmentStart = 0;
  #params: URLSearchParams | undefined;
  /** Set while `#params` has changes that `#href` lacks, so that many changes cost one rewrite. */
  #isStale = false;

  constructor(input: unknown, base: unknown = undefined) {
    if (arguments.length === 0) throw missingArgs('url');
    const text = `${input}`;
    const href = base === ALREADY_PARSED ? text : serialize(text, textOf(base));
    if (href === undefined) throw invalidUrl(text, textOf(base));
    this.#adopt(href);
  }

  static parse(input: unknown, base: unknown = undefined): URL | null {
    if (arguments.length === 0) throw missingArgs('url');
    const href = serialize(`${input}`, textOf(base));
    return href === undefined ? null : new URL(href, ALREADY_PARSED);
  }

  static canParse(input: unknown, base: unknown = undefined): boolean {
    if (arguments.length === 0) throw missingArgs('url');
    return serialize(`${input}`, textOf(base)) !== undefined;
  }

  static createObjectURL(blob: unknown): string {
    return require('#blob/index').createObjectURL(blob);
  }

  static revokeObjectURL(url: unknown): void {
    if (arguments.length === 0) throw missingArgs('url');
    require('#blob/index').revokeObjectURL(`${url}`);
  }

  #adopt(href: string): void {
    bounds ??= new Int32Array(binding.boundsMemory());
    this.#href = href;
    this.#schemeEnd = bounds[0];
    this.#hostStart = bounds[1];
    this.#hostEnd = bounds[2];
    this.#pathStart = bounds[3];
    this.#queryStart = bounds[4];
    this.#fragmentStart = bounds[5];
  }

  #current(): string {
    if (this.#isStale) {
      this.#isStale = false;
      const query = URLSearchParams.prototype.toString.call(this.#params);
      const href = this.#href;
      const search = query && `?${query}`;
      this.#href = href.slice(0, this.#queryStart) + search + href.slice(this.#fragmentStart);
      this.#fragmentStart = this.#queryStart + search.length;
    }
    return this.#href;
  }

  /** False, with nothing changed, unless the quick parser vouches for the result. */
  #splice(start: number, end: number, text: string): boolean {
    const href = this.#href.slice(0, start) + text + this.#href.slice(end);
    const quick = binding.parse(href);
    if (quick) this.#adopt(quick === true ? href : quick);
    return Boolean(quick);
  }

  #set(part: string, value: string): void {
    const href = require('#url/standard').withPart(this.#href, part, value);
    binding.locate(href);
    this.#adopt(href);
  }

  /** A setter's argument. As Web IDL asks, a wrong receiver throws before it is converted. */
  static #textFor(url: URL, value: unknown): string {
    void url.#href;
    return `${value}`;
  }

  static #credentialsOf(url: URL): string[] {
    return url.#href.slice(url.#schemeEnd + 2, Math.max(url.#hostStart - 1, 0)).split(':');
  }

  toString(): string {
    return this.#current();
  }

  get href(): string {
    return this.#current();
  }
  set href(value: string) {
    const text = URL.#textFor(this, value);
    const href = serialize(text);
    if (href === undefined) throw invalidUrl(text);
    this.#isStale = false;
    this.#adopt(href);
    if (this.#params) replaceQuery(this.#params, this.search);
  }

  get origin(): string {
    if (WITH_ORIGIN.test(this.#href)) return `${this.protocol}//${this.host}`;
    const inner = this.protocol === 'blob:' ? URL.parse(this.pathname) : null;
    return inner?.protocol.startsWith('http') ? inner.origin : 'null';
  }

  get protocol(): string {
    return this.#href.slice(0, this.#schemeEnd);
  }
  set protocol(value: string) {
    const text = URL.#textFor(this, value);
    const isPlain = /^(?:https?|wss?):?$/.test(text) && WITH_ORIGIN.test(this.#href);
    if (!isPlain || !this.#splice(0, this.#schemeEnd - 1, text.replace(':', '')))
      this.#set('protocol', text);
  }

  get username(): string {
    return URL.#credentialsOf(this)[0];
  }
  set username(value: string) {
    const text = URL.#textFor(this, value);
    this.#set('username', text);
  }

  get password(): string {
    return URL.#credentialsOf(this)[1] ?? '';
  }
  set password(value: string) {
    const text = URL.#textFor(this, value);
    this.#set('password', text);
  }

  get host(): string {
    return this.#hostStart === this.#hostEnd
      ? ''
      : this.#href.slice(this.#hostStart, this.#pathStart);
  }
  set host(value: string) {
    const text = URL.#textFor(this, value);
    this.#set('host', text);
  }

  get hostname(): string {
    return this.#href.slice(this.#hostStart, this.#hostEnd);
  }
  set hostname(value: string) {
    const text = URL.#textFor(this, value);
    const isPlain = /^[\w.-]+$/.test(text) && this.#hostStart < this.#hostEnd;
    if (!isPlain || !this.#splice(this.#hostStart, this.#hostEnd, text))
      this.#set('hostname', text);
  }

  get port(): string {
    return this.#hostStart === this.#hostEnd
      ? ''
      : this.#href.slice(this.#hostEnd + 1, this.#pathStart);
  }
  set port(value: string) {
    const text = URL.#textFor(this, value);
    const isPlain = /^\d*$/.test(text) && this.#hostStart < this.#hostEnd;
    if (!isPlain || !this.#splice(this.#hostEnd, this.#pathStart, `:${text}`))
      this.#set('port', text);
  }

  get pathname(): string {
    return this.#href.slice(this.#pathStart, this.#queryStart);
  }
  set pathname(value: string) {
    const text = URL.#textFor(this, value);
    const isPlain = /^\/[^?#]*$/.test(text) && this.#hostStart > this.#schemeEnd;
    if (!isPlain || !this.#splice(this.#pathStart, this.#queryStart, text))
      this.#set('pathname', text);
  }

  get search(): string {
    const href = this.#current();
    return this.#fragmentStart - this.#queryStart > 1
      ? href.slice(this.#queryStart, this.#fragmentStart)
      : '';
  }
  set search(value: string) {
    const text = URL.#textFor(this, value);
    const query = text === '' || text.startsWith('?') ? text : `?${text}`;
    this.#isStale = false;
    if (text.includes('#') || !this.#splice(this.#queryStart, this.#fragmentStart, query))
      this.#set('search', text);
    if (this.#params) replaceQuery(this.#params, this.search);
  }

  get searchParams(): URLSearchParams {
    this.#params ??= attach(this.search, () => {
      this.#isStale = true;
    });
    return this.#params;
  }

  get hash(): string {
    return this.#href.length - this.#fragmentStart > 1 ? this.#href.slice(this.#fragmentStart) : '';
  }
  set hash(value: string) {
    const text = URL.#textFor(this, value);
    const fragment = text === '' || text.startsWith('#') ? text : `#${text}`;
    if (!this.#splice(this.#fragmentStart, this.#href.length, fragment)) this.#set('hash', text);
  }

  toJSON(): string {
    return this.#current();
  }

  [INSPECT](depth: number, options: InspectOptions): unknown {
    if (depth < 0) return this;
    const fields = Object.fromEntries(SHOWN.map((name) => [name, this[name]]));
    return inspectAs(this.constructor?.name ?? 'URL', fields, depth, {
      ...options,
      depth: depth + 1,
    });
  }
}

exposeInterface(URL);
markAsUncloneable(URL.prototype);
for (const name of ['canParse', 'parse', 'createObjectURL', 'revokeObjectURL']) {
  Object.defineProperty(URL, name, { enumerable: true });
}
