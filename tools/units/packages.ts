// Bundles an npm package as one unit, whose exports are its `module.exports`.
import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import type { Plugin } from 'esbuild';
import { bindIntrinsics } from './link.ts';

const ownBuiltins: Plugin = {
  name: 'own-builtins',
  setup(build) {
    build.onResolve({ filter: /^[^.]/ }, ({ path }) => {
      if (/^#(?:module|util)\//.test(path)) return { path, external: true };
      return isBuiltin(path) ? { path, namespace: 'builtin' } : undefined;
    });
    build.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('#module/builtins').loadBuiltin('${path}');`,
    }));
  },
};

/** Each text of node-inspect-extracted's webpack bundle, and what takes its place. */
const INSPECT_EDITS = {
  // It guesses at what only the engine knows. Filling its module cache in advance puts
  // util/inspect_host.ts in the place of those guesses. It gets a copy, so that a load which
  // overflows the stack leaves nothing half made for the next.
  'const e={};return function n(r)':
    "const e={...require('#util/inspect_host').moduleCache};return function n(r)",
  // It takes every symbol on a built-in prototype for a well-known one, but a script may add others.
  'ownKeys:o}=Reflect':
    '}=Reflect,o=(of)=>Reflect.ownKeys(of).filter((key)=>typeof key=="string"||key.description?.startsWith("Symbol."))',
  // It takes every global for one of the language's, whose `toString` says nothing. A Buffer's does.
  'new Mt(f(yt(ve),': "new Mt(f(require('#util/inspect_host').LANGUAGE_GLOBALS,",
  // This fallback is not needed, and throws if a script has frozen `String.prototype`.
  'e.StringPrototypeReplaceAll=e.StringPrototypeReplaceAll||e._stringPrototypeReplaceAll,': '',
};

const inspectHost: Plugin = {
  name: 'inspect-host',
  setup(build) {
    build.onLoad({ filter: /node-inspect-extracted\/dist\/inspect\.js$/ }, ({ path }) => {
      let contents = readFileSync(path, 'utf8');
      for (const [old, edited] of Object.entries(INSPECT_EDITS)) {
        const parts = contents.split(old);
        if (parts.length !== 2) throw new Error(`${path}: ${old} was not found once`);
        contents = parts.join(edited);
      }
      return { contents };
    });
  },
};

/**
 * esbuild keeps names by redefining them, which for a closure costs ten times as much as making it.
 * Only classes, and declarations that it had to rename, are worth that.
 */
const withoutNeedlessNaming = (bundle: string): string =>
  bundle
    .replaceAll('/* @__PURE__ */ __name(', '__first(')
    .replace(/__name\(([\w$]+), "\1"\);/g, '')
    .replace('var __name =', 'const __first = (value) => value; $&');

export async function bundlePackage(specifier: string, root: string): Promise<string> {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    stdin: { contents: `module.exports = require('${specifier}');`, resolveDir: root },
    absWorkingDir: root,
    bundle: true,
    format: 'cjs',
    platform: 'node',
    keepNames: true,
    define: { __UNDICI_IS_NODE__: 'true' }, // So `fetch` gives Node's user agent, which servers know.
    preserveSymlinks: true,
    legalComments: 'none',
    write: false,
    logLevel: 'error',
    plugins: [ownBuiltins, inspectHost],
  });
  const body = withoutNeedlessNaming(outputFiles[0]?.text ?? '');
  return `${bindIntrinsics(body)}const module = { exports: {} };${body}\nreturn module.exports;\n`;
}

/** The script of the doctor's report, with its libraries. It imports style sheets as text. */
export async function bundlePage(entry: string): Promise<string> {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    loader: { '.css': 'text' },
    write: false,
    logLevel: 'error',
  });
  return outputFiles[0]?.text ?? '';
}
