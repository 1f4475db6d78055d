// The default `resolve` and `load` steps for ES modules.
import * as resolver from '#binding/resolver';
import { plainError, rangeError, typeError } from '#internal/errors';
import { flag } from '#internal/options';
import { isBuiltin, unknownBuiltin } from './builtins';
import { type Format, formatOf } from './formats';

export interface Resolved {
  url: string;
  path?: string;
}

export interface Loaded {
  format: Format;
  /** Left out for a built-in, and for CommonJS that its own loader is to read. */
  source?: string;
}

const SCHEME = /^[a-zA-Z][a-zA-Z0-9+.-]*:/;

const builtinUrl = (name: string): string => (SCHEME.test(name) ? name : `node:${name}`);

export function pathOf(url: string): string | undefined {
  if (!url.startsWith('file:')) return undefined;
  return resolver.pathOfUrl(url) ?? require('#url/file').fileURLToPath(url);
}

export function resolveFrom(specifier: string, parentPath: string, conditions: string[]): Resolved {
  if (isBuiltin(specifier)) return { url: builtinUrl(specifier) };
  const keepsLinks = flag('--preserve-symlinks');
  const [url, path, isBare] = resolver.resolveImport(specifier, parentPath, conditions, keepsLinks);
  return isBare ? resolveFrom(url, path, conditions) : { url, path };
}

export function resolve(specifier: string, parentUrl: string, conditions: string[]): Resolved {
  const parentPath = pathOf(parentUrl);
  if (isBuiltin(specifier) || (parentPath !== undefined && !SCHEME.test(specifier))) {
    return resolveFrom(specifier, parentPath ?? '', conditions);
  }
  const isReference = SCHEME.test(specifier) || /^\.{0,2}\//.test(specifier);
  const url = isReference ? require('#url/index').URL.parse(specifier, parentUrl) : null;
  if (url === null) {
    throw typeError(
      'ERR_UNSUPPORTED_RESOLVE_REQUEST',
      `Failed to resolve module specifier "${specifier}" from "${parentUrl}": Invalid relative URL or base scheme is not hierarchical.`,
    );
  }
  if (url.protocol !== 'file:') return { url: url.href };
  if (url.host !== '') pathOf(url.href); // Throws.
  return resolveFrom(url.pathname + url.search + url.hash, parentPath ?? '', conditions);
}

function loadData(url: string): Loaded {
  const [, type = '', base64, body = ''] =
    /^data:([^;,]*)[^,]*?(;base64)?,([^#]*)/s.exec(url) ?? [];
  const isScript = /^\s*(?:text|application)\/javascript\s*$/i.test(type);
  if (!isScript && type !== 'application/json') {
    throw rangeError('ERR_UNKNOWN_MODULE_FORMAT', `Unknown module format: ${type} for URL ${url}`);
  }
  const text = require('#querystring/index').default.unescape(body);
  const source = base64 ? require('#buffer/index').Buffer.from(text, 'base64').toString() : text;
  return { format: isScript ? 'module' : 'json', source };
}

export function load(url: string, hinted?: Format | null): Loaded {
  if (isBuiltin(url)) return { format: 'builtin' };
  if (url.startsWith('data:')) return loadData(url);
  if (url.startsWith('node:')) throw unknownBuiltin(url);
  const path = pathOf(url);
  if (path === undefined) {
    throw plainError(
      'ERR_UNSUPPORTED_ESM_URL_SCHEME',
      'Only URLs with a scheme in: file, data, and node are supported by the default ESM loader. ' +
        `Received protocol '${url.slice(0, url.indexOf(':') + 1)}'`,
    );
  }
  const format = hinted ?? formatOf(path);
  if (format === undefined) {
    const extension = resolver.extensionOf(path);
    throw typeError(
      'ERR_UNKNOWN_FILE_EXTENSION',
      `Unknown file extension "${extension}" for ${path}`,
    );
  }
  return { format, source: resolver.readSource(path) };
}
