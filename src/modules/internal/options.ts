// The flags that this process or worker was started with. process/flags.cc lists them.
const given = new Map<string, string[]>();

export function adoptOptions(flags: Array<[string, string[]]>): void {
  for (const [name, values] of flags) given.set(name, values);
}

export const flag = (name: string): boolean => given.has(name);
/** The last value given. */
export const option = (name: string): string | undefined => given.get(name)?.at(-1);
export const optionList = (name: string): readonly string[] => given.get(name) ?? [];
