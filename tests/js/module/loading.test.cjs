'use strict';
const assert = require('node:assert');
const fs = require('node:fs');
const { createRequire, registerHooks, stripTypeScriptTypes } = require('node:module');
const { test, runSelf, scratch } = require('../../support/harness.cjs');

/** Loaders that start from a new folder of these files. */
function project(files) {
  const folder = scratch({
    'import.cjs': 'module.exports = (...args) => import(args[0], args[1]);',
    ...files,
  });
  const load = createRequire(`${folder}/`);
  return { folder, load, loadAsync: load('./import.cjs') };
}
const gives = (value) => `module.exports = '${value}';`;

test('require tries extensions, then main, then index, and follows links', () => {
  const { folder, load } = project({
    'a.js': gives('file'),
    'a/index.js': gives('index'),
    'b.json': '\ufeff"json"',
    'node_modules/c/package.json': '\ufeff{ "main": "lib/c" }',
    'node_modules/c/lib/c.js': `#!/usr/bin/env node\r\n${gives('main')}`,
  });
  assert.deepStrictEqual(
    ['./a', './a/', './b', 'c'].map((id) => load(id)),
    ['file', 'index', 'json', 'main'],
  );
  fs.symlinkSync('a.js', `${folder}/link.js`);
  assert.strictEqual(load.resolve('./link'), `${folder}/a.js`);
  assert.throws(() => load('./late'), { code: 'MODULE_NOT_FOUND' });
  fs.writeFileSync(`${folder}/late.js`, gives('late'));
  assert.strictEqual(load('./late'), 'late');
});

test('a cycle sees unfinished exports, and a module that throws is not kept', () => {
  const { load } = project({
    'a.js': 'exports.early = 1; exports.seen = require("./b"); exports.late = 1;',
    'b.js': 'module.exports = Object.keys(require("./a"));',
    'bad.js': 'throw new Error("no")',
    'bad.json': '{,}',
  });
  assert.deepStrictEqual(load('./a').seen, ['early']);
  assert.throws(() => load('./bad.js'), /no/);
  assert.strictEqual(load.cache[load.resolve('./bad.js')], undefined);
  assert.throws(() => load('./bad.json'), { name: 'SyntaxError', message: /bad\.json/ });
});

test('exports and imports choose by condition and pattern, and hide the rest', async () => {
  const exports = {
    '.': { import: './i.cjs', default: './r.cjs' },
    './x/*': './*.cjs',
    './x/i': null,
    './up': '../a',
  };
  const { load, loadAsync } = project({
    'package.json': JSON.stringify({ imports: { '#p': 'p/x/r' } }),
    'node_modules/p/package.json': JSON.stringify({ exports }),
    'node_modules/p/i.cjs': gives('import'),
    'node_modules/p/r.cjs': gives('require'),
    'node_modules/broken/package.json': '{',
  });
  assert.deepStrictEqual(
    [load('p'), load('#p'), (await loadAsync('p')).default],
    ['require', 'require', 'import'],
  );
  const refusals = {
    'p/r.cjs': 'ERR_PACKAGE_PATH_NOT_EXPORTED',
    'p/x/i': 'ERR_PACKAGE_PATH_NOT_EXPORTED',
    'p/x/../r': 'ERR_INVALID_MODULE_SPECIFIER',
    'p/up': 'ERR_INVALID_PACKAGE_TARGET',
    '#q': 'ERR_PACKAGE_IMPORT_NOT_DEFINED',
    broken: 'ERR_INVALID_PACKAGE_CONFIG',
  };
  for (const [id, code] of Object.entries(refusals)) {
    assert.throws(() => load(id), { code });
    await assert.rejects(loadAsync(id), { code });
  }
});

test('the two kinds of module load each other', async () => {
  const { folder, load, loadAsync } = project({
    'named.cjs': 'exports.one = 1;',
    'data.json': '[2]',
    'detected.js': `import { one } from './named.cjs'; import data from './data.json' with { type: 'json' };
      export const all = [one, ...data, import.meta.filename, import.meta.resolve('./x')];`,
    'waits.mjs': 'export default await 3;',
  });
  assert.deepStrictEqual(load('./detected').all, [
    1,
    2,
    `${folder}/detected.js`,
    `file://${folder}/x`,
  ]);
  assert.strictEqual(load('./detected').all, (await loadAsync('./detected.js')).all);
  assert.throws(() => load('./waits.mjs'), { code: 'ERR_REQUIRE_ASYNC_MODULE' });
  assert.strictEqual((await loadAsync('./waits.mjs')).default, 3);
  assert.strictEqual((await loadAsync('data:text/javascript,export default 4')).default, 4);
  await assert.rejects(loadAsync('./named'), { code: 'ERR_MODULE_NOT_FOUND' });
  await assert.rejects(loadAsync('./'), { code: 'ERR_UNSUPPORTED_DIR_IMPORT' });
  await assert.rejects(loadAsync('./data.json'), { code: 'ERR_IMPORT_ATTRIBUTE_MISSING' });
});

test('hooks in the same thread see require and import until they are removed', async () => {
  const { load, loadAsync } = project({});
  const hooks = registerHooks({
    resolve: (id, context, next) =>
      id.startsWith('made:') ? { url: id, shortCircuit: true } : next(id, context),
    load: (url, context, next) =>
      url.startsWith('made:')
        ? { format: 'commonjs', source: gives(url), shortCircuit: true }
        : next(url, context),
  });
  assert.deepStrictEqual(
    [load('made:a'), (await loadAsync('made:b')).default],
    ['made:a', 'made:b'],
  );
  hooks.deregister();
  assert.throws(() => load('made:c'), { code: 'MODULE_NOT_FOUND' });
});

test('registered hooks get their data, and change what is imported', () => {
  const { folder } = project({
    'hooks.mjs': `let word; export const initialize = (data) => { word = data; };
      export const load = async (url, context, next) => url.endsWith('.txt')
        ? { format: 'module', source: 'export default "' + word + '"', shortCircuit: true } : next(url);`,
    'setup.mjs': `import { register } from 'node:module'; register('./hooks.mjs', import.meta.url, { data: 'hooked' });`,
    'a.txt': '',
    'main.mjs': `import word from './a.txt'; console.log(word);`,
  });
  assert.strictEqual(
    runSelf(['--import', './setup.mjs', 'main.mjs'], { cwd: folder }).stdout,
    'hooked\n',
  );
});

test('types are stripped in place, outside node_modules only', () => {
  const { load } = project({
    'a.ts': 'interface A {}\nexport const error: A = new Error() as A;',
    'b.cts': 'enum B { one }',
    'node_modules/c/index.ts': '',
  });
  assert.match(load('./a.ts').error.stack, /a\.ts:2:25/);
  assert.throws(() => load('./b.cts'), { code: 'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX' });
  assert.throws(() => load('c/index.ts'), { code: 'ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING' });
  assert.strictEqual(stripTypeScriptTypes('let a: T;'), 'let a   ;');
});

test('reading an export too early in a cycle is warned about', () => {
  const { folder } = project({
    'a.js':
      'require("./b"); setImmediate(() => console.log(Object.getPrototypeOf(exports) === Object.prototype));',
    'b.js': 'require("./a").notYet;',
  });
  const { stdout, stderr } = runSelf([`${folder}/a.js`]);
  assert.match(stderr, /non-existent property 'notYet' of module exports inside circular/);
  assert.strictEqual(stdout, 'true\n');
});

test('an ES module cannot be required in a cycle, and is told that it has no require', () => {
  const { load } = project({
    'a.mjs': 'import "./b.cjs"',
    'b.cjs': 'require("./a.mjs")',
    'c.mjs': 'require',
  });
  assert.throws(() => load('./a.mjs'), { code: 'ERR_REQUIRE_CYCLE_MODULE' });
  assert.throws(() => load('./c.mjs'), /require is not defined in ES module scope/);
});
