// Takes the place of the inner modules with which node-inspect-extracted imitates the engine. The
// keys are their numbers in that package's bundle: see tools/units/packages.ts.
import * as engine from '#binding/introspection';
import { checkObject, checkString } from '#internal/arguments';
import types, { isError } from './types';

const ONLY_ENUMERABLE = 2;

const introspection = {
  constants: { kPending: 0, kRejected: 2, ALL_PROPERTIES: 0, ONLY_ENUMERABLE },
  getOwnNonIndexProperties: (value: object, filter: number) =>
    engine.namedKeys(value, filter === ONLY_ENUMERABLE),
  getPromiseDetails: engine.promiseDetails,
  getProxyDetails(value: unknown, withHandler = true) {
    const parts = engine.proxyParts(value);
    return withHandler ? parts : parts?.[0];
  },
  previewEntries(value: object, withKind?: boolean) {
    const preview = engine.previewEntries(value);
    return withKind ? preview : preview[0];
  },
  getConstructorName: engine.constructorName,
  Proxy,
};

const url = {
  pathToFileURL: (path: string) => require('#url/file').pathToFileURL(path),
  get URL() {
    return require('#url/index').URL;
  },
};

const validators = {
  kValidateObjectAllowArray: 1,
  validateString: checkString,
  validateObject(value: unknown, name: string, allowsArray?: number) {
    if (!allowsArray || !Array.isArray(value)) checkObject(value, name);
  },
};

const helpers = {
  customInspectSymbol: Symbol.for('nodejs.util.inspect.custom'),
  isError,
  removeColors: (text: string) => text.replace(/\x1b\[\d\d?m/g, ''),
  // Array's own `join` copies, which at every level of a deep value takes quadratic time.
  join: (parts: string[], separator: string) =>
    parts.length === 0 ? '' : parts.reduce((text, part) => text + separator + part),
};

export const LANGUAGE_GLOBALS =
  `AggregateError Array ArrayBuffer AsyncDisposableStack Atomics BigInt
  BigInt64Array BigUint64Array Boolean DataView Date DisposableStack Error EvalError
  FinalizationRegistry Float16Array Float32Array Float64Array Function Int16Array Int32Array
  Int8Array Intl Iterator JSON Map Math Number Object Promise Proxy RangeError ReferenceError Reflect
  RegExp Set SharedArrayBuffer String SuppressedError Symbol SyntaxError TypeError URIError
  Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet`.split(/\s+/);

export const moduleCache = {
  22: { exports: helpers },
  38: { exports: introspection },
  124: { exports: types },
  293: { exports: validators },
  613: { exports: url },
  // Every frame whose file begins with `node:` is one of ours.
  986: { exports: { BuiltinModule: { exists: () => true } } },
};
