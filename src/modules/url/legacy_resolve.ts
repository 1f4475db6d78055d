// How the legacy API resolves one URL against another.
import { isSlashed, Url, updatePath } from './legacy';

const copyOf = (url: Url): Url => Object.assign(new Url(), url);

/** Applies `.` and `..`. Those that climb out of a relative path are kept. */
function withoutDots(segments: string[], isRooted: boolean): string[] {
  const kept: string[] = [];
  for (const segment of segments) {
    if (segment === '..' && kept.length > 0 && kept.at(-1) !== '..') kept.pop();
    else if (segment !== '.' && (segment !== '..' || !isRooted)) kept.push(segment);
  }
  return kept;
}

function switchScheme(base: Url, target: Url): Url {
  const result = copyOf(target);
  if (!isSlashed(target.protocol)) return result;
  if (!target.host && target.protocol !== 'file:') {
    const [, host, path] = /^\/*([^/]*)(.*)$/s.exec(target.pathname ?? '') as string[];
    Object.assign(result, { host, pathname: path || '/' });
  }
  result.host ||= '';
  result.hostname ||= result.host;
  result.slashes = base.slashes || target.slashes;
  updatePath(result);
  return result;
}

/** In a scheme such as mailto:, what looks like a host is resolved as the path's first segment. */
function segmentsOf(url: Url, hostIsPath: boolean): string[] {
  const segments = url.pathname ? url.pathname.split('/') : [];
  if (hostIsPath && url.host) segments.splice(0, Number(segments[0] === ''), url.host);
  return segments;
}

function restoreHost(url: Url, segments: string[]): void {
  const host = segments[0] === '' ? '' : (segments.shift() ?? '');
  const [first, second] = host.split('@');
  const hasAuth = first !== '' && second !== undefined;
  if (hasAuth) url.auth = first;
  url.host = url.hostname = hasAuth ? second : host;
}

function adoptAuthority(result: Url, target: Url): void {
  const { host, hostname } = target;
  if (target.auth || (host !== null && host !== result.host)) result.auth = target.auth;
  if (host !== null) Object.assign(result, { host, port: target.port });
  if (hostname !== null) result.hostname = hostname;
}

export function combine(base: Url, target: Url): Url {
  const result = Object.assign(copyOf(base), { hash: target.hash });
  if (target.href === '') return result;
  if (target.slashes && !target.protocol) {
    Object.assign(result, target, { protocol: base.protocol });
    if (isSlashed(base.protocol) && result.hostname && !result.pathname)
      result.path = result.pathname = '/';
    return result;
  }
  if (target.protocol && target.protocol !== base.protocol) return switchScheme(base, target);

  const hostIsPath = Boolean(base.protocol) && !isSlashed(base.protocol);
  const replaces = Boolean(target.host || target.pathname?.startsWith('/'));
  const own = segmentsOf(target, hostIsPath && Boolean(target.protocol));
  let segments = segmentsOf(base, hostIsPath);
  let isRooted = Boolean(
    replaces || base.pathname?.startsWith('/') || (base.host && target.pathname),
  );
  const dropsDots = isRooted;
  if (hostIsPath) {
    isRooted &&= own[0] === '' || segments[0] === '';
    Object.assign(result, { host: '', hostname: '', port: null });
    if (target.host) result.auth = target.auth;
  } else if (replaces) {
    adoptAuthority(result, target);
  }
  if (replaces || own.length > 0 || target.search != null)
    Object.assign(result, { search: target.search, query: target.query });
  if (replaces || own.length > 0) segments = replaces ? own : [...segments.slice(0, -1), ...own];

  if (segments.length === 0) {
    result.pathname = null;
    result.path = result.search ? `/${result.search}` : null;
    return result;
  }
  const last = segments.at(-1);
  const endsInDots = (last === '.' || last === '..') && Boolean(result.host || segments.length > 1);
  segments = withoutDots(segments, dropsDots);
  if (isRooted && segments[0] !== '') segments.unshift('');
  if ((last === '' || endsInDots) && !segments.join('/').endsWith('/')) segments.push('');
  const isRelative = segments[0] !== '';
  if (hostIsPath) restoreHost(result, segments);
  if (result.host && segments.length > 0 && isRelative) segments.unshift('');
  result.pathname = segments.length > 0 ? segments.join('/') : null;
  result.path = null;
  updatePath(result);
  result.slashes ||= target.slashes;
  return result;
}
