// Between file: URLs and paths.
import { decodeBytes, encodeFilePath } from '#binding/url';
import type { Buffer } from '#buffer/index';
import { checkString } from '#internal/arguments';
import { codedError, invalidArgType, invalidArgValue, typeError } from '#internal/errors';
import { posix, win32 } from '#path/index';
import { domainToASCII, domainToUnicode } from './domains';
import { invalidUrl, URL } from './url';

interface Style {
  windows?: boolean;
}

/** True for any implementation's URL, and false for a legacy one. */
export function isURL(value: unknown): value is URL {
  const url = value as Record<string, unknown> | null | undefined;
  return Boolean(url?.href && url.protocol && url.auth === undefined && url.path === undefined);
}

const badPath = (reason: string, input: URL) =>
  codedError(TypeError, 'ERR_INVALID_FILE_URL_PATH', `File URL path ${reason}`, { input });

function toFileUrl(value: unknown): URL {
  const url = typeof value === 'string' ? new URL(value) : value;
  if (!isURL(url)) throw invalidArgType('path', ['string', 'URL'], url);
  if (url.protocol !== 'file:')
    throw typeError('ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  return url;
}

/** The path, still percent-encoded. */
function encodedPath(url: URL, windows: boolean | undefined): string {
  const { hostname, pathname } = url;
  if (!windows) {
    if (hostname === '') return pathname;
    throw typeError(
      'ERR_INVALID_FILE_URL_HOST',
      `File URL host must be "localhost" or empty on ${process.platform}`,
    );
  }
  const path = pathname.replaceAll('/', '\\');
  if (hostname !== '') return `\\\\${domainToUnicode(hostname)}${path}`;
  if (!/^\\[a-z](?::|%3a)/i.test(path)) throw badPath('must be absolute', url);
  return path.slice(1);
}

export function fileURLToPath(value: unknown, options?: Style | null): string {
  const url = toFileUrl(value);
  if (options?.windows && /%(?:2f|5c)/i.test(url.pathname))
    throw badPath('must not include encoded \\ or / characters', url);
  const path = encodedPath(url, options?.windows);
  if (!path.includes('%')) return path;
  if (/%2f/i.test(path)) throw badPath('must not include encoded / characters', url);
  return decodeURIComponent(path);
}

export function fileURLToPathBuffer(value: unknown, options?: Style | null): Buffer {
  return decodeBytes(encodedPath(toFileUrl(value), options?.windows), false);
}

function shareToUrl(path: string): URL {
  const rest = path.slice(path.startsWith('\\\\?\\UNC\\') ? 8 : 2);
  const end = rest.indexOf('\\');
  if (end < 0) throw invalidArgValue('path', path, 'Missing UNC resource path');
  if (end === 0) throw invalidArgValue('path', path, 'Empty UNC servername');
  const name = rest.slice(0, end);
  const host = name === '?' ? '' : domainToASCII(name);
  if (host === '' && name !== '?') throw invalidUrl(rest.slice(end), name);
  return new URL(`file://${host}${encodeFilePath(rest.slice(end).replaceAll('\\', '/'))}`);
}

export function pathToFileURL(path: unknown, options?: Style | null): URL {
  checkString(path, 'path');
  const windows = options?.windows;
  let whole = windows && path.startsWith('\\\\') ? path : (windows ? win32 : posix).resolve(path);
  if (windows && whole.startsWith('\\\\')) return shareToUrl(whole);
  if (windows) whole = whole.replaceAll('\\', '/').replace(/^\/?/, '/');
  const isFolder = path.endsWith('/') || (windows && path.endsWith('\\'));
  return new URL(`file://${encodeFilePath(whole)}${isFolder && !whole.endsWith('/') ? '/' : ''}`);
}
