// spindle-only: Node does not name the cause when a file is UTF-16.
// A file as editors and shells really save it works like a clean one, or the cause is named.
'use strict';
const assert = require('node:assert/strict');
const { scratch, test } = require('../../support/harness.cjs');
const { command } = require('../../support/service.cjs');
const { APP, newName, serve } = require('../supervisor/support.cjs');

const FOLDER = 'Mes données #1 %20';
const USABLE = {
  'a byte order mark': (text) => `\uFEFF${text}`,
  'CRLF line ends': (text) => text.replaceAll('\n', '\r\n'),
  'CR line ends': (text) => text.replaceAll('\n', '\r'),
  'no last line end': (text) => text.trimEnd(),
};
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

const SHEBANG = '#!/usr/bin/env spindle\n';
const FILES = {
  'package.json': '{\n  "type": "module",\n  "imports": { "#typed": "./typé.ts" }\n}\n',
  '.env': '# note\nFIRST=café\nexport SECOND="a b"\n',
  'main.js': `${SHEBANG}import typed from '#typed';\nimport old from './old.cjs';
import data from './data.json' with { type: 'json' };
console.log(JSON.stringify([typed, old, data, process.env.FIRST, process.env.SECOND]));\n`,
  'typé.ts': `${SHEBANG}// note\nconst text: string = \`é\nb\`;\nexport default text;\n`,
  'old.cjs': `${SHEBANG}// note\nmodule.exports = require('./data.json').name;\n`,
  'data.json': '{\n  "name": "café"\n}\n',
};

/** Runs the project, with each file saved by `save(text, name)`. */
function runSaved(save) {
  const files = Object.entries(FILES).map(([name, text]) => [
    `${FOLDER}/${name}`,
    save(text, name),
  ]);
  const cwd = `${scratch(Object.fromEntries(files))}/${FOLDER}`;
  return command(['--env-file', '.env', 'main.js'], { cwd });
}

for (const [habit, save] of Object.entries(USABLE)) {
  test(`a project saved with ${habit} runs`, async () => {
    const { stdout, stderr } = await runSaved(save);
    assert.equal(stdout, '["é\\nb","café",{"name":"café"},"café","a b"]\n', stderr);
  });
}

for (const file of Object.keys(FILES)) {
  test(`${file} saved as UTF-16 is refused by name`, async () => {
    const { status, stderr } = await runSaved((text, name) => (name === file ? utf16(text) : text));
    assert.notEqual(status, 0);
    assert.ok(stderr.includes(`${file} is saved as UTF-16`), stderr);
  });
}

test('a variable saved as Latin-1 is named', async () => {
  const { stderr } = await runSaved((text, name) =>
    Buffer.from(text, name === '.env' ? 'latin1' : 'utf8'),
  );
  assert.match(stderr, /FIRST in .env is not UTF-8/);
});

test('a package.json with a stray comma is refused with its place', async () => {
  const { stderr } = await runSaved((text, name) =>
    name === 'package.json' ? text.replace('}\n', '},\n') : text,
  );
  assert.match(stderr, /Invalid package config .*package\.json.*line 4/);
});

const ecosystem = (name) => JSON.stringify({ apps: [{ name, script: 'sérv er.cjs' }] }, null, 2);

for (const [script, opening] of [
  ['app.config.json', ''],
  ['app.config.js', `${SHEBANG}module.exports = `],
]) {
  test(`${script} is served with a byte order mark and CRLF, and refused as UTF-16`, async () => {
    const name = newName();
    const text = `${opening}${ecosystem(name)}`.replaceAll('\n', '\r\n');
    const files = {
      [`${FOLDER}/${script}`]: `\uFEFF${text}`,
      [`${FOLDER}/sérv er.cjs`]: APP,
      [`${FOLDER}/version`]: '1',
    };
    await using service = await serve({ script: `${FOLDER}/${script}`, files, name });
    assert.equal((await service.instances()).length, 1);
    const { stderr } = await command(['serve', script], {
      cwd: scratch({ [script]: utf16(text) }),
    });
    assert.ok(stderr.includes(`${script} is saved as UTF-16`), stderr);
  });
}
