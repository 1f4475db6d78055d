'use strict';
const fs = require('node:fs');
const { scratch } = require('../../support/harness.cjs');
const { command, freePort, startSelf } = require('../../support/service.cjs');

const APP = fs.readFileSync(require.resolve('./fixtures/app.cjs'));
let count = 0;
const newName = () => `test-${process.pid}-${++count}`;

/** Serves fixtures/app.cjs from a folder of its own, and waits until it is up. */
async function serve({
  flags = [],
  env,
  files,
  script = 'app.cjs',
  name = newName(),
  prepare,
} = {}) {
  const folder = scratch({ 'app.cjs': APP, version: '1', ...files });
  prepare?.(folder);
  const port = await freePort();
  const naming = script.includes('config') ? [] : ['--name', name, '--instances', '2'];
  const options = { cwd: folder, env: { PORT: port, ...env } };
  const service = startSelf(['serve', script, ...naming, ...flags], options);
  await service.until(/is serving/);
  return Object.assign(service, {
    folder,
    port,
    order: (verb, ...rest) => command([verb, name, ...rest]),
    release: (version) => fs.writeFileSync(`${folder}/version`, version),
    instances: async () =>
      JSON.parse((await command(['status', name, '--json'])).stdout)[0].instances,
  });
}

function isRunning(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

module.exports = { APP, isRunning, newName, serve };
