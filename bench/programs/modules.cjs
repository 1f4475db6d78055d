// Each run is a new process, which loads 150 packages of ten files.
'use strict';
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { measure } = require('../measure.cjs');

const folder = fs.mkdtempSync(path.join(require('node:os').tmpdir(), 'bench-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true }));

const numbers = (length) => Array.from({ length }, (_, index) => index);
const body = numbers(30)
  .map((n) => `function step${n}(value) { return value * ${n} + 1; }\n`)
  .join('');
function write(name, text) {
  fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  fs.writeFileSync(path.join(folder, name), text);
}

for (const [label, type, load, exported] of [
  ['CommonJS', 'commonjs', (name) => `require('${name}');`, 'module.exports = step1;'],
  ['ES', 'module', (name) => `import '${name}';`, 'export default step1;'],
]) {
  for (const n of numbers(150)) {
    const root = `${type}/node_modules/package${n}`;
    write(
      `${root}/package.json`,
      JSON.stringify({ name: `package${n}`, type, exports: './index.js' }),
    );
    write(
      `${root}/index.js`,
      numbers(9)
        .map((part) => load(`./lib/part${part}.js`))
        .join('\n'),
    );
    for (const part of numbers(9)) write(`${root}/lib/part${part}.js`, body + exported);
  }
  write(`${type}/package.json`, JSON.stringify({ type }));
  write(
    `${type}/main.js`,
    numbers(150)
      .map((n) => load(`package${n}`))
      .join('\n'),
  );
  measure(`Start and load 1,500 ${label} modules`, (count) => {
    for (let run = 0; run < count; run++)
      execFileSync(process.execPath, [path.join(folder, type, 'main.js')]);
  });
}
