'use strict';
const { pbkdf2 } = require('node:crypto');
const { promisify } = require('node:util');

const deriveKey = () => promisify(pbkdf2)('the same secret', 'salt', 600_000, 32, 'sha512');
let key;

require('./serve.js')({
  faulty: async () => (await deriveKey()).length,
  async cured() {
    key ??= deriveKey();
    return (await key).length;
  },
});
