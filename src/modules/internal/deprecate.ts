const warnedCodes = new Set<string>();

/** Emits a DeprecationWarning, once for each code. */
export function warnOnce(
  code: string | undefined,
  message: string,
  above: AnyFunction = warnOnce,
): void {
  if (code !== undefined) {
    if (warnedCodes.has(code)) return;
    warnedCodes.add(code);
  }
  process.emitWarning(message, 'DeprecationWarning', code, above);
}

/** Emits an ExperimentalWarning, once for each feature. */
export function warnOfExperiment(feature: string): void {
  if (warnedCodes.has(feature)) return;
  warnedCodes.add(feature);
  const message = `${feature} is an experimental feature and might change at any time`;
  process.emitWarning(message, 'ExperimentalWarning');
}

/** A function that warns on its first call, and then does what `original` does. */
export function deprecate<Original extends object>(
  original: Original,
  message: string,
  code?: string,
  sharesPrototype = true,
): Original {
  const target = original as AnyFunction;
  let warned = false;
  function deprecated(this: unknown, ...args: unknown[]): unknown {
    if (!warned && !process.noDeprecation) {
      warned = true;
      warnOnce(code, message, deprecated);
    }
    return new.target ? Reflect.construct(target, args, new.target) : target.apply(this, args);
  }
  if (sharesPrototype) {
    Object.setPrototypeOf(deprecated, original);
    if (target.prototype) deprecated.prototype = target.prototype;
    Object.defineProperty(deprecated, 'length', { value: target.length });
  }
  return deprecated as Original;
}
