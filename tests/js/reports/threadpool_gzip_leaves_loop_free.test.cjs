// Asynchronous compression runs off the JavaScript thread, which is told by whose CPU time it uses.
'use strict';
const assert = require('node:assert');
const { promisify } = require('node:util');
const zlib = require('node:zlib');
const { seeded, test } = require('../../support/harness.cjs');

const total = ({ user, system }) => user + system;

test('gzip runs off the loop', async () => {
  const below = seeded(1);
  const input = Buffer.alloc(1 << 20).map(() => 97 + below(8));
  await promisify(zlib.gzip)('loads the module');
  const [loopBefore, allBefore] = [process.threadCpuUsage(), process.cpuUsage()];
  // One output chunk holds the whole result, so slicing the job on the loop would not help.
  const packed = await promisify(zlib.gzip)(input, { level: 9, chunkSize: input.length });
  const onLoop = total(process.threadCpuUsage(loopBefore));
  const inAll = total(process.cpuUsage(allBefore));
  assert.ok(onLoop < inAll / 2, `${onLoop} of ${inAll} µs on the loop`);
  assert.ok(zlib.gunzipSync(packed).equals(input));
});
