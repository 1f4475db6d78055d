// `import()` inside code that `node:vm` compiled goes to that code's `importModuleDynamically`.
import { checkFunction } from '#internal/arguments';
import { plainError, typeError } from '#internal/errors';
import { flag } from '#internal/options';

export const USE_MAIN_CONTEXT_DEFAULT_LOADER: symbol = Symbol(
  'vm_dynamic_import_main_context_default',
);
const NO_IMPORTER = Symbol('no importer');

// The compiled code holds its symbol, so an entry lasts exactly as long as that code can run.
const importers = new WeakMap<symbol, { load: AnyFunction; owner: () => unknown }>();

/** What to compile the code with. Undefined leaves `import()` to the default loader. */
export function referrerFor(load: unknown, owner: () => unknown): symbol | undefined {
  if (load === undefined) return NO_IMPORTER;
  if (load === USE_MAIN_CONTEXT_DEFAULT_LOADER) return undefined;
  checkFunction(load, 'options.importModuleDynamically');
  const referrer = Symbol('importer');
  importers.set(referrer, { load, owner });
  return referrer;
}

export async function importFor(
  referrer: symbol,
  specifier: string,
  attributes: object,
): Promise<object> {
  const importer = importers.get(referrer);
  if (importer === undefined) {
    throw typeError(
      'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING',
      'A dynamic import callback was not specified.',
    );
  }
  if (!flag('--experimental-vm-modules')) {
    throw typeError(
      'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING_FLAG',
      'A dynamic import callback was invoked without --experimental-vm-modules',
    );
  }
  const result = await importer.load(specifier, importer.owner(), attributes, 'evaluation');
  if (require('#util/types').isModuleNamespaceObject(result)) return result;
  if (!(result instanceof require('#vm/modules').Module)) {
    throw plainError('ERR_VM_MODULE_NOT_MODULE', 'Provided module is not an instance of Module');
  }
  if (result.status === 'errored') throw result.error;
  return result.namespace;
}
