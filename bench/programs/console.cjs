'use strict';
const { spawnSync } = require('node:child_process');
const { measure } = require('../measure.cjs');

const LINES = 20_000;
const CALLS = {
  'a string': (index) => console.log(`request ${index} done`),
  'a format': (index) => console.log('%s took %d ms', 'request', index),
  'an object': (index) => console.log({ id: index, user: { name: 'Ada', roles: ['admin'] } }),
};

const [asked] = process.argv.slice(2);
if (asked) {
  for (let index = 0; index < LINES; index++) CALLS[asked](index);
} else {
  for (const name of Object.keys(CALLS)) {
    const work = (count) => {
      for (let run = 0; run < count; run++)
        spawnSync(process.execPath, [__filename, name], { stdio: 'ignore' });
    };
    measure(`console.log of ${name}, start-up included`, work, LINES);
  }
}
