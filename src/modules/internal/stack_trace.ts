// V8 asks for an error's `stack` here, the first time that it is read.
import { showsCode } from './errors';

let describeSite: (site: CallSite) => string = String;

/** Lets source maps rewrite each frame. */
export function setSiteDescriber(describer: typeof describeSite | undefined): void {
  describeSite = describer ?? String;
}

const ERROR_FACTORY = /^node:(?:internal\/(?:errors|arguments)|.*\/errors)$/;

/** The default value of `Error.prepareStackTrace`. */
export function ErrorPrepareStackTrace(error: Error, sites: CallSite[]): string {
  const coded = showsCode(error);
  let text = coded ? error.toString() : Error.prototype.toString.call(error);
  let index = 0;
  while (coded && ERROR_FACTORY.test(sites[index]?.getFileName() ?? '')) index++;
  for (; index < sites.length; index++) {
    if (sites[index].getFileName() === 'node:monitor/large_json') continue;
    text += `\n    at ${describeSite(sites[index])}`;
  }
  return text;
}

export function prepareStackTrace(
  global: { Error?: ErrorConstructor },
  error: Error,
  sites: CallSite[],
): unknown {
  for (const holder of [global.Error, Error]) {
    if (typeof holder?.prepareStackTrace === 'function')
      return holder.prepareStackTrace(error, sites);
  }
  return ErrorPrepareStackTrace(error, sites);
}
