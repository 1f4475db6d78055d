'use strict';
const assert = require('node:assert/strict');
const net = require('node:net');
const { test } = require('../../support/harness.cjs');

test('an IPv4 address is four plain numbers up to 255', () => {
  for (let number = 0; number < 1100; number++)
    assert.equal(net.isIP(`${number}.0.0.${number}`), number < 256 ? 4 : 0);
  for (const text of ['01.2.3.4', '1.2.3', '1.2.3.4.5', '1.2.3.4\n', ' 1.2.3.4', '1.2.3.٤', ''])
    assert.deepEqual([net.isIP(text), net.isIPv4(text)], [0, false], text);
  assert.deepEqual([net.isIP('::ffff:1.2.3.4'), net.isIPv4('::ffff:1.2.3.4')], [6, false]);
});
