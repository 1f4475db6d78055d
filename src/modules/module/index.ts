// `node:module` is the CommonJS `Module`, with the module's other functions as its properties.
import { kindOf, scopeOf } from '#binding/resolver';
import { checkString } from '#internal/arguments';
import { invalidArgValue, missingArgs } from '#internal/errors';
import { defineLazyExports } from '#internal/lazy';
import { builtinModules, isBuiltin } from './builtins';
import { Module, makeRequire, moduleAt } from './commonjs';
import { preloadModules } from './entry';
import { conditionsFor } from './formats';

function createRequire(given: unknown): (id: string) => unknown {
  let path: unknown = given;
  try {
    if (typeof given !== 'string' || !given.startsWith('/'))
      path = require('#module/resolve').pathOf(String(given));
  } catch {
    path = undefined;
  }
  if (typeof path !== 'string') {
    throw invalidArgValue(
      'filename',
      given,
      'must be a file URL object, file URL string, or absolute path string',
    );
  }
  return makeRequire(moduleAt(path.endsWith('/') ? `${path}noop.js` : path));
}

function findPackageJSON(specifier: unknown, base: unknown = 'data:'): string | undefined {
  if (arguments.length === 0) throw missingArgs('specifier');
  const { isURL } = require('#url/file');
  if (typeof specifier === 'symbol') checkString(specifier, 'specifier');
  if (!isURL(base)) checkString(base, 'base');
  const { pathOf, resolve } = require('#module/resolve');
  const from = String(base).startsWith('/') ? `file://${base}` : String(base);
  const [name] = /^(?:@[^/]+\/)?[^./][^/:]*(?=\/|$)/.exec(String(specifier)) ?? [];
  if (name === undefined)
    return scopeOf(
      pathOf(new (require('#url/index').URL)(String(specifier), from).href) ?? '',
    )?.[0];
  const manifests = moduleAt(pathOf(from) ?? '').paths?.map(
    (folder) => `${folder}/${name}/package.json`,
  );
  return (
    manifests?.find((path) => kindOf(path) !== 0) ??
    scopeOf(resolve(name, from, conditionsFor('import')).path ?? '')?.[0]
  );
}

const compileCacheStatus = Object.freeze({
  FAILED: 0,
  ENABLED: 1,
  ALREADY_ENABLED: 2,
  DISABLED: 3,
});

Module._initPaths();
Object.assign(Module, {
  Module,
  builtinModules,
  isBuiltin,
  createRequire,
  findPackageJSON,
  constants: Object.freeze({ compileCacheStatus }),
  enableCompileCache: () => ({
    status: compileCacheStatus.FAILED,
    message: 'spindle has no compile cache',
  }),
  getCompileCacheDir: () => undefined,
  flushCompileCache: () => {},
  _stat: (path: string): number => [-2, 0, 1][kindOf(path)],
  _preloadModules: preloadModules,
});

const LAZY_MEMBERS = {
  '#module/esm': 'syncBuiltinESMExports',
  '#module/hooks': 'registerHooks',
  '#module/source_map': 'SourceMap',
  '#module/source_maps': 'findSourceMap getSourceMapsSupport setSourceMapsSupport',
  '#module/threaded_hooks': 'register',
  '#module/typescript': 'stripTypeScriptTypes',
};
defineLazyExports(Module, LAZY_MEMBERS);

export default Module;
