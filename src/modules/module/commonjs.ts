// CommonJS. Tools patch `Module`'s underscored members, so each step goes through them.
import { compileWrapper } from '#binding/commonjs';
import { absolutePath, parentOf, readSource, urlOfPath } from '#binding/resolver';
import { checkString } from '#internal/arguments';
import { invalidArgValue, plainError } from '#internal/errors';
import { flag } from '#internal/options';
import { isBuiltin, loadBuiltin } from './builtins';
import {
  compileUnlessModule,
  extensionPoints,
  type Format,
  formatOf,
  toJavaScript,
} from './formats';
import { installResolution, parents, type ResolveOptions } from './require_paths';

type Parent = Module | null | undefined;

export interface Module {
  id: string;
  path: string;
  exports: unknown;
  filename: string | null;
  loaded: boolean;
  children: Module[];
  paths?: string[];
  parent: Parent;
  load(filename: string): void;
  require(id: string): unknown;
  _compile(source: string, filename: string, format?: Format): unknown;
}

export interface ModuleConstructor {
  new (id?: string, parent?: Parent): Module;
  prototype: Module;
  _cache: Record<string, Module | undefined>;
  _pathCache: Record<string, string>;
  _extensions: Record<string, (module: Module, filename: string) => unknown>;
  globalPaths: string[];
  wrapper: string[];
  wrap(source: string): string;
  runMain(path?: string): void;
  _initPaths(): void;
  _load(request: string, parent?: Parent, isMain?: boolean): unknown;
  _nodeModulePaths(from: string): string[];
  _resolveLookupPaths(request: string, parent?: Parent): string[] | null;
  _findPath(
    request: string,
    paths: string[] | null,
    isMain?: boolean,
    conditions?: string[],
  ): string | false;
  _resolveFilename(
    request: string,
    parent?: Parent,
    isMain?: boolean,
    options?: ResolveOptions,
  ): string;
}

/** Source that the ES module loader or a hook has already read, for a module about to load. */
export const preparedSources = new Map<
  string,
  { source: string; format: Format; body?: AnyFunction }
>();
export const loading: { main: Module | undefined; isPreloading: boolean } = {
  main: undefined,
  isPreloading: false,
};

/** Not an assignment, which a setter on a polluted `Object.prototype` would get hold of. */
const define = (target: object, key: string, value: unknown) =>
  Object.defineProperty(target, key, {
    value,
    writable: true,
    enumerable: true,
    configurable: true,
  });

export const Module = function Module(this: Module, id = '', parent?: Parent) {
  checkString(id, 'path');
  this.id = id;
  this.path = parentOf(id);
  define(this, 'exports', {});
  this.filename = null;
  this.loaded = false;
  this.children = [];
  parents.set(this, parent);
  parent?.children?.push(this);
} as unknown as ModuleConstructor;

function warnOfParent(): void {
  if (!flag('--pending-deprecation')) return;
  require('#internal/deprecate').warnOnce(
    'DEP0144',
    'module.parent is deprecated due to accuracy issues. Please use require.main to find program entry point instead.',
  );
}

Object.defineProperties(Module.prototype, {
  parent: {
    configurable: true,
    get() {
      warnOfParent();
      return parents.get(this);
    },
    set(parent) {
      warnOfParent();
      parents.set(this, parent);
    },
  },
  isPreloading: { get: () => loading.isPreloading },
});

Module._cache = Object.create(null);
Module._pathCache = Object.create(null);
Module._extensions = Object.create(null);
installResolution(Module);

const WRAPPER = ['(function (exports, require, module, __filename, __dirname) { ', '\n});'];
const wrap = (source: string): string => Module.wrapper[0] + source + Module.wrapper[1];
Module.wrapper = [...WRAPPER];
Module.wrap = wrap;
const isWrapperChanged = (): boolean =>
  Module.wrap !== wrap || Module.wrapper[0] !== WRAPPER[0] || Module.wrapper[1] !== WRAPPER[1];

// By folder and request: most `require` calls ask for something that a neighbour has just loaded.
const recentlyResolved = new Map<string, string>();
// The modules that are loading, and whether each has turned out to be an ES module.
const running = new Map<Module, boolean>();

function resolveForLoad(request: string, parent: Parent, isMain: boolean): string {
  if (extensionPoints.hooks) return extensionPoints.hooks.resolveRequire(request, parent, isMain);
  const key = parent?.filename ? `${parent.path}\0${request}` : undefined;
  const recent = key && recentlyResolved.get(key);
  if (recent && Module._cache[recent] !== undefined) return recent;
  const filename = Module._resolveFilename(request, parent, isMain);
  if (key) recentlyResolved.set(key, filename);
  return filename;
}

Module._load = function _load(request, parent, isMain = false) {
  if (request.startsWith('node:') && !extensionPoints.hooks) return loadBuiltin(request);
  const filename = resolveForLoad(request, parent, isMain);
  const cached = Module._cache[filename];
  if (cached !== undefined) {
    if (parent?.children?.includes(cached) === false) parent.children.push(cached);
    if (running.get(cached)) throw require('#module/esm').cycleError(filename, parent?.filename);
    if (running.has(cached)) require('#module/cycles').watchUnfinished(cached);
    return cached.exports;
  }
  extensionPoints.hooks?.prepareRequire(filename);
  if (isBuiltin(filename) && !preparedSources.has(filename)) return loadBuiltin(filename);

  const module = new Module(filename, parent);
  if (isMain) {
    process.mainModule = loading.main = module;
    module.id = '.';
  }
  Module._cache[filename] = module;
  let hasLoaded = false;
  try {
    running.set(module, false);
    module.load(filename);
    hasLoaded = true;
  } finally {
    // No `catch`: throwing again would move the place that an uncaught error reports.
    preparedSources.delete(filename);
    running.delete(module);
    extensionPoints.onLoadEnd?.(module);
    if (!hasLoaded) {
      delete Module._cache[filename];
      const index = parent?.children?.indexOf(module) ?? -1;
      if (index >= 0) parent?.children.splice(index, 1);
    }
  }
  return module.exports;
};

/** The longest extension that has a handler. */
function handledExtension(filename: string): string {
  const name = filename.slice(filename.lastIndexOf('/') + 1);
  for (let dot = name.indexOf('.', 1); dot >= 0; dot = name.indexOf('.', dot + 1)) {
    if (Module._extensions[name.slice(dot)]) return name.slice(dot);
  }
  return '.js';
}

Module.prototype.load = function load(filename) {
  this.filename ??= filename;
  this.paths ??= Module._nodeModulePaths(parentOf(filename));
  const isJson = preparedSources.get(filename)?.format === 'json';
  Module._extensions[isJson ? '.json' : handledExtension(filename)](this, filename);
  this.loaded = true;
};

Module.prototype.require = function require(id) {
  checkString(id, 'id');
  if (id === '') throw invalidArgValue('id', id, 'must be a non-empty string');
  if (extensionPoints.tracing) return extensionPoints.tracing.traceRequire(id, this);
  return Module._load(id, this, false);
};

export function makeRequire(module: Module): (id: string) => unknown {
  function require(id: string): unknown {
    return module.require(id);
  }
  function resolve(request: unknown, options?: ResolveOptions): string {
    checkString(request, 'request');
    if (extensionPoints.hooks)
      return extensionPoints.hooks.resolveRequire(request, module, false, options);
    return Module._resolveFilename(request, module, false, options);
  }
  resolve.paths = function paths(request: unknown): string[] | null {
    checkString(request, 'request');
    return Module._resolveLookupPaths(request, module);
  };
  require.resolve = resolve;
  define(require, 'main', process.mainModule);
  require.extensions = Module._extensions;
  require.cache = Module._cache;
  return require;
}

function compileBody(source: string, filename: string, format: Format): AnyFunction | undefined {
  if (format === 'module') return undefined;
  const prepared = preparedSources.get(filename);
  if (prepared?.body && prepared.source === source) return prepared.body;
  if (isWrapperChanged()) {
    const wrapped = Module.wrap(source.replace(/^#!.*/, ''));
    return require('#vm/index').runWithLoader(wrapped, filename) as AnyFunction;
  }
  return format === 'commonjs'
    ? compileWrapper(source, filename)
    : compileUnlessModule(source, filename);
}

Module.prototype._compile = function _compile(given, filename, givenFormat = 'javascript') {
  const [source, format] = toJavaScript(given, givenFormat, filename);
  const body = compileBody(source, filename, format);
  if (body === undefined) {
    if (this === loading.main) {
      process.mainModule = loading.main = undefined;
      delete Module._cache[filename];
      const url = urlOfPath(filename);
      if (format === 'javascript') require('#module/explanations').warnOfMissingType(url);
      require('#module/esm').runEntry(url, source);
    } else {
      if (running.has(this)) running.set(this, true);
      this.exports = require('#module/esm').requireModule(
        filename,
        source,
        parents.get(this)?.filename,
      );
    }
    return undefined;
  }
  extensionPoints.onSource?.(source, filename);
  const { exports } = this;
  return body.call(exports, exports, makeRequire(this), this, filename, parentOf(filename));
};

/** Virtual file systems, such as Yarn's, give a module's source by replacing `fs.readFileSync`. */
function readThroughPatches(filename: string): string {
  const read = extensionPoints.patchedRead?.();
  return read ? `${read(filename, 'utf8')}`.replace(/^\uFEFF/, '') : readSource(filename);
}

const sourceOf = (filename: string): string =>
  preparedSources.get(filename)?.source ?? readThroughPatches(filename);

Module._extensions['.js'] = (module, filename) => {
  const format = preparedSources.get(filename)?.format ?? formatOf(filename);
  if (format?.startsWith('module') && flag('--no-experimental-require-module')) {
    throw plainError('ERR_REQUIRE_ESM', `require() of ES Module ${filename} not supported.`);
  }
  module._compile(sourceOf(filename), filename, format === 'javascript' ? undefined : format);
};

export function parseJson(source: string, filename: string): unknown {
  try {
    return JSON.parse(source);
  } catch (error) {
    (error as Error).message = `${filename}: ${(error as Error).message}`;
    throw error;
  }
}

Module._extensions['.json'] = (module, filename) => {
  module.exports = parseJson(sourceOf(filename), filename);
};

Module._extensions['.node'] = (module, filename) => process.dlopen(module, filename);

/** A module that stands for a place from which to require. */
export function moduleAt(filename: string, id = filename): Module {
  const module = new Module(id);
  module.filename = absolutePath(filename);
  module.paths = Module._nodeModulePaths(parentOf(module.filename));
  return module;
}
