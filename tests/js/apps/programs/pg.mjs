// A small ledger on PostgreSQL: SCRAM login, pool, transactions and notifications.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import pg from 'pg';

assert.ok(process.env.PGPORT, 'PGHOST, PGPORT, PGUSER and PGPASSWORD must name a test server');
await assert.rejects(new pg.Client({ password: 'wrong' }).connect(), { code: '28P01' });

const pool = new pg.Pool({ max: 4 });
pool.on('error', () => {});
const table = `accounts_${process.pid}`;
await pool.query(`create table ${table} (id int primary key, balance int check (balance >= 0))`);
await pool.query(`insert into ${table} values (1, 100), (2, 0)`);

async function transfer(amount) {
  const client = await pool.connect();
  try {
    await client.query('begin');
    await client.query(`update ${table} set balance = balance + $1 where id = 2`, [amount]);
    await client.query(`update ${table} set balance = balance - $1 where id = 1`, [amount]);
    await client.query('commit');
  } catch (err) {
    await client.query('rollback');
    throw err;
  } finally {
    client.release();
  }
}
await Promise.all(Array.from({ length: 12 }, () => transfer(5)));
await assert.rejects(transfer(41), { code: '23514' });
assert.deepEqual((await pool.query(`select balance from ${table} order by id`)).rows, [
  { balance: 40 },
  { balance: 60 },
]);

const row = {
  doc: { tags: ['ü', '🙂'] },
  blob: randomBytes(100_000),
  at: new Date('2024-02-29T12:00:00.123Z'),
  list: [1, 2],
};
const echoed = await pool.query({
  name: 'echo',
  text: 'select $1::jsonb doc, $2::bytea blob, $3::timestamptz at, $4::int[] list',
  values: Object.values(row),
});
assert.deepEqual({ ...echoed.rows[0] }, row);
assert.equal((await pool.query('select generate_series(1, 20000)')).rowCount, 20000);

const listener = new pg.Client();
await listener.connect();
await listener.query('listen ledger');
const notified = once(listener, 'notification');
await pool.query("notify ledger, 'settled'");
assert.equal((await notified)[0].payload, 'settled');

// A connection that the server drops must surface as an error event.
const dropped = new Promise((resolve) => listener.on('error', resolve));
await pool.query('select pg_terminate_backend($1)', [listener.processID]);
assert.equal((await dropped).code, '57P01');

await pool.query(`drop table ${table}`);
await pool.end();
console.log('ok pg');
