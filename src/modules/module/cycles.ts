// Warns when a module in a cycle of `require` calls reads an export that is not there yet.
import { isModuleNamespaceObject, isProxy } from '#util/types';
import { extensionPoints } from './formats';

const watched = new WeakMap<object, object>();

function warnIfAbsent(key: PropertyKey): void {
  if (key in Object.prototype || key === '__esModule') return;
  process.emitWarning(
    `Accessing non-existent property '${String(key)}' of module exports inside circular dependency`,
  );
}

// Stands in for `Object.prototype`, and so sees only what the exports themselves lack.
const lookout = new Proxy(
  {},
  {
    get(target, key, receiver) {
      warnIfAbsent(key);
      return Reflect.get(target, key, receiver);
    },
  },
);

export function watchUnfinished(module: { exports: unknown }): void {
  const { exports } = module;
  if (typeof exports !== 'object' || exports === null) return;
  if (isProxy(exports) || isModuleNamespaceObject(exports)) return;
  if (Object.getPrototypeOf(exports) !== Object.prototype) return;
  if (!Reflect.get(exports, '__esModule') && Reflect.setPrototypeOf(exports, lookout))
    watched.set(module, exports);
}

extensionPoints.onLoadEnd = (module) => {
  const exports = watched.get(module);
  if (exports && Object.getPrototypeOf(exports) === lookout)
    Reflect.setPrototypeOf(exports, Object.prototype);
};
