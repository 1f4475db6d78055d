// Where V8 sends `import()`.
import { absolutePath, urlOfPath } from '#binding/resolver';
import { currentFolderUrl, importModule } from './esm';
import { extensionPoints } from './formats';
import { attributesFrom } from './records';

/** `referrer` is the importer's path or URL, or a symbol that `node:vm` made for it. */
export async function importDynamically(
  referrer: unknown,
  specifier: string,
  pairs: string[],
): Promise<object> {
  const attributes = attributesFrom(pairs);
  if (typeof referrer === 'symbol')
    return require('#vm/importers').importFor(referrer, specifier, attributes);
  let parentUrl = currentFolderUrl();
  if (typeof referrer === 'string') {
    parentUrl = /^[a-z][\w+.-]*:/.test(referrer) ? referrer : urlOfPath(absolutePath(referrer));
  }
  const run = () => importModule(specifier, parentUrl, attributes);
  return extensionPoints.tracing
    ? extensionPoints.tracing.traceImport(run, specifier, parentUrl)
    : run();
}
