// spindle-only: Node has no supervisor.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { scratch, test } = require('../../support/harness.cjs');
const { command, eventually, freePort, get, startSelf } = require('../../support/service.cjs');
const { newName } = require('./support.cjs');

test('a server that is slow to listen is not ready until it does', async () => {
  const cwd = scratch({
    'app.cjs': `const waiting = setInterval(() => {
      if (!require('node:fs').existsSync('go')) return;
      clearInterval(waiting);
      require('node:http').createServer().listen(0, '127.0.0.1');
    }, 10);`,
  });
  const [name, admin] = [newName(), await freePort()];
  await using service = startSelf(
    ['serve', 'app.cjs', '-i', '1', '--name', name, '--admin', admin],
    { cwd },
  );
  await eventually(async () =>
    /"serving"/.test((await command(['status', name, '--json'])).stdout),
  );
  assert.equal((await get(admin, '/readyz')).status, 503);
  assert.doesNotMatch(service.output, /is serving/);
  fs.writeFileSync(`${cwd}/go`, '');
  await service.until(/is serving/);
  assert.equal((await get(admin, '/readyz')).status, 200);
});
