import { errnoTable } from '#binding/errors';
import { warnOnce } from '#internal/deprecate';
import { flag } from '#internal/options';
import { builtinModules, loadBuiltin } from '#module/builtins';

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
