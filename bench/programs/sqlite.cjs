'use strict';
const { DatabaseSync } = require('node:sqlite');
const { measure } = require('../measure.cjs');

const database = new DatabaseSync(':memory:');
database.exec('CREATE TABLE stock (id INTEGER PRIMARY KEY, name TEXT, price REAL)');
const put = database.prepare('REPLACE INTO stock VALUES (?, ?, ?)');
for (let id = 0; id < 1024; id++) put.run(id, `item ${id}`, id / 3);
const byId = database.prepare('SELECT * FROM stock WHERE id = ?');
const everything = database.prepare('SELECT * FROM stock');

for (const [name, query] of Object.entries({
  'SQLite, one row by its key': (id) => byId.get(id),
  'SQLite, 1,024 rows': () => everything.all(),
  'SQLite, write a row': (id) => put.run(id, 'lamp', 9.5),
})) {
  measure(name, (count) => {
    for (let index = 0; index < count; index++) query(index & 1023);
  });
}
