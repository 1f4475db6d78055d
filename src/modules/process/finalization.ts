// `process.finalization`: callbacks at exit for the objects that are still alive.
import { checkFunction, checkObject } from '#internal/arguments';
import { warnOfExperiment } from '#internal/deprecate';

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
