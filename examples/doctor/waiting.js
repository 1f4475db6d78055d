'use strict';
const { setTimeout: sleep } = require('node:timers/promises');

const queryDatabase = (id) => sleep(15, id);
const ids = Array.from({ length: 10 }, (_, id) => id);

require('./serve.js')({
  async faulty() {
    const rows = [];
    for (const id of ids) rows.push(await queryDatabase(id));
    return rows;
  },
  cured: () => Promise.all(ids.map(queryDatabase)),
});
