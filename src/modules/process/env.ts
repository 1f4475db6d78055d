// `process.env`. Reads go straight to a plain copy of the variables, until a worker shares them.
import { allVariables, getVariable, setVariable } from '#binding/process';
import { typeError } from '#internal/errors';
import { flag } from '#internal/options';

export type Env = Record<string, string | undefined>;

const copy: Env = {};
const entry = (value: string) => ({ value, writable: true, enumerable: true, configurable: true });

function remember(name: string, value: string | undefined): void {
  if (value === undefined) delete copy[name];
  else Object.defineProperty(copy, name, entry(value));
}

function assign(name: string | symbol, value: unknown): true {
  if (flag('--pending-deprecation') && !['string', 'number', 'boolean'].includes(typeof value)) {
    require('#internal/deprecate').warnOnce(
      'DEP0104',
      'Assigning any value other than a string, number, or boolean to a process.env property is ' +
        'deprecated. Please make sure to convert the value to a string before setting process.env with it.',
    );
  }
  const key = `${name as string}`;
  remember(key, setVariable(key, `${value}`));
  return true;
}

const refuse = (message: string) => typeError('ERR_INVALID_OBJECT_DEFINE_PROPERTY', message);

const handler: ProxyHandler<Env> = {
  set: (_, name, value, receiver) =>
    receiver === env ? assign(name, value) : Reflect.defineProperty(receiver, name, entry(value)),
  deleteProperty(_, name) {
    if (typeof name === 'string') remember(name, setVariable(name));
    return true;
  },
  defineProperty(_, name, descriptor) {
    if (descriptor.get || descriptor.set) {
      throw refuse("'process.env' does not accept an accessor(getter/setter) descriptor");
    }
    if (!descriptor.writable || !descriptor.enumerable || !descriptor.configurable) {
      throw refuse(
        "'process.env' only accepts a configurable, writable, and enumerable data descriptor",
      );
    }
    return assign(name, descriptor.value);
  },
  preventExtensions: () => false,
};

export const env: Env = new Proxy(copy, handler);

export function loadEnv(): Env {
  for (const [name, value] of allVariables()) {
    if (name === '__proto__') remember(name, value);
    else copy[name] = value;
  }
  return env;
}

/** From now on another thread may change the variables, so every read asks for them. */
export function shareEnv(): void {
  const refreshed = (name: string | symbol): Env => {
    if (typeof name === 'string') remember(name, getVariable(name));
    return copy;
  };
  handler.get = (_, name) => Reflect.get(refreshed(name), name);
  handler.has = (_, name) => name in refreshed(name);
  handler.getOwnPropertyDescriptor = (_, name) =>
    Reflect.getOwnPropertyDescriptor(refreshed(name), name);
  handler.ownKeys = () => allVariables().map(([name]) => name);
}
