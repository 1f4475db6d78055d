// spindle-only: the stall log is spindle's own.
// alone
'use strict';
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { scratch, test } = require('../../support/harness.cjs');
const { eventually, get, startSelf } = require('../../support/service.cjs');

const FIXTURE = require.resolve('./fixtures/stalls.cjs');
const lines = fs.readFileSync(FIXTURE, 'utf8').split('\n');
const siteOf = (name) => `${FIXTURE}:${lines.findIndex((line) => line.endsWith(`// ${name}`)) + 1}`;
const FIFO = `${scratch()}/fifo`;
execFileSync('mkfifo', [FIFO]);

const server = startSelf(['--stall-log=json', '--expose-gc', FIXTURE], { env: { FIFO } });
const port = server.until(/port (\d+)/).then((match) => match[1]);
const events = () => Array.from(server.output.matchAll(/^\{.*\}$/gm), ([line]) => JSON.parse(line));
const eventFor = (matches) =>
  eventually(
    () => events().find(matches),
    () => server.output,
  );

for (const [name, kind, call] of [
  ['loop', 'javascript'],
  ['awaited', 'javascript'],
  ['regex', 'regex'],
  ['parse', 'json', 'JSON.parse'],
  ['parseNumbers', 'json', 'JSON.parse'],
  ['parseBorrowed', 'json', 'JSON.parse'],
  ['stringify', 'json', 'JSON.stringify'],
  ['execSync', 'sync-call', 'execSync'],
  ['pbkdf2Sync', 'sync-call', 'pbkdf2Sync'],
  ['gzipSync', 'sync-call', 'gzipSync'],
  ['manySync', 'sync-call', 'spawnSync'],
  ['ticks', 'microtask-starvation'],
  ['promises', 'microtask-starvation'],
]) {
  test(`a stall in "${name}" is put down to its own line`, async () => {
    await get(await port, `/${name}?token=secret`);
    const ended = await eventFor(({ event, path }) => event === 'stall-end' && path === `/${name}`);
    assert.deepEqual(
      [ended.site, ended.kind, ended.call, ended.method],
      [siteOf(name), kind, call, 'GET'],
    );
    assert.ok(ended.ms >= 50);
  });
}

test('a blocking call is named while it still blocks, even after a run of quick ones', async () => {
  const answered = get(await port, '/readFileSync');
  const stall = await eventFor(({ path }) => path === '/readFileSync');
  assert.deepEqual(
    [stall.event, stall.site, stall.call],
    ['stall', siteOf('readFileSync'), 'readFileSync'],
  );
  await fs.promises.writeFile(FIFO, 'go on');
  await answered;
});

test('a collection is not put down to any line', async () => {
  await get(await port, '/collect');
  assert.equal((await eventFor(({ kind }) => kind === 'garbage-collection')).site, null);
});

test('a process that was stopped is not put down to any line', async () => {
  const answered = get(await port, '/short');
  await eventually(() => /\) T /.test(fs.readFileSync(`/proc/${server.pid}/stat`, 'utf8')));
  setTimeout(() => server.kill('SIGCONT'), 400);
  await answered;
  await eventFor(({ kind }) => kind === 'not-scheduled');
  assert.equal(events().find(({ path }) => path === '/short')?.site, undefined);
});

test('an endless loop is named, and nothing innocent or secret ever was', async () => {
  await using _ = server;
  get(await port, '/forever').catch(() => {});
  assert.equal((await eventFor(({ path }) => path === '/forever')).site, siteOf('forever'));
  assert.doesNotMatch(server.output, /secret/);
  assert.deepEqual(
    events().filter(({ site, stack }) => site && stack[0].function === 'innocent'),
    [],
  );
});
