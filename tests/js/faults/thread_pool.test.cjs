// spindle-only: in Node, four long jobs hold up every file operation.
'use strict';
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { scratch, test } = require('../../support/harness.cjs');
const { startSelf } = require('../../support/service.cjs');

const folder = scratch({ 'small.txt': 'prompt' });
execFileSync('mkfifo', [`${folder}/no-writer`]);

// No job ends while the test lasts, so a read that waits for one never comes back.
const jobs = {
  'password hashes': "require('crypto').pbkdf2('a', 'b', 2 ** 31 - 1, 512, 'sha512', end)",
  'opens that are stuck': "fs.open('no-writer', end)",
};
for (const [name, job] of Object.entries(jobs)) {
  test(`a small read does not wait behind sixteen ${name}`, async () => {
    const source = `
      const end = () => console.log('a job ended');
      for (let i = 0; i < 16; i++) ${job};
      fs.promises.open('small.txt').then((file) => file.readFile('utf8')).then(console.log);`;
    await using program = startSelf(['-e', source], { cwd: folder });
    await program.until(/\n/);
    assert.equal(program.output, 'prompt\n');
  });
}
