// spindle-only: the manual shows what only spindle has.
//
// Each `js` block of a page is run, and must end well. One whose first line is `// NAME` is saved
// under that name, where the page's other blocks can load it. A `text` block right after it is what it
// must print. A server gets a free port, and ends once it is listening.
'use strict';
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { runSelf, scratch, test } = require('../../support/harness.cjs');

const ROOT = path.resolve(__dirname, '../../..');
const PAGES = fs.globSync(['*.md', '{docs,bench}/*.md'], { cwd: ROOT });
const SNIPPET = /^ *```(js|javascript|cjs|mjs|ts)\n(.*?)^ *```\n(?:\n```text\n(.*?)^```)?/gms;
const BRIEF_SERVERS = `
  const { Server } = require('node:net');
  const { listen } = Server.prototype;
  Server.prototype.listen = function (...words) {
    return listen.call(this, 0, '127.0.0.1', words.find((word) => typeof word === 'function')).unref();
  };`;

const read = (page) => fs.readFileSync(path.resolve(ROOT, page), 'utf8');
const prose = (page) => read(page).replace(/^ *```.*?^ *```/gms, '');
const anchorsOf = (page) =>
  Array.from(prose(page).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

for (const page of PAGES) {
  const snippets = Array.from(
    read(page).matchAll(SNIPPET),
    ([, language, code, printed], index) => {
      const unnamed = `snippet-${index + 1}.${language.replace('javascript', 'js')}`;
      return { name: /^\/\/ ([\w.-]+\.\w+)\n/.exec(code)?.[1] ?? unnamed, code, printed };
    },
  );
  const files = Object.fromEntries(snippets.map(({ name, code }) => [name, code]));
  for (const { name, code, printed } of snippets) {
    test(`${page}: ${name} runs`, () => {
      const cwd = scratch({ ...files, [name]: code, 'brief.cjs': BRIEF_SERVERS });
      fs.symlinkSync(`${ROOT}/examples/report-service/node_modules`, `${cwd}/node_modules`);
      const { status, stdout, stderr } = runSelf(['-r', './brief.cjs', name], {
        cwd,
        timeout: 60_000,
      });
      assert.equal(status, 0, stderr);
      if (printed !== undefined) assert.equal(stdout, printed);
    });
  }
}

test('every relative link leads to a file, and to a heading of it', () => {
  const broken = [];
  for (const page of PAGES) {
    for (const [link, file, anchor] of prose(page).matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? path.resolve(ROOT, path.dirname(page), file) : path.join(ROOT, page);
      if (!fs.existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)))
        broken.push(`${page}: ${link}`);
    }
  }
  assert.deepEqual(broken, []);
});

test('the command reference is what --help says', () => {
  const printed = execFileSync('node', [`${ROOT}/tools/manual/print.ts`, process.execPath], {
    encoding: 'utf8',
  });
  assert.equal(read('docs/commands.md'), printed, 'Run `make docs`');
});
