// Imports a WebAssembly module, through an ES module that imports what it does and instantiates it.
import { compile } from '#binding/esm';
import { warnOfExperiment } from '#internal/deprecate';
import fs from '#fs/index';

declare const WebAssembly: {
  Module: {
    new (bytes: unknown, options: object): object;
    imports(module: object): Array<{ module: string }>;
    exports(module: object): Array<{ name: string; kind: string }>;
  };
  Instance: new (module: object, imports: object) => { exports: object };
};

export function wasmModule(url: string, path: string): { record: number; source: string } {
  warnOfExperiment('Importing WebAssembly module instances');
  const bytes = Reflect.get(fs, 'readFileSync')(path);
  const module = new WebAssembly.Module(bytes, { builtins: ['js-string'] });
  const specifiers = [...new Set(WebAssembly.Module.imports(module).map((each) => each.module))];
  const quoted = JSON.stringify;
  const source = [
    ...specifiers.map((specifier, index) => `import * as in${index} from ${quoted(specifier)};`),
    `const all = import.meta.instantiate([${specifiers.map((_, index) => `in${index}`)}]);`,
    ...WebAssembly.Module.exports(module).map(
      ({ name, kind }, index) =>
        `const out${index} = all[${quoted(name)}]${kind === 'global' ? '.value' : ''};` +
        `export { out${index} as ${quoted(name)} };`,
    ),
  ].join('\n');
  function instantiate(namespaces: object[]): object {
    const imports = Object.fromEntries(specifiers.map((name, index) => [name, namespaces[index]]));
    return new WebAssembly.Instance(module, imports).exports;
  }
  const fillMeta = (meta: object) => Object.assign(meta, { instantiate });
  return { record: compile(source, { name: url }, fillMeta, undefined), source };
}
