/** The log of a section of `NODE_DEBUG`. Call it with `?.`, so that without one it costs nothing. */
export const debugLogOf = (section: string): AnyFunction | undefined =>
  process.env.NODE_DEBUG ? require('#util/debuglog').debuglog(section) : undefined;
