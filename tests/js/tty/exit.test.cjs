// spindle-only: Node can drop what a full socket has not taken when the process exits.
'use strict';
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { text } = require('node:stream/consumers');
const { test, runSelf } = require('../../support/harness.cjs');

test('output written before exit arrives whole', () => {
  const script = "process.stdout.write('x'.repeat(5e6)); process.exit()";
  assert.equal(runSelf(['-e', script], { maxBuffer: 6e6 }).stdout.length, 5e6);
});

const LINES = Array.from({ length: 20_000 }, (_, index) => `${index} ${'é'.repeat(50)}\n`).join('');
const PRINTS = { console: 'console.error(line)', stream: "process.stderr.write(line + '\\n')" };
const ENDINGS = { naturally: '', exiting: 'process.exit()', throwing: "throw new Error('last')" };
// A child's own stdio is a socket, and a shell's is a pipe.
const SHELLS = { socket: '"$0" -e "$1" 2>&1', pipe: '"$0" -e "$1" 2>&1 | cat' };

for (const [kind, command] of Object.entries(SHELLS)) {
  for (const [way, print] of Object.entries(PRINTS)) {
    for (const [manner, ending] of Object.entries(ENDINGS)) {
      test(`a ${way} outlasts a full ${kind}, and loses nothing by ending ${manner}`, async () => {
        const script = `const print = (line) => ${print};
          for (let index = 0; index < 20000; index++) print(index + ' ' + 'é'.repeat(50));
          process.on('exit', () => print('bye'));
          setTimeout(() => { require('fs').writeSync(3, 'turning'); ${ending} });`;
        const stdio = ['ignore', 'pipe', 'inherit', 'pipe'];
        const child = spawn('sh', ['-c', command, process.execPath, script], { stdio });
        await once(child.stdio[3], 'data');
        const output = await text(child.stdout);
        assert.ok(output.startsWith(`${LINES}bye\n`));
        assert.match(output.slice(LINES.length + 4), manner === 'throwing' ? /Error: last/ : /^$/);
      });
    }
  }
}
