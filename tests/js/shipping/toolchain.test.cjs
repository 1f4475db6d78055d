// tools/install-toolchain on a machine with no conda. A script on loopback stands in for micromamba.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const { scratch, test } = require('../../support/harness.cjs');
const { startProgram } = require('../../support/service.cjs');

const INSTALLER = '#!/bin/sh\necho "$MAMBA_ROOT_PREFIX $*"\n';

async function install(folder, path) {
  await using server = http.createServer((request, response) => {
    if (request.url === '/cut')
      response.writeHead(200, { 'content-length': 99 }).write('#!', () => response.destroy());
    else response.writeHead(request.url === '/micromamba' ? 200 : 404).end(INSTALLER);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const MICROMAMBA_URL = `http://127.0.0.1:${server.address().port}${path}`;
  const env = { PATH: `${folder}/bin`, MICROMAMBA_URL, no_proxy: '127.0.0.1' };
  const child = startProgram('/bin/sh', [`${folder}/tools/install`, `${folder}/prefix`], { env });
  return { status: await child.ended, output: child.output };
}

function checkout() {
  const script = fs.readFileSync(`${__dirname}/../../../tools/install-toolchain`);
  const folder = scratch({ 'tools/install': script, 'bin/.keep': '' });
  for (const name of ['chmod', 'curl', 'dirname', 'mkdir', 'mv', 'rm']) {
    const found = process.env.PATH.split(':')
      .map((place) => `${place}/${name}`)
      .find(fs.existsSync);
    fs.symlinkSync(found, `${folder}/bin/${name}`);
  }
  return folder;
}

test('micromamba is fetched once, and keeps its files in the checkout', async () => {
  const folder = checkout();
  for (const path of ['/micromamba', '/gone']) {
    const { status, output } = await install(folder, path);
    assert.equal(status, 0, output);
    assert.ok(output.startsWith(`${folder}/.cache/mamba env create`), output);
  }
});

test('a failed or broken download says what to do, and is not kept', async () => {
  const folder = checkout();
  for (const path of ['/gone', '/cut']) {
    const { status, output } = await install(folder, path);
    assert.equal(status, 1);
    assert.match(output, /Could not fetch micromamba\. Install micromamba, mamba or conda/);
  }
});
