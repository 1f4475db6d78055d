// Seldom-used members of `process`.
import { errnoTable } from '#binding/errors';
import { readText } from '#binding/resolver';
import { checkFunction, checkObject, checkString } from '#internal/arguments';
import { warnOfExperiment, warnOnce } from '#internal/deprecate';
import { flag, optionList } from '#internal/options';
import { builtinModules, isBuiltin, loadBuiltin } from '#module/builtins';
import { writeDescriptor } from './output';

export const _preload_modules = [...optionList('--require')];

export function getBuiltinModule(id: unknown): object | undefined {
  checkString(id, 'id');
  return isBuiltin(id) ? loadBuiltin(id) : undefined;
}

/** A variable that is already set keeps its value. */
export function applyEnv(variables: object): void {
  for (const [name, value] of Object.entries(variables)) process.env[name] ??= value;
}

export function readEnvFile(path: unknown): object {
  const file = require('#fs/arguments').toPath(path);
  const variables = require('#util/env_file').parseEnv(readText(file));
  for (const [name, value] of Object.entries(variables)) {
    if (value.includes('\uFFFD'))
      process.emitWarning(`${name} in ${file} is not UTF-8, and has lost characters`);
  }
  return variables;
}

export function loadEnvFile(path?: unknown): void {
  applyEnv(readEnvFile(path ?? '.env'));
}

function callRefMethod(target: unknown, name: 'ref' | 'unref'): void {
  const holder = Object(target);
  const method = holder[Symbol.for(`nodejs.${name}`)] ?? holder[name];
  if (typeof method === 'function') method.call(target);
}
export const ref = (target: unknown): void => callRefMethod(target, 'ref');
export const unref = (target: unknown): void => callRefMethod(target, 'unref');

export const openStdin = (): unknown => process.stdin.resume();

export function _rawDebug(...args: unknown[]): void {
  writeDescriptor(2, `${require('#util/inspect').format(...args)}\n`);
}

export function setSourceMapsEnabled(enabled: unknown): void {
  require('#module/source_maps').setSourceMapsSupport(enabled, {
    nodeModules: true,
    generatedCode: true,
  });
}

const BOUND_TYPE_TESTS =
  `isAnyArrayBuffer isArrayBuffer isArrayBufferView isAsyncFunction isDataView
  isDate isExternal isMap isMapIterator isNativeError isPromise isRegExp isSet isSetIterator
  isTypedArray isUint8Array`.split(/\s+/);

/** The few internal bindings that old packages still ask for, made of public parts. */
export function binding(name: string): object {
  if (flag('--pending-deprecation'))
    warnOnce('DEP0111', 'process.binding() is deprecated. Please use public APIs instead.');
  const from = (id: string, key: string) => Reflect.get(loadBuiltin(id), key);
  switch (name) {
    case 'buffer':
      return {
        kMaxLength: from(name, 'kMaxLength'),
        kStringMaxLength: from(name, 'kStringMaxLength'),
      };
    case 'constants':
      return Object.fromEntries(
        ['os', 'fs', 'crypto', 'zlib'].map((id) => [id, from(id, 'constants')]),
      );
    case 'natives':
      return Object.fromEntries(builtinModules.map((id) => [id, '']));
    case 'util':
      return Object.fromEntries(BOUND_TYPE_TESTS.map((test) => [test, from('util/types', test)]));
    case 'uv':
      return {
        ...Object.fromEntries(errnoTable().map(([errno, code]) => [`UV_${code}`, errno])),
        errname: from('util', 'getSystemErrorName'),
        getErrorMap: from('util', 'getSystemErrorMap'),
      };
    default:
      throw new Error(`No such module: ${String(name)}`);
  }
}

type Finalizer = (target: object, event: string) => void;
let finalizers: Array<{ event: string; target: WeakRef<object>; call: Finalizer }> = [];
const finalizing = new Set<string>();

const registerFor = (event: string, name: string) => (target: unknown, call: unknown) => {
  warnOfExperiment(`process.finalization.${name}`);
  if (typeof target !== 'function') checkObject(target, 'obj');
  checkFunction(call, 'fn');
  finalizers = finalizers.filter((entry) => entry.target.deref());
  finalizers.push({ event, target: new WeakRef(target), call });
  if (finalizing.has(event)) return;
  finalizing.add(event);
  process.once(event, () => {
    finalizing.delete(event);
    const due = finalizers.filter((entry) => entry.event === event);
    finalizers = finalizers.filter((entry) => entry.event !== event);
    for (const entry of due) {
      const alive = entry.target.deref();
      if (alive) entry.call(alive, event);
    }
  });
};

export const finalization = {
  register: registerFor('exit', 'register'),
  registerBeforeExit: registerFor('beforeExit', 'registerBeforeExit'),
  unregister(target: object): void {
    finalizers = finalizers.filter((entry) => entry.target.deref() !== target);
  },
};
