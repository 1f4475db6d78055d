// Bundles an npm package as one unit, whose exports are its `module.exports`.
import { isBuiltin } from 'node:module';
import type { Plugin } from 'esbuild';

const ownBuiltins: Plugin = {
  name: 'own-builtins',
  setup(build) {
    build.onResolve({ filter: /^[^.]/ }, ({ path }) => {
      if (path.startsWith('#module/')) return { path, external: true };
      return isBuiltin(path) ? { path, namespace: 'builtin' } : undefined;
    });
    build.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('#module/builtins').loadBuiltin('${path}');`,
    }));
  },
};

export async function bundlePackage(specifier: string, root: string): Promise<string> {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    stdin: { contents: `module.exports = require('${specifier}');`, resolveDir: root },
    absWorkingDir: root,
    bundle: true,
    format: 'cjs',
    platform: 'node',
    keepNames: true,
    preserveSymlinks: true,
    legalComments: 'none',
    write: false,
    logLevel: 'error',
    plugins: [ownBuiltins],
  });
  return `const module = { exports: {} };${outputFiles[0]?.text}\nreturn module.exports;\n`;
}
