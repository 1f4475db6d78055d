'use strict';
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { scratch } = require('../../support/harness.cjs');

const compiler = execFileSync('sh', ['-c', 'command -v gcc'], { encoding: 'utf8' }).trim();
const toolchain = path.resolve(compiler, '../..');

/** Builds an addon from C source, and returns its path. */
function compile(source, ...flags) {
  const output = path.join(scratch(), 'addon.node');
  const common = ['-shared', '-fPIC', '-DNAPI_VERSION=10', `-I${toolchain}/include/node`];
  execFileSync(compiler, [...common, ...flags, '-o', output, '-xc', '-'], { input: source });
  return output;
}

module.exports = { compile };
