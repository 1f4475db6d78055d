// Runs code that is not a file: `--eval`, standard input, or a worker's `eval`. Also `--check`.
import { compileWrapper } from '#binding/commonjs';
import { readSource } from '#binding/resolver';
import { plainError } from '#internal/errors';
import { defineLazy } from '#internal/lazy';
import { flag, option } from '#internal/options';
import { writeDescriptor, writeOutput } from '#process/output';
import { builtinModules, loadBuiltin } from './builtins';
import { Module, makeRequire, moduleAt } from './commonjs';
import { hasModulePreloads } from './entry';
import { compileUnlessModule, type Format, formatOf, toJavaScript } from './formats';

const INVALID_ARGUMENT_EXIT_CODE = 9;

function parsesAsJavaScript(source: string): boolean {
  try {
    compileUnlessModule(source, '');
    return true;
  } catch {
    return false;
  }
}

/** With no `--input-type`, what is not JavaScript may be TypeScript. */
function prepare(source: string, name: string): [string, Format] {
  const type = option('--input-type') as Format | undefined;
  if (type !== undefined) return toJavaScript(source, type, name);
  if (flag('--no-strip-types') || parsesAsJavaScript(source)) return [source, 'javascript'];
  try {
    return toJavaScript(source, 'typescript', name);
  } catch {
    return [source, 'javascript']; // Its own syntax error says more.
  }
}

function runAsScript(source: string, name: string, prints: boolean): void {
  const module = moduleAt(name);
  Object.assign(globalThis, {
    __filename: name,
    __dirname: '.',
    module,
    exports: module.exports,
    require: makeRequire(module),
  });
  const value = require('#vm/index').runWithLoader(source, name);
  if (!prints) return;
  const print = () => {
    process.off('beforeExit', print).off('exit', print);
    writeOutput(
      1,
      `${require('#util/inspect').format(value)}
`,
    );
  };
  process.on('beforeExit', print).on('exit', print);
}

export function runInline(given: string, name: string, prints = false): void {
  const [source, format] = prepare(given, name);
  const isModule =
    format === 'module' || (format === 'javascript' && !compileUnlessModule(source, name));
  if (isModule && prints)
    throw plainError('ERR_EVAL_ESM_CANNOT_PRINT', '--print cannot be used with ESM input');
  if (isModule) {
    const { currentFolderUrl, runEntry } = require('#module/esm');
    runEntry(`${currentFolderUrl()}[eval1]`, source);
  } else if (!hasModulePreloads()) runAsScript(source, name, prints);
  else require('#module/esm').afterPreloads(() => runAsScript(source, name, prints));
}

function checkSyntax(given: string, name: string, givenFormat: Format): void {
  const [source, format] = toJavaScript(given, givenFormat, name);
  if (format === 'commonjs') compileWrapper(source, name);
  else if (format === 'module' || !compileUnlessModule(source, name)) {
    require('#module/records').compileModule(source, name);
  }
}

function exposeBuiltins(): void {
  for (const name of builtinModules) {
    if (!/^_|[/:]/.test(name) && (name === 'crypto' || !(name in globalThis))) {
      defineLazy(globalThis, name, () => loadBuiltin(name), false);
    }
  }
}

function readInput(then: (source: string) => void): void {
  if (require('#tty/index').default.isatty(0) && process.argv[1] !== '-') {
    writeDescriptor(2, `${process.argv0}: give a script to run; there is no REPL. See --help.\n`);
    process.exit(INVALID_ARGUMENT_EXIT_CODE);
  }
  let source = '';
  process.stdin.setEncoding('utf8');
  process.stdin.on('data', (text: string) => (source += text));
  process.stdin.on('end', () => then(source.replace(/^\uFEFF/, '')));
}

/** `script` is given only for `--check`. */
export function runWithoutScript(script: string | undefined): void {
  const code = option('--eval');
  if (script !== undefined) {
    const filename = Module._resolveFilename(script, null, true);
    checkSyntax(readSource(filename), filename, formatOf(filename) ?? 'javascript');
  } else if (code !== undefined) {
    Object.assign(process, { _eval: code });
    exposeBuiltins();
    runInline(code, '[eval]', flag('--print'));
  } else if (flag('--check')) {
    const format = (option('--input-type') ?? 'javascript') as Format;
    readInput((source) => checkSyntax(source, '[stdin]', format));
  } else {
    readInput((source) => runInline(source, '[stdin]', flag('--print')));
  }
}
