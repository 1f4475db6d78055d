import { notProvided } from './errors';

/**
 * Functions, named by the words of `names`, that throw when they are called or constructed. Many
 * packages load a module that they use only when debugged or tested, and must still start.
 */
export function absentMembers(module: string, names: string): Record<string, () => never> {
  const absent = (name: string) => {
    function refuse(): never {
      throw notProvided(`${module}.${name}`);
    }
    return Object.defineProperty(refuse, 'name', { value: name });
  };
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, absent(name)]));
}
