// node:path. What rebuilds a path is C++; what only cuts a piece from one is cheaper here.
import * as binding from '#binding/path';
import { checkObject, checkString } from '#internal/arguments';

export interface PathParts {
  root: string;
  dir: string;
  base: string;
  ext: string;
  name: string;
}

const SLASH = 47;
const BACKSLASH = 92;
const DOT = 46;

const WINDOWS_ROOT = /^(?:[\\/]{2}[^\\/]+[\\/]+[^\\/]+[\\/]?|[a-zA-Z]:[\\/]?|[\\/])?/;
const DRIVE = /^[a-zA-Z]:/;

// Most paths are normal already.
function normalizePosix(path: string): string {
  const mayChange =
    path === '' || path.charCodeAt(0) === DOT || path.includes('/.') || path.includes('//');
  return mayChange ? binding.normalize(false, path) : path;
}

function createStyle(windows: boolean) {
  const sep = windows ? '\\' : '/';
  const isSeparator = (code: number) => code === SLASH || (windows && code === BACKSLASH);
  const driveLength = (path: string) => (windows && DRIVE.test(path) ? 2 : 0);
  const rootLength = (path: string) =>
    windows ? (WINDOWS_ROOT.exec(path)?.[0].length ?? 0) : Number(path.charCodeAt(0) === SLASH);

  /** Where the last name ends: before any final separators, but not before `floor`. */
  function nameEnd(path: string, floor: number): number {
    let end = path.length;
    while (end > floor && isSeparator(path.charCodeAt(end - 1))) end--;
    return end;
  }

  function nameStart(path: string, end: number, floor: number): number {
    let start = end;
    while (start > floor && !isSeparator(path.charCodeAt(start - 1))) start--;
    return start;
  }

  function extensionOf(path: string, end: number, floor: number): string {
    let dot = end - 1;
    for (; dot > floor && path.charCodeAt(dot) !== DOT; dot--) {
      if (isSeparator(path.charCodeAt(dot))) return '';
    }
    const begins = (at: number) => at <= floor || isSeparator(path.charCodeAt(at - 1));
    const isParent = dot === end - 1 && path.charCodeAt(dot - 1) === DOT && begins(dot - 1);
    return begins(dot) || isParent ? '' : path.slice(dot, end);
  }

  function resolve(...paths: string[]): string {
    let joined = '';
    for (let index = paths.length - 1; index >= 0; index--) {
      const path = paths[index];
      if (typeof path !== 'string') checkString(path, `paths[${index}]`);
      if (windows || path === '') continue;
      joined = joined === '' ? path : `${path}/${joined}`;
      if (path.charCodeAt(0) === SLASH) return withoutFinalSlash(normalizePosix(joined));
    }
    return binding.resolve(windows, [process.cwd(), ...(windows ? paths : [joined])]);
  }

  function toNamespacedPath(path: string): string {
    if (!windows || typeof path !== 'string' || path === '') return path;
    const whole = resolve(path);
    if (whole.length <= 2) return path;
    if (/^\\\\[^?.]/.test(whole)) return `\\\\?\\UNC\\${whole.slice(2)}`;
    return /^[a-zA-Z]:\\/.test(whole) ? `\\\\?\\${whole}` : whole;
  }

  return {
    resolve,
    normalize(path: string): string {
      checkString(path, 'path');
      return windows ? binding.normalize(true, path) : normalizePosix(path);
    },
    isAbsolute(path: string): boolean {
      checkString(path, 'path');
      return isSeparator(path.charCodeAt(driveLength(path)));
    },
    join(...paths: string[]): string {
      let joined = '';
      for (const path of paths) {
        checkString(path, 'path');
        if (path !== '') joined = joined === '' ? path : `${joined}/${path}`;
      }
      return windows ? binding.join(true, paths) : normalizePosix(joined);
    },
    relative(from: string, to: string): string {
      checkString(from, 'from');
      checkString(to, 'to');
      return from === to ? '' : binding.relative(windows, resolve(from), resolve(to));
    },
    toNamespacedPath,
    dirname(path: string): string {
      checkString(path, 'path');
      const root = rootLength(path);
      const start = nameStart(path, nameEnd(path, root), root);
      if (start <= root) return root === 0 ? '.' : path.slice(0, root);
      return path.slice(0, !windows && root === 1 && start === 2 ? 2 : start - 1);
    },
    basename(path: string, suffix?: string): string {
      if (suffix !== undefined) checkString(suffix, 'suffix');
      checkString(path, 'path');
      const floor = driveLength(path);
      const end = nameEnd(path, floor);
      const name = path.slice(nameStart(path, end, floor), end);
      if (!suffix) return name;
      if (suffix === path) return '';
      return name.length > suffix.length && name.endsWith(suffix)
        ? name.slice(0, -suffix.length)
        : name;
    },
    extname(path: string): string {
      checkString(path, 'path');
      const floor = driveLength(path);
      return extensionOf(path, nameEnd(path, floor), floor);
    },
    format(parts: Partial<PathParts>): string {
      checkObject(parts, 'pathObject');
      const { root, name, ext } = parts;
      const dir = parts.dir || root;
      const base = parts.base || `${name || ''}${ext ? `${ext[0] === '.' ? '' : '.'}${ext}` : ''}`;
      return dir ? `${dir}${dir === root ? '' : sep}${base}` : base;
    },
    parse(path: string): PathParts {
      checkString(path, 'path');
      const floor = rootLength(path);
      const end = nameEnd(path, floor);
      const start = nameStart(path, end, floor);
      const ext = extensionOf(path, end, floor);
      return {
        root: path.slice(0, floor),
        dir: path.slice(0, start > floor ? start - 1 : floor),
        base: path.slice(start, end),
        ext,
        name: path.slice(start, end - ext.length),
      };
    },
    matchesGlob(path: string, pattern: string): boolean {
      checkString(path, 'path');
      checkString(pattern, 'pattern');
      return binding.matchesGlob(windows ? path.replaceAll('\\', '/') : path, pattern);
    },
    sep,
    delimiter: windows ? ';' : ':',
  };
}

function withoutFinalSlash(path: string): string {
  return path.length > 1 && path.charCodeAt(path.length - 1) === SLASH ? path.slice(0, -1) : path;
}

export const posix = createStyle(false);
export const win32 = createStyle(true);
for (const style of [posix, win32]) {
  Object.assign(style, { win32, posix, _makeLong: style.toNamespacedPath });
}

export const resolve = posix.resolve;
export const normalize = posix.normalize;
export const isAbsolute = posix.isAbsolute;
export const join = posix.join;
export const relative = posix.relative;
export const dirname = posix.dirname;
export const basename = posix.basename;
export const extname = posix.extname;
export const parse = posix.parse;
export const matchesGlob = posix.matchesGlob;
export const sep = posix.sep;

export default posix;
