'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const { join } = require('node:path');
const { pipeline } = require('node:stream/promises');
const { promisify } = require('node:util');
const { test, scratch } = require('../../support/harness.cjs');

const forms = {
  sync: async (name, ...args) => fs[`${name}Sync`](...args),
  callback: (name, ...args) => promisify(fs[name])(...args),
  promise: (name, ...args) => fs.promises[name](...args),
};

for (const [form, call] of Object.entries(forms)) {
  test(`${form}: a file is written, changed, moved and read`, async () => {
    const folder = scratch();
    const [first, second] = [join(folder, 'a/b/first'), join(folder, 'second')];
    assert.equal(await call('mkdir', join(folder, 'a/b'), { recursive: true }), join(folder, 'a'));
    await call('writeFile', first, '68c3a9', 'hex');
    await call('appendFile', first, 'llo!');
    await call('truncate', first, 6);
    await call('chmod', first, '640');
    await call('utimes', first, 1, new Date(1234567));
    await call('rename', first, second);
    const { mode, mtime, size } = await call('stat', second);
    assert.deepEqual([mode & 0o777, +mtime, size], [0o640, 1234567, 6]);
    assert.equal(await call('readFile', second, 'utf8'), 'héllo');
  });

  test(`${form}: a failure names its call and path`, async () => {
    const path = join(scratch(), 'absent');
    const message = `ENOENT: no such file or directory, open '${path}'`;
    await assert.rejects(call('readFile', path), { message, errno: -2, syscall: 'open', path });
  });

  test(`${form}: cp obeys its filter, and rm does not follow links`, async () => {
    const folder = scratch({ 'from/a/kept': '1', 'from/a/left': '2', 'outside/file': '3' });
    const [from, to] = [join(folder, 'from'), join(folder, 'to')];
    fs.symlinkSync(join(folder, 'outside'), join(from, 'link'));
    await call('cp', from, to, { recursive: true, filter: (path) => !path.endsWith('left') });
    assert.deepEqual((await call('readdir', to, { recursive: true })).sort(), [
      'a',
      'a/kept',
      'link',
      'link/file',
    ]);
    await assert.rejects(call('cp', from, join(from, 'a/inner'), { recursive: true }), {
      code: 'ERR_FS_CP_EINVAL',
    });
    await call('rm', to, { recursive: true });
    assert.deepEqual(
      [fs.existsSync(to), fs.existsSync(join(folder, 'outside/file'))],
      [false, true],
    );
  });
}

test('a file that is read again and again is seen to change, and immediates still come first', async () => {
  const file = join(scratch(), 'file');
  for (const contents of ['one', 'longer', '', 'x'.repeat(70000), 'two']) {
    fs.writeFileSync(file, contents);
    assert.equal(await fs.promises.readFile(file, 'utf8'), contents);
  }
  const order = await new Promise((resolve) => {
    fs.readFile(file, () => {
      setTimeout(resolve, 0, 'timer');
      setImmediate(resolve, 'immediate');
    });
  });
  assert.equal(order, 'immediate');
  fs.rmSync(file);
  await assert.rejects(fs.promises.readFile(file), { code: 'ENOENT' });
});

test('a file that claims no size is read whole', () => {
  assert.match(fs.readFileSync('/proc/self/status', 'utf8'), /^Name:.*ctxt_switches/s);
});

test('copying a file onto itself keeps it', () => {
  const file = join(scratch({ file: 'kept' }), 'file');
  fs.copyFileSync(file, file);
  assert.equal(fs.readFileSync(file, 'utf8'), 'kept');
});

test('a name that is not UTF-8 comes back as it is', () => {
  const folder = scratch();
  fs.writeFileSync(Buffer.from(`${folder}/\xff`, 'latin1'), '');
  assert.deepEqual(fs.readdirSync(folder, 'hex'), ['ff']);
});

test('glob and opendir walk a tree', async () => {
  const cwd = scratch({ 'a.js': '', 'lib/b.js': '', 'lib/c.ts': '', 'skip/d.js': '', '.e.js': '' });
  assert.deepEqual(fs.globSync('*/', { cwd }).sort(), ['lib', 'skip']);
  assert.deepEqual(fs.globSync('**/*.js', { cwd, exclude: ['skip'] }).sort(), ['a.js', 'lib/b.js']);
  assert.deepEqual((await Array.fromAsync(fs.promises.glob('lib/**', { cwd }))).sort(), [
    'lib',
    'lib/b.js',
    'lib/c.ts',
  ]);
  assert.equal(
    (await Array.fromAsync(await fs.promises.opendir(cwd, { recursive: true }))).length,
    7,
  );
});

test('a FileHandle finishes its work before it closes', async () => {
  const handle = await fs.promises.open(join(scratch({ file: 'contents' }), 'file'));
  const [text] = await Promise.all([handle.readFile('utf8'), handle.close()]);
  assert.equal(text, 'contents');
  await assert.rejects(handle.stat(), { code: 'EBADF' });
});

test('streams copy a range, through whatever has replaced fs.open', async () => {
  const folder = scratch({ from: '0123456789'.repeat(20000) });
  const { open } = fs;
  let opened = 0;
  fs.open = (...args) => ++opened && open(...args);
  await pipeline(
    fs.createReadStream(join(folder, 'from'), { start: 5, end: 150004 }),
    fs.createWriteStream(join(folder, 'to')),
  );
  fs.open = open;
  assert.equal(fs.readFileSync(join(folder, 'to'), 'utf8'), '5678901234'.repeat(15000));
  assert.equal(opened, 2);
});

test('a recursive watch sees into a folder made after it began', async () => {
  const folder = scratch();
  const watcher = fs.watch(folder, { recursive: true });
  const seen = new Promise((resolve) =>
    watcher.on('change', (_, name) => name === 'a/b/c' && resolve()),
  );
  fs.mkdirSync(join(folder, 'a/b'), { recursive: true });
  fs.writeFileSync(join(folder, 'a/b/c'), '');
  await seen.finally(() => watcher.close());
});

test('a Utf8Stream loses nothing that was written before its end', async () => {
  for (const sync of [false, true]) {
    const dest = join(scratch(), 'logs/out');
    const log = new fs.Utf8Stream({ dest, mkdir: true, minLength: 100, sync });
    for (let line = 0; line < 5001; line++) log.write('é\n');
    log.end();
    await once(log, 'close');
    assert.equal(fs.readFileSync(dest, 'utf8'), 'é\n'.repeat(5001));
  }
});

test('a Blob of a file can be read only while the file is unchanged', async () => {
  const file = join(scratch({ file: 'contents' }), 'file');
  const blob = await fs.openAsBlob(file);
  assert.equal(await blob.slice(3, 6).text(), 'ten');
  fs.writeFileSync(file, 'other');
  await assert.rejects(blob.text(), { name: 'NotReadableError' });
});
