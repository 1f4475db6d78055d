'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const { test } = require('../../support/harness.cjs');

test('the figures are those of the kernel', () => {
  const kernel = (name) => fs.readFileSync(`/proc/${name}`, 'utf8').trim();
  assert.equal(os.release(), kernel('sys/kernel/osrelease'));
  assert.equal(os.totalmem(), /MemTotal: *(\d+)/.exec(kernel('meminfo'))[1] * 1024);
  assert.equal(os.cpus().length, kernel('stat').match(/^cpu\d/gm).length);
  assert.equal(os.userInfo().uid, process.geteuid());
  assert.ok(
    os.networkInterfaces().lo.some(({ cidr, internal }) => cidr === '127.0.0.1/8' && internal),
  );
});

test('a failure is a SystemError', () => {
  assert.throws(() => os.getPriority(-1), { name: 'SystemError', code: 'ERR_SYSTEM_ERROR' });
});
