// Turns one TypeScript module into the body of a function that takes `require` and returns the
// exports. Imports become constants, which V8 folds into optimised code, and every line keeps its
// number. The statements are found by their place at the start of a line, as the formatter leaves
// them; whatever is missed is a syntax error when the image is built.
import fs from 'node:fs';
import path from 'node:path';

const IMPORT = /^import\s+(?:([^'";]+?)\s+from\s+)?'([^']+)';/gm;
const EXPORT_LIST = /^export\s+(\{[^}]*\}|\*(?:\s+as\s+\w+)?)(?:\s+from\s+'([^']+)')?;/gm;
const EXPORT_DECLARATION = /^export\s+(?=(?:const|class|(?:async )?function\*?)\s+([\w$]+))/gm;
const EXPORT_DEFAULT_DECLARATION = /^export default\s+(?=(?:class|function)\s+([\w$]+))/gm;
const EXPORT_DEFAULT = /^export default\b/gm;

function resolve(specifier: string, importer: string): string {
  if (specifier.startsWith('#')) return specifier;
  if (!specifier.startsWith('.')) return `#npm/${specifier}`;
  return `#${path.posix.join(path.posix.dirname(importer.slice(1)), specifier)}`;
}

/** The `[name, alias]` pairs of `{ a, b as c }`. */
function namesIn(list: string): Array<[string, string]> {
  return list
    .replace(/\/\/.*|\/\*[\s\S]*?\*\/|[{}]/g, '')
    .split(',')
    .map((item) => item.trim().split(/\s+as\s+/))
    .flatMap(([name, alias]) => (name ? [[name, alias ?? name] as [string, string]] : []));
}

function bindImports(clause: string, load: string, isPackage: boolean): string {
  const [, byDefault, namespace, list] =
    /^([\w$]+)?[\s,]*(?:\*\s+as\s+([\w$]+)|(\{[^}]*\}))?$/.exec(clause) ?? [];
  const bindings = [
    byDefault && `${byDefault} = ${load}${isPackage ? '' : '.default'}`,
    namespace && `${namespace} = ${load}`,
  ];
  const names = namesIn(list ?? '').map(([name, alias]) => `${name}: ${alias}`);
  if (names.length > 0) bindings.push(`{ ${names.join(', ')} } = ${load}`);
  const declared = bindings.filter(Boolean);
  return declared.length > 0 ? `const ${declared.join(', ')};` : '';
}

const INTRINSICS = '#internal/intrinsics';

/** A statement that keeps a unit on the language's own classes, if a script replaces the globals. */
export function bindIntrinsics(body: string, others: string[] = []): string {
  const used = ['Promise', 'Date', ...others].filter((name) =>
    new RegExp(`\\b${name}\\b`).test(body),
  );
  return used.length > 0 ? `const { ${used.join(', ')} } = require("${INTRINSICS}").default;` : '';
}

export async function linkUnit(id: string, file: string): Promise<string> {
  const { transformSync } = await import('amaro');
  const exports: string[] = [];
  const load = (specifier: string) => `require("${resolve(specifier, id)}")/*import*/`;
  const inPlaceOf = (old: string, text: string) => text + old.replace(/[^\n]/g, '');
  const exportAs = (alias: string, value: string) => {
    exports.push(`${alias}: ${value}`);
    return '';
  };

  const body = transformSync(fs.readFileSync(file, 'utf8'), { mode: 'strip-only', filename: file })
    .code.replace(IMPORT, (old, clause: string | undefined, specifier: string) => {
      const isPackage = resolve(specifier, id).startsWith('#npm/');
      const text = clause ? bindImports(clause, load(specifier), isPackage) : `${load(specifier)};`;
      return inPlaceOf(old, text);
    })
    .replace(EXPORT_LIST, (old, list: string, specifier: string | undefined) => {
      const from = specifier === undefined ? '' : load(specifier);
      if (list === '*') exports.unshift(`...${from}`);
      else if (list.startsWith('*')) exportAs(list.split(/\s+/).at(-1) ?? '', from);
      else
        for (const [name, alias] of namesIn(list)) exportAs(alias, from ? `${from}.${name}` : name);
      return inPlaceOf(old, '');
    })
    .replace(EXPORT_DEFAULT_DECLARATION, (_, name: string) => exportAs('default', name))
    .replace(EXPORT_DEFAULT, () => `${exportAs('default', '$default')}const $default =`)
    .replace(EXPORT_DECLARATION, (old, name: string) => inPlaceOf(old, exportAs(name, name)));

  const left = /^export\b.*/m.exec(body);
  if (left) throw new Error(`${file}: export a function, a class or one constant, not: ${left[0]}`);
  const others = /\bconst process\b|\bprocess: process\b/.test(body) ? [] : ['process'];
  return `'use strict';${id === INTRINSICS ? '' : bindIntrinsics(body, others)}${body}\nreturn { ${exports.join(', ')} };\n`;
}
