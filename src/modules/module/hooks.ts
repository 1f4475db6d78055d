// `module.registerHooks`, and the places where the two loaders call hooks.
import { readSource, urlOfPath } from '#binding/resolver';
import { checkFunction, checkObject } from '#internal/arguments';
import { rangeError } from '#internal/errors';
import { isBuiltin, unknownBuiltin } from './builtins';
import { Module, preparedSources } from './commonjs';
import { conditionsFor, extensionPoints, type Format, formatOf } from './formats';
import { chain, defaultLoad, defaultResolve, type HookResult, type Step } from './hook_chain';
import type { Attributes } from './records';
import type { ResolveOptions } from './require_paths';
import { type Loaded, pathOf } from './resolve';

const FORMATS = /^(?:builtin|json|addon|wasm|commonjs|module|(?:commonjs-|module-)?typescript)$/;

const registered = new Set<{ resolve?: AnyFunction; load?: AnyFunction }>();
/** What `import` falls back on. `module.register` replaces these. */
export const lastSteps: { resolve: Step; load: Step } = {
  resolve: defaultResolve,
  load: defaultLoad,
};

const stepOf = (name: 'resolve' | 'load', last: Step): Step =>
  chain(
    name,
    [...registered].flatMap((hooks) => hooks[name] ?? []),
    last,
  );

export function enableHooks(): void {
  extensionPoints.hooks = require('#module/hooks');
}

export function registerHooks(given: unknown): { deregister(): void } {
  checkObject(given, 'hooks');
  const { resolve, load } = given as Record<string, AnyFunction | undefined>;
  if (resolve !== undefined) checkFunction(resolve, 'hooks.resolve');
  if (load !== undefined) checkFunction(load, 'hooks.load');
  const hooks = { resolve, load, deregister: (): void => void registered.delete(hooks) };
  registered.add(hooks);
  enableHooks();
  return hooks;
}

function loadedFrom({ format, source }: HookResult, url: string): Loaded {
  if (!FORMATS.test(String(format))) {
    throw rangeError(
      'ERR_UNKNOWN_MODULE_FORMAT',
      `Unknown module format: ${format} for URL ${url}`,
    );
  }
  if (format === 'builtin') return { format };
  if (source == null) return { format: format as Format, source: readSource(pathOf(url) ?? url) };
  const text =
    typeof source === 'string'
      ? source
      : require('#buffer/index')
          .Buffer.from(source as Uint8Array)
          .toString();
  return { format: format as Format, source: text.replace(/^\uFEFF/, '') };
}

export function resolveImport(
  specifier: string,
  parentURL: string | undefined,
  importAttributes: Attributes,
) {
  const conditions = [...conditionsFor('import')];
  const resolved = stepOf('resolve', lastSteps.resolve)(specifier, {
    conditions,
    importAttributes,
    parentURL,
  });
  const url = resolved.url as string;
  const attributes = (resolved.importAttributes ?? importAttributes) as Attributes;
  const context = { conditions, format: resolved.format, importAttributes: attributes };
  return {
    url,
    attributes,
    read: (): Loaded => loadedFrom(stepOf('load', lastSteps.load)(url, context), url),
  };
}

const urlOfFilename = (name: string): string =>
  name.startsWith('/')
    ? urlOfPath(name)
    : isBuiltin(name) && !name.includes(':')
      ? `node:${name}`
      : name;

export function resolveRequire(
  request: string,
  parent: Module | null | undefined,
  isMain: boolean,
  options?: ResolveOptions,
): string {
  const last: Step = (specifier, { conditions }) => {
    const path = pathOf(specifier) ?? specifier;
    if (path.startsWith('node:') && !isBuiltin(path)) throw unknownBuiltin(path);
    return {
      url: urlOfFilename(
        Module._resolveFilename(path, parent, isMain, {
          ...options,
          conditions: conditions as string[],
        }),
      ),
    };
  };
  const parentURL = parent?.filename ? urlOfFilename(parent.filename) : undefined;
  const url = stepOf('resolve', last)(request, {
    conditions: conditionsFor('require'),
    importAttributes: {},
    parentURL,
  }).url as string;
  return pathOf(url) ?? (url === `node:${request}` ? request : url);
}

export function prepareRequire(filename: string): void {
  if (
    preparedSources.has(filename) ||
    filename.endsWith('.node') ||
    ![...registered].some((hooks) => hooks.load)
  )
    return;
  const url = urlOfFilename(filename);
  const format = url.startsWith('file:') ? (formatOf(filename) ?? 'javascript') : undefined;
  const last: Step = (target, context) => defaultLoad(target, { format: context.format ?? format });
  const context = {
    conditions: conditionsFor('require'),
    format: format === 'javascript' ? undefined : format,
    importAttributes: {},
  };
  const { format: loadedFormat, source = '' } = loadedFrom(stepOf('load', last)(url, context), url);
  if (loadedFormat !== 'builtin') preparedSources.set(filename, { format: loadedFormat, source });
}
