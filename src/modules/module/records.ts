// Makes V8's record of a module from each kind of source.
import * as binding from '#binding/esm';
import { extensionOf, parentOf, readSource } from '#binding/resolver';
import { loadBuiltin } from './builtins';
import { Module, moduleAt, parseJson, preparedSources } from './commonjs';
import { extensionPoints } from './formats';
import { pathOf } from './resolve';

export type Attributes = Record<string, string>;

/** From keys and values in turn, as V8 lists them. */
export function attributesFrom(pairs: string[]): Attributes {
  const attributes: Attributes = Object.create(null);
  for (let index = 0; index < pairs.length; index += 2) attributes[pairs[index]] = pairs[index + 1];
  return attributes;
}

export function compileModule(source: string, url: string, isMain = false): number {
  extensionPoints.onSource?.(source, url);
  const fillMeta = (meta: object) => {
    const filename = pathOf(url);
    const resolve = (specifier: unknown, parent?: unknown): string =>
      require('#module/esm').resolveForMeta(String(specifier), String(parent ?? url));
    const place = filename === undefined ? {} : { dirname: parentOf(filename), filename };
    Object.assign(meta, place, { main: isMain, resolve, url });
  };
  return binding.compile(source, { name: url }, fillMeta, undefined);
}

export function parsesAsModule(source: string): boolean {
  try {
    binding.compile(source, { name: '' }, () => {}, undefined);
    return true;
  } catch {
    return false;
  }
}

function synthesize(
  url: string,
  names: Iterable<string>,
  evaluate: () => Iterable<[string, unknown]>,
): number {
  const setExports = () => {
    for (const [name, value] of evaluate()) binding.setExport(record, name, value);
  };
  const record = binding.synthesize(url, [...new Set(names)], setExports, undefined);
  return record;
}

export function jsonModule(source: string, url: string): number {
  const path = /[?#]/.test(url) ? undefined : pathOf(url);
  const cached = path === undefined ? undefined : Module._cache[path];
  const value = cached?.loaded ? cached.exports : parseJson(source, path ?? url);
  if (path !== undefined && !cached) {
    Module._cache[path] = Object.assign(moduleAt(path), { exports: value, loaded: true });
  }
  return synthesize(url, ['default'], () => [['default', value]]);
}

/** A built-in's lazy members are loaded only for an importer that could be using them. */
export class BuiltinRecord {
  readonly record: number;
  readonly #exports: object;
  readonly #names: string[];
  #withheld: string[];

  constructor(url: string) {
    const exports = loadBuiltin(url);
    this.#exports = exports;
    this.#names = Object.keys(exports).filter((name) => name !== 'default');
    this.#withheld = this.#names.filter(
      (name) => Object.getOwnPropertyDescriptor(exports, name)?.get,
    );
    this.record = synthesize(url, ['default', ...this.#names], () => [['default', exports]]);
    binding.instantiate(this.record);
    binding.evaluate(this.record);
    this.sync();
  }

  sync(names = this.#names.filter((name) => !this.#withheld.includes(name))): void {
    for (const name of names)
      binding.setExport(this.record, name, Reflect.get(this.#exports, name));
  }

  /** With no source, or one that takes the whole namespace, all are loaded. */
  provideFor(source: string | undefined): void {
    if (this.#withheld.length === 0) return;
    const takesAll =
      source === undefined || /\*(?:\s|\/\*.*?\*\/|\/\/.*)*(?:as|from)\b|\\u/.test(source);
    const wanted = this.#withheld.filter((name) => takesAll || source.includes(name));
    this.#withheld = this.#withheld.filter((name) => !wanted.includes(name));
    this.sync(wanted);
  }
}

function collectExportNames(
  source: string,
  path: string,
  names: Set<string>,
  seen: Set<string>,
): void {
  seen.add(path);
  const { exports, reexports } = require('#module/commonjs_exports').scanExports(source);
  for (const name of exports) names.add(name);
  for (const request of reexports) {
    try {
      const target = Module._resolveFilename(request, moduleAt(path));
      if (
        target.startsWith('/') &&
        !seen.has(target) &&
        !/^\.(?:json|node)$/.test(extensionOf(target))
      ) {
        collectExportNames(readSource(target), target, names, seen);
      }
    } catch {
      // It adds no names. Running the module reports it, if it matters.
    }
  }
}

export function commonjsModule(
  source: string,
  url: string,
  body: AnyFunction | undefined,
  isMain: boolean,
): number {
  const path = pathOf(url) ?? url;
  const names = new Set<string>();
  if (!isMain) collectExportNames(source, path, names, new Set());
  names.delete('default');
  names.delete('module.exports');

  return synthesize(url, ['default', 'module.exports', ...names], function* () {
    if (Module._cache[path] === undefined)
      preparedSources.set(path, { source, format: 'commonjs', body });
    const exports = Module._load(path, undefined, isMain);
    yield ['default', exports];
    yield ['module.exports', exports];
    for (const name of names) {
      try {
        if (Object.hasOwn(Object(exports), name)) yield [name, Reflect.get(Object(exports), name)];
      } catch {
        // A getter that throws leaves its export undefined.
      }
    }
  });
}
