// These tests run as root, each in a network namespace of its own: see `make test-deploy`.
'use strict';
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const os = require('node:os');
const path = require('node:path');

const ROOT = path.resolve(__dirname, '../..');
const STAGE = path.resolve(process.argv[2]);
const run = (program, args, options) =>
  execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe', ...options });
const ip = (words) => run('ip', words.split(' '));

assert.deepEqual(os.networkInterfaces(), {}, 'This is not a new network namespace');
ip('link set lo up');

module.exports = { ROOT, SPINDLE: `${STAGE}/bin/spindle`, STAGE, ip, run };
