// glob. One walk serves every form: it yields the calls that it needs made, and its matches.
import { matchesGlob, matchesGlobSegment, parseGlob } from '#binding/path';
import {
  checkBoolean,
  checkFunction,
  checkObject,
  checkString,
  checkStringArray,
} from '#internal/arguments';
import { invalidArgType } from '#internal/errors';
import { nextTick } from '#internal/ticks';
import { basename, dirname, isAbsolute, join, resolve } from '#path/index';
import { type Options, pathText, toPath } from './arguments';
import { type Call, runAsync, runSync } from './call';
import { Dirent } from './dirent';
import { lstat, nativeRealpath, readdir, stat } from './operations';
import { KINDS, type Stats } from './stats';

type Match = string | Dirent;
/** A call that fails is answered with undefined. */
type Steps<Result = void> = Generator<{ job: Call } | { match: Match }, Result, never>;

const WILDCARD = /[*?[]|[+@!]\(/;

class Walk {
  readonly #patterns: string[][];
  readonly #root: string;
  readonly #options: Options;
  readonly #found = new Set<string>();
  readonly #visited = new Set<string>();

  /** An asynchronous walk is given `resolve` as `place`, since the working directory may change. */
  constructor(patterns: unknown, options: unknown = {}, place = (root: string) => root) {
    checkObject(options, 'options');
    this.#options = options as Options;
    const { cwd, exclude, followSymlinks } = this.#options;
    this.#root = place(cwd == null ? '.' : pathText(toPath(cwd)));
    if (Array.isArray(exclude)) checkStringArray(exclude, 'options.exclude');
    else if (exclude != null && typeof exclude !== 'function')
      throw invalidArgType('options.exclude', ['string[]', 'function'], exclude);
    if (followSymlinks != null) checkBoolean(followSymlinks, 'options.followSymlinks');
    if (typeof patterns === 'object') checkStringArray(patterns, 'patterns');
    else checkString(patterns, 'patterns');
    this.#patterns = [patterns]
      .flat()
      .flatMap((pattern) => (pattern.includes('\0') ? [] : parseGlob(pattern)));
  }

  *steps(): Steps {
    for (const segments of this.#patterns) {
      if (segments.length === 1 && segments[0] === '') continue;
      const start = segments[0] === '' ? '/' : '.';
      const entry: Dirent | undefined = yield* this.#look(start, stat);
      if (entry) yield* this.#visit(start, entry, segments.slice(Number(start === '/')), []);
    }
  }

  #locate(path: string): string {
    return isAbsolute(path) ? path : join(this.#root, path);
  }

  *#look(path: string, how = lstat): Steps<Dirent | undefined> {
    const place = this.#locate(path);
    const about = (yield { job: how(place) }) as Stats | undefined;
    return (
      about &&
      new Dirent(basename(place), KINDS.find(([is]) => about[is]())?.[2] ?? 0, dirname(place))
    );
  }

  #isExcluded(path: string, entry: Dirent): boolean {
    const { exclude, withFileTypes } = this.#options;
    if (typeof exclude === 'function') {
      return withFileTypes
        ? exclude(entry)
        : exclude(entry.name) || (path !== entry.name && exclude(path));
    }
    if (!Array.isArray(exclude)) return false;
    const whole = resolve(this.#locate(path)) + (entry.isDirectory() ? '/' : '');
    return exclude.some((pattern) => matchesGlob(whole, resolve(this.#root, pattern)));
  }

  /** `rest` is what must match below `path`. `above` identifies the links followed to get here. */
  *#visit(path: string, entry: Dirent, rest: string[], above: string[]): Steps {
    const key = `${path}\0${rest.length}/${rest.join('/')}`;
    if (this.#visited.has(key)) return;
    this.#visited.add(key);
    const [segment, ...later] = rest;
    if (segment === undefined) {
      if (this.#found.has(path)) return;
      this.#found.add(path);
      return yield { match: this.#options.withFileTypes ? entry : path };
    }
    const target = entry.isSymbolicLink() ? yield* this.#look(path, stat) : entry;
    if (!target?.isDirectory()) return;
    if (segment === '' || segment === '.' || segment === '**')
      yield* this.#visit(path, entry, later, above);
    if (segment === '' || segment === '.') return;
    if (!WILDCARD.test(segment)) {
      const next = join(path, segment);
      const child = yield* this.#look(next);
      if (child && !this.#isExcluded(next, child)) yield* this.#visit(next, child, later, above);
      return;
    }
    const children = (yield { job: readdir(this.#locate(path), { withFileTypes: true }) }) as
      | Dirent[]
      | undefined;
    for (const child of children ?? []) {
      const name = child.name as string;
      if (segment === '**' ? name.startsWith('.') : !matchesGlobSegment(name, segment)) continue;
      const next = join(path, name);
      if (this.#isExcluded(next, child)) continue;
      if (segment === '**') yield* this.#descend(next, child, rest, above);
      else if (later.length === 0 || !child.isSymbolicLink() || this.#options.followSymlinks)
        yield* this.#visit(next, child, later, above);
    }
  }

  /** What `**` does with one entry. It passes through a link only when told to, and never twice. */
  *#descend(path: string, entry: Dirent, rest: string[], above: string[]): Steps {
    if (entry.isDirectory()) return yield* this.#visit(path, entry, rest, above);
    if (entry.isSymbolicLink() && this.#options.followSymlinks) {
      const real: string | undefined = yield { job: nativeRealpath(this.#locate(path), undefined) };
      const here: string | undefined = yield {
        job: nativeRealpath(dirname(this.#locate(path)), undefined),
      };
      const trail = [...above, `${here}/`];
      if (real && !trail.some((folder) => folder.startsWith(`${real}/`)))
        yield* this.#visit(path, entry, rest, trail);
    }
    if (rest.length === 1) yield* this.#visit(path, entry, [], above);
  }
}

export function globSync(patterns: unknown, options: unknown): Match[] {
  const matches: Match[] = [];
  const steps = new Walk(patterns, options).steps();
  for (let step = steps.next(); !step.done; ) {
    let answer: unknown;
    try {
      if ('job' in step.value) answer = runSync(step.value.job);
      else matches.push(step.value.match);
    } catch {
      // What cannot be read matches nothing.
    }
    step = steps.next(answer as never);
  }
  return matches;
}

async function* matchesOf(walk: Walk): AsyncGenerator<Match> {
  const steps = walk.steps();
  for (let step = steps.next(); !step.done; ) {
    const { value } = step;
    const answer: unknown =
      'job' in value ? await runAsync(() => value.job).catch(() => {}) : yield value.match;
    step = steps.next(answer as never);
  }
}

export async function* globAsync(patterns: unknown, options: unknown): AsyncGenerator<Match> {
  yield* matchesOf(new Walk(patterns, options, resolve));
}

export function glob(patterns: unknown, options: unknown, callback: unknown): void {
  const done = typeof options === 'function' ? options : callback;
  checkFunction(done, 'cb');
  Array.fromAsync(
    matchesOf(new Walk(patterns, done === options ? undefined : options, resolve)),
  ).then(
    (matches) => nextTick(done, null, matches),
    (error) => nextTick(done, error),
  );
}
