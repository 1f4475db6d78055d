// Objects that `postMessage` must refuse to transfer, such as the memory that small Buffers share.

const marked = new WeakSet<object>();

export function markAsUntransferable(value: unknown): void {
  if (Object(value) === value) marked.add(value as object);
}

export function isMarkedAsUntransferable(value: unknown): boolean {
  return marked.has(value as object);
}
