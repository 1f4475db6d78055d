'use strict';
const { execFile, execFileSync } = require('node:child_process');
const { promisify } = require('node:util');

require('./serve.js')({
  faulty: () => execFileSync('sleep', ['0.025']),
  cured: () => promisify(execFile)('sleep', ['0.025']),
});
