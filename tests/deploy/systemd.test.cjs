// No systemd runs here: the unit is verified, and its commands are run as it would run them.
'use strict';
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { scratch, test } = require('../support/harness.cjs');
const { get, startProgram } = require('../support/service.cjs');
const { ROOT, SPINDLE, run } = require('./support.cjs');

const release = (name) =>
  `require('node:http').createServer((_, response) => response.end('${name}')).listen(process.env.PORT)`;
const folder = scratch({ 'one/server.js': release('one'), 'two/server.js': release('two') });
const unit = fs
  .readFileSync(`${ROOT}/deploy/systemd/app.service`, 'utf8')
  .replaceAll('/usr/local/bin/spindle', SPINDLE)
  .replaceAll('/srv/app', folder);
const setting = (name) => new RegExp(`^${name}=(.*)`, 'm').exec(unit)[1].split(' ');

test('systemd-analyze finds nothing to say about the unit', () => {
  fs.writeFileSync(`${folder}/app.service`, unit);
  const { status, stderr } = spawnSync('systemd-analyze', ['verify', `${folder}/app.service`], {
    encoding: 'utf8',
  });
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
});

test("the unit's reload follows the link to a new release", async () => {
  const link = (name) => run('ln', ['-sfn', name, `${folder}/current`]);
  link('one');
  const [program, ...words] = setting('ExecStart');
  await using service = startProgram(program, words, {
    cwd: setting('WorkingDirectory')[0],
    env: Object.fromEntries(setting('Environment').map((pair) => pair.split('='))),
  });
  await service.until(/is serving/);
  assert.equal((await get(3000, '/')).body, 'one');
  link('two');
  run(program, setting('ExecReload').slice(1));
  assert.equal((await get(3000, '/')).body, 'two');
});
