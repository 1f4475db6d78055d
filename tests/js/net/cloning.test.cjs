'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { BlockList, SocketAddress } = require('node:net');
const { Worker } = require('node:worker_threads');
const { test } = require('../../support/harness.cjs');

test('a block list shares its rules with its clones, in any thread', async () => {
  const list = new BlockList();
  const clone = structuredClone(list);
  const source = "require('node:worker_threads').workerData.addSubnet('10.0.0.0', 8)";
  await once(new Worker(source, { eval: true, workerData: list }), 'exit');
  assert.deepEqual(
    [list.check('10.1.2.3'), clone.check('10.1.2.3'), clone.check('11.0.0.0')],
    [true, true, false],
  );
});

test('a socket address can be cloned', () => {
  const fields = { address: '::1', port: 80, family: 'ipv6', flowlabel: 3 };
  assert.deepEqual(structuredClone(new SocketAddress(fields)).toJSON(), fields);
});
