'use strict';

const assert = require('node:assert');
const { runSelf, scratch, test } = require('../../support/harness.cjs');

test('a WebAssembly module is imported, with its own imports', async () => {
  // It imports the function "f" from "./a.mjs", and exports it as "g", with the global "n" = 7.
  const sections = [
    [1, 1, 0x60, 0, 1, 0x7f],
    [2, 1, 7, ...Buffer.from('./a.mjs'), 1, 0x66, 0, 0],
    [6, 1, 0x7f, 0, 0x41, 7, 0x0b],
    [7, 2, 1, 0x67, 0, 0, 1, 0x6e, 3, 0],
  ].flatMap(([id, ...body]) => [id, body.length, ...body]);
  const folder = scratch({
    'a.mjs': 'export const f = () => 5',
    'b.wasm': Buffer.from([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, ...sections]),
  });
  const { g, n } = await import(`${folder}/b.wasm`);
  assert.deepStrictEqual([g(), n], [5, 7]);
});

test('a missing require is put down to the type of the package', async () => {
  const folder = scratch({ 'package.json': '{"type": "module"}', 'a.js': 'require("b")' });
  await assert.rejects(import(`${folder}/a.js`), /package\.json' contains "type": "module"/);
});

test('an importer goes on for a few microtasks before the import runs', async () => {
  const folder = scratch({ 'a.mjs': 'export default globalThis.isReady' });
  const imported = import(`${folder}/a.mjs`);
  await undefined;
  await undefined;
  globalThis.isReady = true;
  assert.strictEqual((await imported).default, true);
});

test('an uncaught error is shown under its original line', () => {
  const map = { version: 3, sources: ['a.ts'], sourcesContent: ['1\n  first'], mappings: 'AACE' };
  const folder = scratch({
    'a.js': 'throw new Error()\n//# sourceMappingURL=a.map',
    'a.map': JSON.stringify(map),
  });
  const { stderr } = runSelf(['--enable-source-maps', `${folder}/a.js`]);
  assert(stderr.startsWith(`${folder}/a.ts:2\n  first\n  ^\n`), stderr);
});

test('a key of exports that ends in a slash matches nothing', () => {
  const folder = scratch({ 'node_modules/p/package.json': '{"exports": {"./x/": "../"}}' });
  const resolve = () => require.resolve('p/x/', { paths: [folder] });
  assert.throws(resolve, { code: 'ERR_PACKAGE_PATH_NOT_EXPORTED' });
});
