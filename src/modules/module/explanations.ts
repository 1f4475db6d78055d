// Adds advice to the errors that come of mixing CommonJS and ES modules.
import { extensionOf, scopeOf } from '#binding/resolver';
import { pathOf } from './resolve';

function reword(error: Error, message: string): void {
  Object.assign(error, { stack: error.stack?.replace(error.message, () => message), message });
}

const typelessPackages = new Set<string>();

/** Once for each package of the user's own in which an ES module had to be parsed twice. */
export function warnOfMissingType(url: string): void {
  const path = pathOf(url);
  const manifest = path && !path.includes('/node_modules/') && scopeOf(path)?.[0];
  if (!manifest || typelessPackages.has(manifest)) return;
  typelessPackages.add(manifest);
  process.emitWarning(
    `Module type of ${url} is not specified and it doesn't parse as CommonJS.\n` +
      'Reparsing as ES module because module syntax was detected. This incurs a performance overhead.\n' +
      `To eliminate this warning, add "type": "module" to ${manifest}.`,
    { code: 'MODULE_TYPELESS_PACKAGE_JSON' },
  );
}

/** Says which CommonJS module lacks a named export, and how to import from it. */
export function explainLinkError(error: Error, isCommonjs: (specifier: string) => boolean): Error {
  const pattern = /The requested module '(.*)' does not provide an export named '(.*)'/;
  const [summary, specifier, name] = pattern.exec(error.message) ?? [];
  if (summary && isCommonjs(specifier)) {
    reword(
      error,
      `Named export '${name}' not found. The requested module '${specifier}' is a CommonJS module, ` +
        'which may not support all module.exports as named exports.\nCommonJS modules can always be ' +
        `imported via the default export, for example using:\n\nimport pkg from '${specifier}';\n` +
        `const { ${name} } = pkg;\n`,
    );
  }
  return error;
}

/** Throws `error`, having added why a variable of CommonJS is missing, if that is what it says. */
export function explainScopeError(error: unknown, url: string): never {
  const pattern = /^(require|module|exports|__filename|__dirname) is not defined$/;
  if (!(error instanceof ReferenceError && pattern.test(error.message))) throw error;
  let message = `${error.message} in ES module scope`;
  if (message.startsWith('require')) message += ', you can use import instead';
  const path = pathOf(url) ?? '';
  const [manifest, type] = (extensionOf(path) === '.js' && scopeOf(path)) || [];
  if (type === 'module') {
    message +=
      "\nThis file is being treated as an ES module because it has a '.js' file extension and " +
      `'${manifest}' contains "type": "module". To treat it as a CommonJS script, rename it to ` +
      "use the '.cjs' file extension.";
  }
  reword(error, message);
  throw error;
}
