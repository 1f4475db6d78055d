// node:url.
import { checkObject } from '#internal/arguments';
import { warningOutsidePackages } from '#internal/application_warning';
import { invalidArgType } from '#internal/errors';
import { defineLazy } from '#internal/lazy';
import { domainToASCII, domainToUnicode } from './domains';
import { fileURLToPath, fileURLToPathBuffer, pathToFileURL } from './file';
import { urlToHttpOptions } from './http_options';
import { Url } from './legacy';
import { URLSearchParams } from './search_params';
import { URL } from './url';

export { URL, URLSearchParams };

const toUrl = (url: unknown, parseQuery?: boolean, slashesDenoteHost?: boolean): Url =>
  url instanceof Url ? url : new Url().parse(url, parseQuery, slashesDenoteHost);

const warnOfParse = warningOutsidePackages(
  'DEP0169',
  '`url.parse()` behavior is not standardized and prone to errors that have security implications. Use the WHATWG URL API instead. CVEs are not issued for `url.parse()` vulnerabilities.',
);

function parse(url: unknown, parseQuery?: boolean, slashesDenoteHost?: boolean): Url {
  warnOfParse(parse);
  return toUrl(url, parseQuery, slashesDenoteHost);
}

function resolve(from: unknown, to: unknown): string {
  warnOfParse(resolve);
  return toUrl(from, false, true).resolve(toUrl(to, false, true));
}

function formatStandard(url: URL, options: unknown): string {
  if (options) checkObject(options, 'options');
  const { auth, fragment, search, unicode } = (options || {}) as Record<string, unknown>;
  const copy = new URL(url.href);
  if (!(fragment ?? true)) copy.hash = '';
  if (!(search ?? true)) copy.search = '';
  const { href, protocol, username, password, hostname } = copy;
  if (hostname === '') return href;
  const start = protocol.length + 2;
  const hostStart = username || password ? href.indexOf('@') + 1 : start;
  const name = (unicode && hostname.includes('xn--') && domainToUnicode(hostname)) || hostname;
  return (
    href.slice(0, (auth ?? true) ? hostStart : start) +
    name +
    href.slice(hostStart + hostname.length)
  );
}

function format(url: unknown, options?: unknown): string {
  if (url instanceof URL) return formatStandard(url, options);
  if (typeof url === 'string') return toUrl(url).format();
  if (typeof url !== 'object' || url === null)
    throw invalidArgType('urlObject', ['Object', 'string'], url);
  return Url.prototype.format.call(url);
}

const url = {
  Url,
  parse,
  resolve,
  resolveObject: (from: unknown, to: unknown): unknown =>
    from ? toUrl(from, false, true).resolveObject(to) : to,
  format,
  URL,
  URLSearchParams,
  domainToASCII,
  domainToUnicode,
  pathToFileURL,
  fileURLToPath,
  fileURLToPathBuffer,
  urlToHttpOptions,
};
defineLazy(url, 'URLPattern', () => require('#url/pattern').URLPattern);

export default url;
