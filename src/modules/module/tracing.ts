// The `module.require` and `module.import` tracing channels.
import { tracingChannel } from '#diagnostics_channel/index';
import { Module } from './commonjs';

const requires = tracingChannel('module.require');
const imports = tracingChannel('module.import');

export function traceRequire(id: string, parent: Module): unknown {
  return requires.traceSync(() => Module._load(id, parent, false), {
    __proto__: null,
    parentFilename: parent.filename,
    id,
  });
}

export function traceImport(
  run: () => Promise<object>,
  url: string,
  parentURL: string,
): Promise<object> {
  return imports.tracePromise(run, { __proto__: null, parentURL, url }) as Promise<object>;
}
