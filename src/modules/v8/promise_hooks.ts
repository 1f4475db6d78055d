import { setPromiseHooks } from '#binding/hooks';
import { reportUncaught } from '#binding/realm';
import { invalidArgType } from '#internal/errors';

const KINDS = ['init', 'before', 'after', 'settled'] as const;
type Kind = (typeof KINDS)[number];

// A list is replaced, never changed, so that a hook may stop itself.
const hooks: Record<Kind, AnyFunction[]> = { init: [], before: [], after: [], settled: [] };

const dispatcher = (kind: Kind) => (promise: unknown, parent: unknown) => {
  for (const hook of hooks[kind]) {
    try {
      if (kind === 'init') hook(promise, parent);
      else hook(promise);
    } catch (error) {
      reportUncaught(error, false);
    }
  }
};

function replace(kind: Kind, list: AnyFunction[]): void {
  hooks[kind] = list;
  const [init, before, after, settled] = KINDS.map((name) =>
    hooks[name].length > 0 ? dispatcher(name) : undefined,
  );
  setPromiseHooks(init, before, after, settled);
}

const adder =
  (kind: Kind) =>
  (hook: unknown): (() => void) => {
    if (typeof hook !== 'function' || /^Async/.test(Reflect.get(hook, Symbol.toStringTag))) {
      throw invalidArgType(`${kind}Hook`, 'function', hook);
    }
    const entry: AnyFunction = (...args) => hook(...args);
    replace(kind, [...hooks[kind], entry]);
    return () =>
      replace(
        kind,
        hooks[kind].filter((other) => other !== entry),
      );
  };

export const promiseHooks = {
  onInit: adder('init'),
  onBefore: adder('before'),
  onAfter: adder('after'),
  onSettled: adder('settled'),
  createHook(given: Partial<Record<Kind, unknown>> = {}): () => void {
    const stops = KINDS.filter((kind) => given[kind]).map((kind) => adder(kind)(given[kind]));
    return () => {
      for (const stop of stops) stop();
    };
  },
};
