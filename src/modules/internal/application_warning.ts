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
    const isInPackage = /\/node_modules\//.test(
      String(site.stack)
        .split('\n')
        .find((line) => line.includes('/') && !/[( ](?:node|spindle):/.test(line)) ?? '',
    );
    if (isInPackage && !require('#internal/options').flag('--pending-deprecation')) return;
    looks = MOST_LOOKS;
    require('#internal/deprecate').warnOnce(code, message, deprecated as AnyFunction);
  };
}
