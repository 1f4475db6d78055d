'use strict';
const { Pool } = require('spindle:pool');
const countPrimes = require('./primes.js');

const pool = new Pool({ filename: require.resolve('./primes.js') });

require('./serve.js')({
  faulty: () => countPrimes(400_000),
  cured: () => pool.run(400_000),
});
