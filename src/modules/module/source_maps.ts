// Finds the source map of a loaded file, and applies it to stack traces.
import { readSource, urlOfPath } from '#binding/resolver';
import { checkBoolean, checkObject } from '#internal/arguments';
import { setSiteDescriber } from '#internal/stack_trace';
import { extensionPoints } from './formats';
import { load, pathOf } from './resolve';
import { type Payload, SourceMap } from './source_map';

let support = { enabled: false, nodeModules: false, generatedCode: false };

// By a file's URL: the reference in its comment, and once that has been read, the map or null.
const maps = new Map<string, string | SourceMap | null>();

const urlOf = (name: string): string => (name.startsWith('/') ? urlOfPath(name) : name);

function referenceIn(source: string): string | undefined {
  const at = source.lastIndexOf('sourceMappingURL=');
  return at < 4
    ? undefined
    : /^\/[/*][#@]\ssourceMappingURL=([^\s'"`*]+)/.exec(source.slice(at - 4))?.[1];
}

function noteSource(source: string, name: string): void {
  const reference =
    support.nodeModules || !name.includes('/node_modules/') ? referenceIn(source) : undefined;
  if (reference === undefined) maps.delete(urlOf(name));
  else maps.set(urlOf(name), reference);
}

function readMap(reference: string, fileUrl: string): SourceMap | null {
  const { URL } = require('#url/index');
  try {
    const isInline = reference.startsWith('data:');
    const url = isInline ? reference : new URL(reference, fileUrl).href;
    const text = isInline ? load(url).source : readSource(pathOf(url) ?? '');
    const payload: Payload = JSON.parse(text ?? '');
    const root = payload.sourceRoot ? payload.sourceRoot.replace(/\/?$/, '/') : '';
    const sources = payload.sources?.map(
      (name) => new URL(urlOf(root + name), isInline ? fileUrl : url).href,
    );
    return new SourceMap({ ...payload, sources, sourceRoot: '' });
  } catch {
    return null; // A missing or broken map leaves the generated places as they are.
  }
}

export function findSourceMap(name: unknown): SourceMap | undefined {
  if (typeof name !== 'string') return undefined;
  const url = urlOf(name);
  let map = maps.get(url);
  if (typeof map === 'string') {
    map = readMap(map, url);
    maps.set(url, map);
  }
  return map ?? undefined;
}

/** The original path, line and column of a generated place. All count from one. */
export function originalPlace(
  name: unknown,
  line: number,
  column: number,
): [string, number, number] | undefined {
  const {
    originalSource,
    originalLine = 0,
    originalColumn = 0,
  } = findSourceMap(name)?.findEntry(line - 1, column - 1) ?? {};
  if (originalSource === undefined) return undefined;
  return [pathOf(originalSource) ?? originalSource, originalLine + 1, originalColumn + 1];
}

function describeMapped(site: CallSite): string {
  const generated = [
    site.getFileName(),
    site.getLineNumber() ?? 0,
    site.getColumnNumber() ?? 0,
  ] as const;
  const original = originalPlace(...generated);
  return original
    ? String(site).replace(generated.join(':'), () => original.join(':'))
    : String(site);
}

/** The place, line and caret that stand above an uncaught error, as in the original source. */
function mapExcerpt(excerpt: string): string {
  const [, name, line, indent = ''] = /^(.*):(\d+)\n.*\n([\t ]*)\^/.exec(excerpt) ?? [];
  const map = findSourceMap(name);
  const {
    originalSource,
    originalLine = 0,
    originalColumn = 0,
  } = map?.findEntry(Number(line) - 1, indent.length) ?? {};
  if (map === undefined || originalSource === undefined) return excerpt;
  const { sources = [], sourcesContent } = map.payload;
  try {
    const path = pathOf(originalSource) ?? originalSource;
    const source = sourcesContent?.[sources.indexOf(originalSource)] ?? readSource(path);
    const text = source.split(/\r?\n/)[originalLine];
    return `${path}:${originalLine + 1}\n${text}\n${text.slice(0, originalColumn).replace(/[^\t]/g, ' ')}^\n`;
  } catch {
    return excerpt; // The original is gone, or has changed.
  }
}

export function setSourceMapsSupport(enabled: unknown, options: unknown = {}): void {
  checkBoolean(enabled, 'enabled');
  checkObject(options, 'options');
  const { nodeModules = false, generatedCode = false } = options as Record<string, unknown>;
  checkBoolean(nodeModules, 'options.nodeModules');
  checkBoolean(generatedCode, 'options.generatedCode');
  support = { enabled, nodeModules, generatedCode };
  extensionPoints.onSource = enabled ? noteSource : undefined;
  extensionPoints.mapExcerpt = enabled ? mapExcerpt : undefined;
  setSiteDescriber(enabled ? describeMapped : undefined);
}

export function getSourceMapsSupport(): typeof support {
  return Object.freeze(Object.setPrototypeOf({ ...support }, null));
}
