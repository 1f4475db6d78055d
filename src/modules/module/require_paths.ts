// From a request to a file name, for `require`. Tools replace these functions on `Module`, so they
// call each other through it.
import { getVariable } from '#binding/process';
import * as resolver from '#binding/resolver';
import { checkString } from '#internal/arguments';
import { invalidArgType, invalidArgValue } from '#internal/errors';
import { flag } from '#internal/options';
import { isBuiltin } from './builtins';
import type { Module, ModuleConstructor } from './commonjs';
import { conditionsFor } from './formats';

export interface ResolveOptions {
  paths?: unknown;
  conditions?: string[];
}

export const parents = new WeakMap<object, Module | null | undefined>();

export const isRelative = (request: string): boolean => /^\.\.?(?:\/|$)/.test(request);

export function globalFolders(): string[] {
  if (flag('--no-global-search-paths')) return [];
  const home = getVariable('HOME');
  return [
    ...(getVariable('NODE_PATH')?.split(':').filter(Boolean) ?? []),
    ...(home ? [`${home}/.node_modules`, `${home}/.node_libraries`] : []),
    resolver.absolutePath(`${process.execPath}/../../lib/node`),
  ];
}

export function notFound(request: string, parent: Module | null | undefined): Error {
  const requireStack: string[] = [];
  for (let at = parent; at && requireStack.length < 1000; at = parents.get(at)) {
    requireStack.push(at.filename || at.id);
  }
  const chain = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join('\n- ')}` : '';
  const error = new Error(`Cannot find module '${request}'${chain}`);
  return Object.assign(error, { code: 'MODULE_NOT_FOUND', requireStack });
}

export function warnOfWrongMain(manifest: string, main: string): void {
  process.emitWarning(
    `Invalid 'main' field in '${manifest}' of '${main}'. Please either fix that or report it to the module author`,
    'DeprecationWarning',
    'DEP0128',
  );
}

function resolvePrivate(request: string, from: string, conditions: string[]): string {
  try {
    const { url, path } = require('#module/resolve').resolveFrom(request, from, conditions);
    return path ?? url;
  } catch (error) {
    throw (error as { code?: string }).code === 'ERR_MODULE_NOT_FOUND'
      ? notFound(request, null)
      : error;
  }
}

export function installResolution(Module: ModuleConstructor): void {
  let globals: string[] | undefined;
  const searchedGlobals = (): string[] => {
    globals ??= globalFolders();
    return globals;
  };

  Module._initPaths = function _initPaths() {
    globals = undefined;
    Module.globalPaths = [...searchedGlobals()];
  };

  Module._nodeModulePaths = function _nodeModulePaths(from) {
    checkString(from, 'paths[0]');
    return resolver.moduleFolders(from);
  };

  Module._resolveLookupPaths = function _resolveLookupPaths(request, parent) {
    if (isBuiltin(request)) return null;
    if (!isRelative(request)) return [...(parent?.paths ?? []), ...searchedGlobals()];
    return [parent?.id && parent.filename ? resolver.parentOf(parent.filename) : '.'];
  };

  Module._findPath = function _findPath(
    request,
    given,
    isMain,
    conditions = conditionsFor('require'),
  ) {
    const folders = request.startsWith('/') ? ['/'] : (given ?? []);
    const key = `${request}\0${folders.join('\0')}`;
    const isUsual = conditions === conditionsFor('require') && folders[0] !== '.';
    if (isUsual && Module._pathCache[key]) return Module._pathCache[key];
    const keepsLinks = flag(isMain ? '--preserve-symlinks-main' : '--preserve-symlinks');
    const extensions = Object.keys(Module._extensions);
    const found = resolver.findRequired(request, folders, extensions, conditions, keepsLinks);
    if (isUsual && found !== undefined) Module._pathCache[key] = found;
    return found ?? false;
  };

  function foldersFor(request: string, parent: Module | null | undefined, paths: unknown) {
    if (paths === undefined) return Module._resolveLookupPaths(request, parent);
    if (!Array.isArray(paths)) throw invalidArgValue('options.paths', paths);
    if (isRelative(request)) {
      if (paths.every((path) => typeof path === 'string')) return paths;
      throw invalidArgType('paths', 'array of strings', paths);
    }
    return [
      ...new Set(paths.flatMap((from) => [...Module._nodeModulePaths(from), ...searchedGlobals()])),
    ];
  }

  Module._resolveFilename = function _resolveFilename(request, parent, isMain, options) {
    if (isBuiltin(request)) return request;
    const conditions = options?.conditions ? [...options.conditions] : conditionsFor('require');
    const folders = foldersFor(request, parent, options?.paths);
    const from = parent?.filename;
    if (from && !isRelative(request) && !request.startsWith('/')) {
      if (request.startsWith('#') && resolver.scopeOf(from)?.[2]) {
        return resolvePrivate(request, from, conditions);
      }
      const own = resolver.findOwnExport(request, from, conditions, flag('--preserve-symlinks'));
      if (own !== undefined) return own;
    }
    const filename = Module._findPath(request, folders, isMain, conditions);
    if (!filename) throw notFound(request, parent);
    return filename;
  };
}
