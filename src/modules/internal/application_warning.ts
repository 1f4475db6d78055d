const MOST_LOOKS = 100;

/**
 * A deprecation that is shown only to an application's own code, not to its packages. Call the
 * result with the deprecated function. Finding its caller is costly, so it soon stops looking.
 */
export function warningOutsidePackages(
  code: string,
  message: string,
): (deprecated: unknown) => void {
  let looks = 0;
  return (deprecated) => {
    if (looks++ >= MOST_LOOKS) return;
    const site: { stack?: unknown } = {};
    Error.captureStackTrace(site, deprecated);
    const frames = String(site.stack).split('\n').slice(1);
    // While a module loads, the caller is whoever required it.
    const caller = deprecated ? frames[0] : frames.find((frame) => !/[( ]node:/.test(frame));
    if (/[( ]node:/.test(caller ?? '')) return;
    const isInPackage = /[\\/]node_modules[\\/]/.test(caller ?? '');
    if (isInPackage && !require('#internal/options').flag('--pending-deprecation')) return;
    looks = MOST_LOOKS;
    require('#internal/deprecate').warnOnce(code, message, deprecated as AnyFunction);
  };
}
