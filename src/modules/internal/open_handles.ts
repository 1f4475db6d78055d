/** The servers that are listening and the children that are running, for `_getActiveHandles`. */
export const openHandles = new Set<object>();
