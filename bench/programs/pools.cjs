'use strict';
const { Piscina } = require('piscina');
const { measure } = require('../measure.cjs');

const options = {
  filename: require.resolve('../support/add_task.cjs'),
  minThreads: 1,
  maxThreads: 1,
};

async function measurePool(name, Pool) {
  const pool = new Pool(options);
  await pool.run({ a: 0, b: 0 });
  await measure(name, async (count) => {
    for (let a = 0; a < count; a++) {
      if ((await pool.run({ a, b: 1 })) !== a + 1) throw new Error('wrong sum');
    }
  });
  await pool.destroy();
}

async function main() {
  await measurePool('Tiny tasks through Piscina, one thread', Piscina);
  const own = process.getBuiltinModule('spindle:pool');
  await measurePool('The same through spindle:pool (peers: Piscina)', own?.Pool ?? Piscina);
}
main();
