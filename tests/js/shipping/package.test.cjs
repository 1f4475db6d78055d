// spindle-only: it packages the program under test.
// unsanitized: a package holds no sanitizer's library.
'use strict';
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { scratch, test } = require('../../support/harness.cjs');

const ROOT = path.resolve(__dirname, '../../..');
const toolchain = fs.realpathSync(`${ROOT}/.toolchain`);
const folder = scratch({
  'package.json': '{ "scripts": { "start": "spindle tool.js" } }',
  'tool.js': '#!/usr/bin/env spindle\nconsole.log(process.execPath, process.argv.slice(2))',
});
const place = `${folder}/moved hére`;
const run = (program, args, env = {}) =>
  execFileSync(program, args, { encoding: 'utf8', cwd: folder, env }).trim();
const read = (name) => fs.readFileSync(`${place}/${name}`, 'latin1');

test('moved anywhere, it loads only its own libraries and the C library, and has Intl', () => {
  const stage = [`${ROOT}/packaging/stage.ts`, process.execPath, toolchain, 'staged'];
  run(`${toolchain}/bin/node`, stage, process.env);
  fs.renameSync(`${folder}/staged`, place);
  const maps = run(`${place}/bin/spindle`, ['-p', `fs.readFileSync('/proc/self/maps', 'utf8')`]);
  const foreign = maps.match(/\/.*\.so.*/g).filter((file) => !file.startsWith(place));
  for (const file of foreign) assert.match(file, /\/(ld-linux.*|lib(c|m|dl|rt|pthread))[.-]/);
  assert.equal(run(`${place}/bin/spindle`, ['-p', `1234.5.toLocaleString('de')`]), '1.234,5');
});

test("OpenSSL reads nothing from the builder's folders", () => {
  const library = fs.readFileSync(`${place}/lib/spindle/libcrypto.so.3`);
  assert.ok(!library.includes(toolchain) && library.includes('/etc/spindle/ssl\0'));
});

test('it runs a package.json script, and a script that names it in its first line', () => {
  const env = { PATH: `${place}/bin:${process.env.PATH}`, npm_config_update_notifier: 'false' };
  const expected = `${place}/bin/spindle [ 'a b', '--help' ]`;
  fs.chmodSync(`${folder}/tool.js`, 0o755);
  assert.equal(run('./tool.js', ['a b', '--help'], env), expected);
  assert.equal(
    run('npm', ['start', '--silent', '--cache=.npm', '--', 'a b', '--help'], env),
    expected,
  );
});

test('it has the licences of its libraries and of the npm packages inside it', () => {
  const { dependencies } = require(`${ROOT}/package.json`);
  const some = ['nodejs', 'openssl', 'icu', 'libstdcxx', 'libboost-headers', 'tr46', 'uplot'];
  for (const name of [...some, ...Object.keys(dependencies)]) {
    assert.match(read('share/doc/spindle/licences/INDEX'), new RegExp(`^${name} \\d`, 'm'));
    assert.notDeepEqual(fs.readdirSync(`${place}/share/doc/spindle/licences/${name}`), []);
  }
});

test('it declares the types of spindle:pool', () => {
  assert.match(read('share/spindle/types/pool.d.ts'), /declare module 'spindle:pool'/);
});

test('the man page and the completions know the commands and their flags', () => {
  assert.match(read('share/man/man1/spindle.1'), /SPINDLE SERVE.*\\-\\-kill\\-timeout MS/s);
  const complete = (...words) => {
    const call = `. "$0"; COMP_WORDS=(spindle "$@"); COMP_CWORD=$#; _spindle spindle "\${!#}"; echo "\${COMPREPLY[*]}"`;
    return run('/bin/bash', [
      '-c',
      call,
      `${place}/share/bash-completion/completions/spindle`,
      ...words,
    ]);
  };
  assert.equal(complete('to'), 'top tool.js');
  assert.equal(complete('serve', '--inst'), '--instances');
  assert.equal(complete('status', '--j'), '--json');
  assert.equal(complete('--watch-pa'), '--watch-path');
});
