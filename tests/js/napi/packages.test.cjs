'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');
const { test } = require('../../support/harness.cjs');

const USES = {
  bcrypt: async (bcrypt, assert) => {
    const hash = await bcrypt.hash('secret', 4);
    assert.strictEqual(bcrypt.compareSync('secret', hash), true);
    assert.strictEqual(await bcrypt.compare('other', hash), false);
  },
  sharp: async (sharp, assert) => {
    const create = { width: 40, height: 20, channels: 3, background: '#102030' };
    const png = await sharp({ create }).png().toBuffer();
    const pixels = await sharp(png).resize(2).raw().toBuffer();
    assert.strictEqual(pixels.toString('hex'), '102030102030');
    await assert.rejects(sharp(Buffer.from('no image')).toBuffer(), /unsupported image format/);
  },
  '@node-rs/argon2': async (argon2, assert) => {
    const hash = await argon2.hash('secret', { memoryCost: 64, timeCost: 1 });
    assert.strictEqual(argon2.verifySync(hash, 'secret'), true);
    assert.strictEqual(await argon2.verify(hash, 'other'), false);
  },
  '@node-rs/crc32': ({ crc32 }, assert) => {
    assert.strictEqual(crc32('123456789'), 0xcbf43926);
    assert.throws(() => crc32({}));
  },
};

for (const [name, use] of Object.entries(USES)) {
  test(`${name} works`, () => use(require(name), assert));

  test(`${name} works in workers, which can be terminated while they use it`, async () => {
    const source = `const { parentPort, workerData } = require('node:worker_threads');
      const use = ${use};
      (async () => {
        do parentPort.postMessage(await use(require(workerData), require('node:assert')));
        while (process.versions.spindle); // Node would abort the process.
        parentPort.on('message', () => {});
      })();`;
    for (let round = 0; round < 2; round++) {
      const worker = new Worker(source, { eval: true, workerData: require.resolve(name) });
      await once(worker, 'message');
      assert.strictEqual(await worker.terminate(), 1);
    }
  });
}
