import { invalidArgType } from '#internal/errors';
import type { URL } from './url';

export function urlToHttpOptions(url: URL): Record<string, unknown> {
  if (typeof url !== 'object' || url === null) throw invalidArgType('url', 'Object', url);
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  const options: Record<string, unknown> = {
    __proto__: null,
    ...(url as object),
    protocol,
    hostname: hostname?.[0] === '[' ? hostname.slice(1, -1) : hostname,
    hash,
    search,
    pathname,
    path: `${pathname || ''}${search || ''}`,
    href,
  };
  if (port !== '') options.port = Number(port);
  if (username || password)
    options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return options;
}
