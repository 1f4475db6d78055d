/** Apart from the rest, so that asking whether it exists does not load undici. */
export function fetch(input: unknown, options: unknown = undefined): Promise<unknown> {
  return require('#fetch/index').fetch(input, options);
}
