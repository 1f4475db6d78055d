// The legacy `Url`: parsing and formatting by rules older than the URL Standard.
import { checkString } from '#internal/arguments';
import { invalidArgValue } from '#internal/errors';
import querystring from '#querystring/index';
import { domainToASCII } from './domains';
import { invalidUrl } from './url';

type Part =
  | 'protocol'
  | 'auth'
  | 'host'
  | 'port'
  | 'hostname'
  | 'hash'
  | 'search'
  | 'pathname'
  | 'path'
  | 'href';

export type Url = Record<Part, string | null> & {
  slashes: boolean | null;
  query: string | object | null;
  parse(text: unknown, parseQuery?: boolean, slashesDenoteHost?: boolean): Url;
  parseHost(): void;
  format(): string;
  resolve(relative: unknown): string;
  resolveObject(relative: unknown): Url;
};

export const Url = function Url(this: Url) {
  this.protocol = null;
  this.slashes = null;
  this.auth = null;
  this.host = null;
  this.port = null;
  this.hostname = null;
  this.hash = null;
  this.search = null;
  this.query = null;
  this.pathname = null;
  this.path = null;
  this.href = null;
} as unknown as { new (): Url; prototype: Url };

/** Whether the scheme is one that is always followed by two slashes. */
export const isSlashed = (protocol: unknown): boolean =>
  /^(?:https?|ftp|gopher|file|wss?):?$/.test(protocol as string);

const percent = (character: string) =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
const textOf = (part: unknown) => (part ? `${part}` : '');
const isBlank = (code: number) => code <= 32 || code === 0xa0 || code === 0xfeff;

function trimmed(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && isBlank(text.charCodeAt(start))) start++;
  while (end > start && isBlank(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

function checkedHostname(url: Url, original: string): string {
  const name = (url.hostname ?? '').length > 255 ? '' : (url.hostname ?? '').toLowerCase();
  if (name.startsWith('[') && name.endsWith(']')) {
    if (/[\0\t\n\r #%/<>?@\\^|]/.test(name)) throw invalidUrl(original);
    return name;
  }
  // The suffix keeps a name that ends in a number from being read as an address.
  const ascii = /[^\0-\x7f]/.test(name) ? domainToASCII(`${name}.a`).slice(0, -2) : name;
  if ((name && !ascii) || /[\0\t\n\r #%/:<>?@[\\\]^|]/.test(ascii)) throw invalidUrl(original);
  return ascii;
}

/** Takes the credentials, host and port off `text`, and returns the rest. */
function takeAuthority(url: Url, text: string, original: string): string {
  const end = text.search(/[#/?]|$/);
  const authority = text.slice(0, end).replace(/[\t\n\r]/g, '');
  const at = authority.lastIndexOf('@');
  if (at >= 0) url.auth = decodeURIComponent(authority.slice(0, at));
  const host = authority.slice(at + 1);
  const hostEnd = host.search(/[ "%';<>\\^`{|}]|$/);
  let rest = host.slice(hostEnd) + text.slice(end);
  url.host = host.slice(0, hostEnd);
  url.parseHost();
  const isBracketed = /^\[.*\]$/s.test(url.hostname ?? '');
  if (!isBracketed && url.hostname?.includes(':'))
    throw invalidArgValue('url', 'Invalid port in url', original);
  url.hostname = checkedHostname(url, original);
  url.host = url.hostname + (url.port ? `:${url.port}` : '');
  if (isBracketed) {
    url.hostname = url.hostname.slice(1, -1);
    if (!rest.startsWith('/')) rest = `/${rest}`;
  }
  return rest;
}

function setQuery(url: Url, search: string | null, parseQuery: boolean | undefined): void {
  const query = search?.slice(1) ?? null;
  url.search = search;
  url.query = parseQuery ? querystring.parse(query) : query;
}

export function updatePath(url: Url): void {
  if (url.pathname || url.search) url.path = (url.pathname || '') + (url.search || '');
}

const methods: Partial<Url> & ThisType<Url> = {
  parse(text, parseQuery, slashesDenoteHost) {
    checkString(text, 'url');
    let rest = trimmed(text);
    if (rest.includes('\\')) rest = rest.replace(/^[^?#]*/, (start) => start.replaceAll('\\', '/'));

    const plain = !slashesDenoteHost && /^(\/\/?(?!\/)[^?#@\s]*)(\?[^#\s]*)?$/.exec(rest);
    if (plain) {
      this.path = this.href = rest;
      this.pathname = plain[1];
      setQuery(this, plain[2] ?? null, parseQuery);
      return this;
    }

    const scheme = /^[a-z0-9.+-]+:/i.exec(rest)?.[0];
    if (scheme) {
      this.protocol = scheme.toLowerCase();
      rest = rest.slice(scheme.length);
    }
    const isScript = scheme !== undefined && this.protocol === 'javascript:';
    if (!isScript) {
      const hasSlashes =
        rest.startsWith('//') &&
        Boolean(slashesDenoteHost || scheme || /^\/\/[^@/]+@[^@/]/.test(rest));
      if (hasSlashes) this.slashes = true;
      if (hasSlashes || (scheme && !isSlashed(scheme)))
        rest = takeAuthority(this, rest.slice(hasSlashes ? 2 : 0), text);
      rest = rest.replace(/[\t\n\r "'<>\\^`{|}]/g, percent);
    }
    const [, pathname, search, hash] = /^([^?#]*)(\?[^#]*)?(#.*)?$/s.exec(rest) as string[];
    if (hash) this.hash = hash;
    setQuery(this, search ?? null, parseQuery);
    if (pathname) this.pathname = pathname;
    else if (this.hostname && isSlashed(this.protocol)) this.pathname = '/';
    updatePath(this);
    this.href = this.format();
    return this;
  },

  parseHost() {
    const [, name, port] = /^(.*?)(?::(\d*))?$/s.exec(this.host ?? '') as string[];
    if (port) this.port = port;
    if (name) this.hostname = name;
  },

  format() {
    const { query } = this;
    const hostname = textOf(this.hostname);
    const auth = this.auth ? `${querystring.escape(this.auth).replaceAll('%3A', ':')}@` : '';
    let host = this.host ? auth + this.host : '';
    if (!host && hostname) {
      const name =
        hostname.includes(':') && !/^\[.*\]$/.test(hostname) ? `[${hostname}]` : hostname;
      host = auth + name + (this.port ? `:${this.port}` : '');
    }
    const scheme = textOf(this.protocol);
    const protocol = scheme && !scheme.endsWith(':') ? `${scheme}:` : scheme;
    let pathname = textOf(this.pathname).replace(/[#?]/g, percent);
    if (this.slashes || (host && isSlashed(protocol))) {
      if (pathname && !pathname.startsWith('/')) pathname = `/${pathname}`;
      host = `//${host}`;
    } else if (protocol === 'file:') {
      host = '//';
    }
    const fromObject =
      typeof query === 'object' && query !== null ? querystring.stringify(query) : '';
    const search = (textOf(this.search) || (fromObject && `?${fromObject}`)).replaceAll('#', '%23');
    const marked = (mark: string, text: string) =>
      text && !text.startsWith(mark) ? mark + text : text;
    return protocol + host + pathname + marked('?', search) + marked('#', textOf(this.hash));
  },

  resolve(relative) {
    return this.resolveObject(relative).format();
  },

  resolveObject(relative) {
    const target =
      typeof relative === 'string' ? new Url().parse(relative, false, true) : (relative as Url);
    const result = require('#url/legacy_resolve').combine(this, target);
    result.href = result.format();
    return result;
  },
};
Object.assign(Url.prototype, methods);
