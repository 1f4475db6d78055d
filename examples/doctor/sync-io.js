'use strict';
const { randomBytes } = require('node:crypto');
const { promisify } = require('node:util');
const { gzip, gzipSync } = require('node:zlib');

const report = randomBytes(400_000).toString('hex');

require('./serve.js')({
  faulty: () => gzipSync(report).length,
  cured: async () => (await promisify(gzip)(report)).length,
});
