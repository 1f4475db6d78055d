const logs: Record<string, AnyFunction> = {};

/** The log of a section of `NODE_DEBUG`. Call it with `?.`, so that without one it costs nothing. */
export function debugLogOf(section: string): AnyFunction | undefined {
  if (process.env.NODE_DEBUG) logs[section] ??= require('#util/debuglog').debuglog(section);
  return logs[section];
}
