import { callSites } from '#binding/introspection';
import {
  checkAbortSignal,
  checkBoolean,
  checkInteger,
  checkObject,
  checkOneOf,
  checkString,
} from '#internal/arguments';
import { deprecate as makeDeprecated } from '#internal/deprecate';
import { invalidArgType, notProvided } from '#internal/errors';
import { defineLazy, defineLazyExports } from '#internal/lazy';
import { debuglog } from './debuglog';
import { format, loadInspector } from './format';
import { callbackify, promisify } from './promisify';
import types from './types';

export function inherits(derived: AnyFunction | undefined, base: AnyFunction | undefined): void {
  if (derived == null) throw invalidArgType('ctor', 'Function', derived);
  if (base == null) throw invalidArgType('superCtor', 'Function', base);
  if (base.prototype === undefined)
    throw invalidArgType('superCtor.prototype', 'Object', base.prototype);
  Object.defineProperty(derived, 'super_', { value: base, writable: true, configurable: true });
  Object.setPrototypeOf(derived.prototype, base.prototype);
}

function deprecate(
  fn: AnyFunction,
  message: string,
  code?: unknown,
  options: { modifyPrototype?: boolean } = {},
): AnyFunction {
  if (code !== undefined) checkString(code, 'code');
  return makeDeprecated(fn, message, code, options.modifyPrototype !== false);
}

function getCallSites(frameCount: unknown = 10, options?: unknown): object[] {
  const isOptionsOnly = options === undefined && typeof frameCount === 'object';
  const count = isOptionsOnly ? 10 : frameCount;
  const settings = isOptionsOnly ? frameCount : options === undefined ? {} : options;
  checkObject(settings, 'options');
  const { sourceMap = false } = settings as Record<string, unknown>;
  checkBoolean(sourceMap, 'options.sourceMap');
  checkInteger(count, 'frameCount', 1, 200);
  const sites = callSites(1, count).map((site) => Object.setPrototypeOf(site, null));
  const mapsSources =
    'sourceMap' in settings ? sourceMap : Reflect.get(process, 'sourceMapsEnabled');
  if (!mapsSources) return sites;
  const { findSourceMap } = require('#module/builtins').loadBuiltin('module') as {
    findSourceMap: AnyFunction;
  };
  for (const site of sites) {
    const entry = findSourceMap(site.scriptName)?.findEntry(site.lineNumber - 1, site.column - 1);
    if (entry?.originalSource === undefined) continue;
    site.scriptName = entry.originalSource;
    site.lineNumber = entry.originalLine + 1;
    site.column = site.columnNumber = entry.originalColumn + 1;
  }
  return sites;
}

// The wait ends with the resource: a listener must not pile up on a long-lived signal.
let abandonedWaits: FinalizationRegistry<() => void> | undefined;

async function aborted(signal: unknown, resource: unknown): Promise<unknown> {
  checkAbortSignal(signal, 'signal');
  if (signal === undefined) throw invalidArgType('signal', 'AbortSignal', signal);
  if (Object(resource) !== resource) throw invalidArgType('resource', 'Object', resource);
  if (signal.aborted) return;
  const { promise, resolve } = Promise.withResolvers();
  signal.addEventListener('abort', resolve, { once: true });
  abandonedWaits ??= new FinalizationRegistry((remove) => remove());
  abandonedWaits.register(
    resource as object,
    signal.removeEventListener.bind(signal, 'abort', resolve),
  );
  return promise;
}

const util = {
  _extend: makeDeprecated(
    function _extend(target: object, source: unknown) {
      if (typeof source !== 'object' || source === null) return target;
      return Object.assign(target, Object.fromEntries(Object.entries(source)));
    },
    'The `util._extend` API is deprecated. Please use Object.assign() instead.',
    'DEP0060',
  ),
  aborted,
  callbackify,
  convertProcessSignalToExitCode(signalCode: unknown): number {
    const { signalNumbers } = require('#internal/signals');
    checkOneOf(signalCode, 'signalCode', Object.keys(signalNumbers));
    return 128 + signalNumbers[signalCode];
  },
  debug: debuglog,
  debuglog,
  deprecate,
  format,
  formatWithOptions: (options: unknown, ...values: unknown[]) =>
    loadInspector().formatWithOptions(options, ...values),
  getCallSites,
  inherits,
  isArray: makeDeprecated(
    (value: unknown) => Array.isArray(value),
    'The `util.isArray` API is deprecated. Please use `Array.isArray()` instead.',
    'DEP0044',
  ),
  isDeepStrictEqual: (a: unknown, b: unknown, skipPrototype?: unknown) =>
    require('#util/deep_equal').deepEqual(
      a,
      b,
      skipPrototype ? 'strictSkippingPrototypes' : 'strict',
    ),
  markPromiseAsHandled(promise: unknown): void {
    if (!types.isPromise(promise)) throw invalidArgType('promise', 'Promise', promise);
    Promise.prototype.then.call(promise, undefined, () => {});
  },
  promisify,
  setTraceSigInt(): never {
    throw notProvided('util.setTraceSigInt');
  },
  stripVTControlCharacters: (text: string) => loadInspector().stripVTControlCharacters(text),
  toUSVString: (value: unknown) => `${value}`.toWellFormed(),
  types,
};

defineLazyExports(util, {
  '#abort/index': 'transferableAbortController transferableAbortSignal',
  '#text_codec/index': 'TextDecoder TextEncoder',
  '#util/diff': 'diff',
  '#util/env_file': 'parseEnv',
  '#util/mime': 'MIMEParams MIMEType',
  '#util/pacing': 'debounce throttle',
  '#util/parse_args': 'parseArgs',
  '#util/style_text': 'styleText',
  '#util/system_errors':
    '_errnoException _exceptionWithHostPort getSystemErrorMap getSystemErrorMessage getSystemErrorName',
});
defineLazy(util, 'inspect', () => loadInspector().inspect);

export default util;
