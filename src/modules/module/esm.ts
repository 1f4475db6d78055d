// The ES module loader. A graph is read and linked synchronously, whether for `import` or `require`.
import * as binding from '#binding/esm';
import { reportUncaught } from '#binding/realm';
import { absolutePath, urlOfPath } from '#binding/resolver';
import { plainError, typeError } from '#internal/errors';
import { optionList } from '#internal/options';
import { setUnsettledEntry } from '#process/exit';
import { compileUnlessModule, conditionsFor, extensionPoints, toJavaScript } from './formats';
import {
  type Attributes,
  attributesFrom,
  BuiltinRecord,
  commonjsModule,
  compileModule,
  jsonModule,
} from './records';
import { type Loaded, load, pathOf, resolve } from './resolve';

interface Entry {
  url: string;
  record: number;
  /** Of an ES module, until its imports are linked. */
  source?: string;
  builtin?: BuiltinRecord;
  isCommonjs?: boolean;
  required?: unknown;
}

const explanations = () => require('#module/explanations');
const entries = new Map<string, Entry>();
const keyOf = (url: string, attributes: Attributes): string =>
  attributes.type === undefined ? url : `${attributes.type} ${url}`;

export const currentFolderUrl = (): string => urlOfPath(absolutePath('.')).replace(/\/?$/, '/');

function checkAttributes(url: string, format: string, attributes: Attributes): void {
  const unsupported = (key: string) =>
    typeError(
      'ERR_IMPORT_ATTRIBUTE_UNSUPPORTED',
      `Import attribute "${key}" with value "${attributes[key]}" is not supported`,
    );
  for (const key of Object.keys(attributes)) {
    if (key !== 'type' || attributes.type !== 'json') throw unsupported(key);
  }
  if (format === 'json' && attributes.type === undefined) {
    throw typeError(
      'ERR_IMPORT_ATTRIBUTE_MISSING',
      `Module "${url}" needs an import attribute of "type: json"`,
    );
  }
  if (format !== 'json' && attributes.type !== undefined) {
    throw typeError(
      'ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE',
      `Module "${url}" is not of type "json"`,
    );
  }
}

function createEntry(url: string, loaded: Loaded, isMain: boolean): Entry {
  if (loaded.format === 'builtin') {
    const builtin = new BuiltinRecord(url);
    return { url, record: builtin.record, builtin };
  }
  const name = pathOf(url) ?? url;
  if (loaded.format === 'wasm') return { url, ...require('#module/wasm').wasmModule(url, name) };
  const [source, format] = toJavaScript(loaded.source ?? '', loaded.format, name);
  if (format === 'json') return { url, record: jsonModule(source, url) };
  const body = format === 'javascript' ? compileUnlessModule(source, name) : undefined;
  if (format === 'commonjs' || body) {
    return { url, record: commonjsModule(source, url, body, isMain), isCommonjs: true };
  }
  if (format === 'javascript') require('#module/explanations').warnOfMissingType(url);
  return { url, record: compileModule(source, url, isMain), source };
}

function entryAt(url: string, attributes: Attributes, read: () => Loaded, isMain = false): Entry {
  const key = keyOf(url, attributes);
  let entry = entries.get(key);
  if (entry === undefined) {
    entry = createEntry(url, read(), isMain);
    entries.set(key, entry);
  }
  return entry;
}

function fetchEntry(
  specifier: string,
  parentUrl: string | undefined,
  attributes: Attributes,
): Entry {
  const isMain = parentUrl === undefined;
  const hooked = extensionPoints.hooks?.resolveImport(specifier, parentUrl, attributes);
  if (hooked) return entryAt(hooked.url, hooked.attributes, hooked.read, isMain);
  const url = isMain ? specifier : resolve(specifier, parentUrl, conditionsFor('import')).url;
  const read = () => {
    const loaded = load(url);
    checkAttributes(url, loaded.format, attributes);
    return loaded;
  };
  return entryAt(url, attributes, read, isMain);
}

/** A failure leaves the graph unlinked, so that a later import tries again. */
function link(root: Entry): void {
  const graph = new Map([[root, new Map<string, Entry>()]]);
  for (const [entry, imports] of graph) {
    if (entry.source === undefined) continue;
    const records = binding.requests(entry.record).map(([specifier, pairs]) => {
      const dependency = fetchEntry(specifier, entry.url, attributesFrom(pairs));
      dependency.builtin?.provideFor(entry.source);
      imports.set(specifier, dependency);
      if (!graph.has(dependency)) graph.set(dependency, new Map());
      return dependency.record;
    });
    binding.link(entry.record, records);
  }
  try {
    if (binding.status(root.record) < binding.INSTANTIATED) binding.instantiate(root.record);
  } catch (error) {
    throw explanations().explainLinkError(error as Error, (specifier) =>
      graph.values().some((imports) => imports.get(specifier)?.isCommonjs),
    );
  }
  for (const entry of graph.keys()) entry.source = undefined;
}

export async function importModule(
  specifier: string,
  parentUrl: string,
  attributes: Attributes = {},
): Promise<object> {
  // The importer goes on first, for as many microtasks as on Node.
  for (let turn = 0; turn < 5; turn++) await undefined;
  const entry = fetchEntry(specifier, parentUrl, attributes);
  link(entry);
  entry.builtin?.provideFor(undefined);
  try {
    await binding.evaluate(entry.record);
  } catch (error) {
    explanations().explainScopeError(error, entry.url);
  }
  return binding.namespaceOf(entry.record);
}

export function resolveForMeta(specifier: string, parentUrl: string): string {
  try {
    const hooked = extensionPoints.hooks?.resolveImport(specifier, parentUrl, {});
    return (hooked ?? resolve(specifier, parentUrl, conditionsFor('import'))).url;
  } catch (error) {
    const { url } = error as { url?: string };
    if (url === undefined) throw error;
    return url; // The file need not exist.
  }
}

function evaluateNow(record: number, url: string): Record<string, unknown> {
  binding.evaluate(record).catch(() => {});
  if (binding.status(record) === binding.ERRORED)
    explanations().explainScopeError(binding.failure(record), url);
  return binding.namespaceOf(record);
}

/** Transpiled code looks for `__esModule` before it uses a default export. */
function markedAsModule(entry: Entry): object {
  const source = "export * from 'm'; export { default } from 'm'; export const __esModule = true;";
  const facade = binding.compile(source, { name: entry.url }, () => {}, undefined);
  binding.link(facade, [entry.record]);
  binding.instantiate(facade);
  return evaluateNow(facade, entry.url);
}

const from = (parent?: string | null): string => (parent ? ` (from ${parent})` : '');

export const cycleError = (filename: string, parent?: string | null): Error =>
  plainError(
    'ERR_REQUIRE_CYCLE_MODULE',
    `Cannot require() ES Module ${filename} in a cycle.${from(parent)}`,
  );

export function requireModule(filename: string, source: string, parent?: string | null): unknown {
  const entry = entryAt(urlOfPath(filename), {}, () => ({ format: 'module', source }));
  if (binding.status(entry.record) === binding.EVALUATING) throw cycleError(filename, parent);
  link(entry);
  if (binding.awaits(entry.record, true)) {
    throw plainError(
      'ERR_REQUIRE_ASYNC_MODULE',
      `require() cannot be used on an ESM graph with top-level await. Use import() instead.${from(parent)}\n  Requiring ${filename}`,
    );
  }
  const namespace = evaluateNow(entry.record, entry.url);
  if ('module.exports' in namespace) return namespace['module.exports'];
  entry.required ??=
    'default' in namespace && !('__esModule' in namespace) ? markedAsModule(entry) : namespace;
  return entry.required;
}

/** Runs `main` in a microtask, once `--import` is done. What it throws is uncaught. */
export function afterPreloads(main: () => unknown): void {
  const run = async () => {
    await undefined;
    for (const loader of optionList('--experimental-loader')) {
      require('#module/threaded_hooks').register(loader, currentFolderUrl());
    }
    for (const specifier of optionList('--import'))
      await importModule(specifier, currentFolderUrl());
    await main();
  };
  setUnsettledEntry(() => '');
  run()
    .finally(() => setUnsettledEntry(undefined))
    .catch((error) => reportUncaught(error, true));
}

export function runEntry(url: string, source?: string): void {
  afterPreloads(() => {
    if (source === undefined) resolve(url, 'file:///', []); // Throws if there is no such file.
    const entry =
      source === undefined
        ? fetchEntry(url, undefined, {})
        : entryAt(url, {}, () => ({ format: 'module', source }), true);
    link(entry);
    const warn = (excerpt: string) =>
      `Warning: Detected unsettled top-level await at ${excerpt}\n\n\n`;
    setUnsettledEntry(() => binding.stalledAwaits(entry.record).map(warn).join(''));
    return binding
      .evaluate(entry.record)
      .catch((error) => explanations().explainScopeError(error, url));
  });
}

export function syncBuiltinESMExports(): void {
  for (const entry of entries.values()) entry.builtin?.sync();
}
