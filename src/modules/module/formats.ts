// Which language a file is in.
import { compileWrapper } from '#binding/commonjs';
import { extensionOf, scopeOf } from '#binding/resolver';
import { flag, optionList } from '#internal/options';

/** Without 'commonjs' or 'module' in front, the source decides. */
export type Format =
  | 'builtin'
  | 'json'
  | 'addon'
  | 'wasm'
  | 'commonjs'
  | 'module'
  | 'javascript'
  | 'typescript'
  | 'commonjs-typescript'
  | 'module-typescript';

const BY_EXTENSION = new Map<string, Format>([
  ['.cjs', 'commonjs'],
  ['.mjs', 'module'],
  ['.json', 'json'],
  ['.wasm', 'wasm'],
  ['.cts', 'commonjs-typescript'],
  ['.mts', 'module-typescript'],
]);

/** Undefined for an extension that is not known. */
export function formatOf(path: string): Format | undefined {
  const extension = extensionOf(path);
  if (extension.endsWith('ts') && flag('--no-strip-types')) return undefined;
  if (extension !== '.js' && extension !== '' && extension !== '.ts')
    return BY_EXTENSION.get(extension);
  const type = scopeOf(path)?.[1] as 'commonjs' | 'module' | '' | undefined;
  if (extension === '.ts') return type ? `${type}-typescript` : 'typescript';
  return type || 'javascript';
}

/** Strips types, and leaves a format that says only which kind of module it is. */
export function toJavaScript(source: string, format: Format, path: string): [string, Format] {
  if (!format.endsWith('typescript')) return [source, format];
  const stripped = require('#module/typescript').stripModule(source, path);
  return [stripped, format === 'typescript' ? 'javascript' : (format.split('-')[0] as Format)];
}

const ONLY_IN_MODULES =
  /^(?:Cannot use import statement outside|Unexpected token 'export'|Cannot use 'import\.meta' outside)/;

/** Compiles source as CommonJS, or gives undefined if it turns out to be an ES module. */
export function compileUnlessModule(source: string, path: string): AnyFunction | undefined {
  try {
    return compileWrapper(source, path);
  } catch (error) {
    if (!(error instanceof SyntaxError) || flag('--no-experimental-detect-module')) throw error;
    if (ONLY_IN_MODULES.test(error.message) || require('#module/records').parsesAsModule(source)) {
      return undefined;
    }
    throw error;
  }
}

const conditions = new Map<string, string[]>();

export function conditionsFor(kind: 'require' | 'import'): string[] {
  let list = conditions.get(kind);
  if (list === undefined) {
    list = ['node', kind, ...optionList('--conditions')];
    if (!flag('--no-experimental-require-module')) list.push('module-sync');
    if (!flag('--no-addons')) list.push('node-addons');
    conditions.set(kind, list);
  }
  return list;
}

/** What is switched on by use, so that a program that does not use it pays nothing. */
export const extensionPoints: {
  onLoadEnd?: (module: object) => void;
  onSource?: (source: string, name: string) => void;
  /** `fs.readFileSync`, if a script has replaced it. */
  patchedRead?: () => AnyFunction | undefined;
  mapExcerpt?: (excerpt: string) => string;
  hooks?: Units['#module/hooks'];
  tracing?: Units['#module/tracing'];
} = {};
