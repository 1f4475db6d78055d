'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const { join } = require('node:path');
const { test, scratch, runSelf } = require('../../support/harness.cjs');

test('a missing callback is blamed before the other arguments', () => {
  for (const name of ['stat', 'rename', 'writeFile', 'mkdir', 'fsync', 'symlink'])
    assert.throws(() => fs[name](), /"cb" argument/);
  assert.throws(() => fs.opendir(__dirname), /"callback" argument/);
  assert.throws(() => fs.open(), /"path" argument/);
});

test('stat checks its signal, and only lstatSync forgives a missing file', async () => {
  const missing = join(scratch(), 'missing');
  assert.throws(() => fs.stat(__filename, { signal: 1 }, () => {}), /"options.signal"/);
  assert.equal(fs.lstatSync(missing, { throwIfNoEntry: false }), undefined);
  await assert.rejects(fs.promises.lstat(missing, { throwIfNoEntry: false }), { code: 'ENOENT' });
  assert.equal(typeof fs.statSync(__filename, { bigint: 1 }).size, 'number');
});

test('a null offset stands for the options, so the whole buffer is moved', () => {
  const fd = fs.openSync(join(scratch(), 'file'), 'w+');
  assert.equal(fs.writeSync(fd, Buffer.from('abcd'), null, 2, 0), 4);
  assert.equal(fs.readSync(fd, Buffer.alloc(4), null, 2, 0), 0);
  fs.closeSync(fd);
});

test('rm does not empty the target of a link that is named with a final slash', async () => {
  const folder = scratch({ 'target/kept': '', file: '' });
  fs.symlinkSync('target', join(folder, 'link'));
  await fs.promises.rm(`${folder}/link/`, { recursive: true });
  assert.deepEqual(fs.readdirSync(join(folder, 'target')), ['kept']);
  fs.rmSync(join(folder, 'file/below'), { recursive: true, force: true });
});

test('mkdir and cp name what is in their way', async () => {
  const folder = scratch({ file: '' });
  const [file, link] = [join(folder, 'file'), join(folder, 'link')];
  fs.symlinkSync('nowhere', link);
  assert.throws(() => fs.mkdirSync(link, { recursive: true }), { code: 'ENOENT' });
  assert.throws(() => fs.mkdirSync(file, { recursive: true }), { code: 'EEXIST' });
  await assert.rejects(fs.promises.cp(file, join(file, 'below')), { code: 'ENOTDIR' });
  await assert.rejects(fs.promises.cp(file, file), /\(src and dest cannot be the same\)/);
  await assert.rejects(fs.promises.cp(folder, scratch()), /is a directory \(not copied\)/);
  assert.throws(() => fs.cpSync(file, link, { mode: 1.5 }), { code: 'ERR_OUT_OF_RANGE' });
});

test('cpSync can be repeated for a tree that links to a folder', () => {
  const folder = scratch({ 'from/file': '', 'elsewhere/file': '' });
  fs.symlinkSync('../elsewhere', join(folder, 'from/link'));
  for (let round = 0; round < 2; round++)
    fs.cpSync(join(folder, 'from'), join(folder, 'to'), { recursive: true });
  assert.equal(fs.readlinkSync(join(folder, 'to/link')), join(folder, 'elsewhere'));
});

test('a wildcard does not lead through a link, and an excluded tree goes with its root', () => {
  const cwd = scratch({ 'a/b/file': '', 'a/c': '' });
  fs.symlinkSync('b', join(cwd, 'a/link'));
  assert.deepEqual(fs.globSync('a/*/file', { cwd }), ['a/b/file']);
  assert.deepEqual(fs.globSync('**', { cwd, exclude: ['a/b/**'] }).sort(), [
    '.',
    'a',
    'a/c',
    'a/link',
  ]);
});

test('closing a handle lets its write stream finish', async () => {
  const file = join(scratch(), 'file');
  const handle = await fs.promises.open(file, 'w');
  const stream = handle.createWriteStream();
  stream.write('one');
  stream.write('two');
  await Promise.all([handle.close(), once(stream, 'finish')]);
  assert.equal(fs.readFileSync(file, 'utf8'), 'onetwo');
});

test('closing a handle closes its web stream', async () => {
  const handle = await fs.promises.open(__filename);
  const reader = handle.readableWebStream().getReader();
  await handle.close();
  await reader.closed;
  assert.equal((await reader.read()).done, true);
});

test('destroying standard input leaves its descriptor open', () => {
  const input = fs.openSync(__filename);
  const script = 'process.stdin.destroy().on("close", () => console.log(fs.fstatSync(0).isFile()))';
  assert.equal(runSelf(['-e', script], { stdio: [input, 'pipe', 'pipe'] }).stdout, 'true\n');
  fs.closeSync(input);
});

test('an abort stops a promised write before its end', async () => {
  const file = join(scratch(), 'file');
  const data = Buffer.alloc(8 << 20);
  const controller = new AbortController();
  const writing = fs.promises.writeFile(file, data, { signal: controller.signal });
  controller.abort();
  await assert.rejects(writing, { name: 'AbortError' });
  assert.equal(fs.statSync(file).size, 0);
  await fs.promises.writeFile(file, data, { signal: new AbortController().signal });
  assert.equal(fs.statSync(file).size, data.length);
});

test('writeFile goes through a replaced write, and closes its file if that fails', async () => {
  const path = join(scratch(), 'file');
  const { write, writeSync, fsync } = fs;
  const seen = [];
  let used;
  fs.write = (fd, bytes, offset, _length, position, done) => {
    seen.push('write');
    write(fd, bytes, offset, 1, position, done);
  };
  fs.fsync = (...args) => seen.push('fsync') && fsync(...args);
  fs.writeSync = (fd) => {
    used = fd;
    throw new Error('full');
  };
  try {
    assert.equal(
      await new Promise((done) => fs.writeFile(path, 'ab', { flush: true }, done)),
      null,
    );
    assert.throws(() => fs.appendFileSync(path, Buffer.from('c')), /full/);
  } finally {
    Object.assign(fs, { write, writeSync, fsync });
  }
  assert.throws(() => fs.fstatSync(used), { code: 'EBADF' });
  assert.deepEqual(seen, ['write', 'write', 'fsync']);
  assert.equal(fs.readFileSync(path, 'utf8'), 'ab');
});

test('errorOnExist refuses a directory in cpSync too', () => {
  const root = scratch({ 'from/a': '', 'to/b': '' });
  const options = { recursive: true, force: false, errorOnExist: true };
  assert.throws(() => fs.cpSync(join(root, 'from'), join(root, 'to'), options), {
    code: 'ERR_FS_CP_EEXIST',
  });
});

test("a recursive watch reports a change behind a link as the link's", async () => {
  const root = scratch({ 'tree/a': '', 'outside/a': '', target: '' });
  fs.symlinkSync('../outside', join(root, 'tree/early'));
  const watcher = fs.watch(join(root, 'tree'), { recursive: true });
  const changeOf = (wanted) =>
    new Promise((resolve) =>
      watcher.on('change', (type, name) => name === wanted && resolve(type)),
    );
  fs.writeFileSync(join(root, 'outside/b'), '');
  assert.equal(await changeOf('early'), 'rename');
  fs.symlinkSync('../target', join(root, 'tree/late'));
  await changeOf('late');
  fs.appendFileSync(join(root, 'target'), 'more');
  assert.equal(await changeOf('late'), 'rename');
  watcher.close();
  assert.throws(() => fs.watch(root, { recursive: true, persistent: 1 }), /options.persistent/);
});

test('a FileHandle that feeds a web stream cannot be transferred', async () => {
  const handle = await fs.promises.open(__filename);
  handle.readableWebStream();
  assert.throws(() => structuredClone(handle, { transfer: [handle] }), { name: 'DataCloneError' });
  await handle.close();
});

test("the callback of a Dir's close gets no result", async () => {
  const dir = fs.opendirSync(__dirname);
  assert.deepEqual(await new Promise((resolve) => dir.close((...args) => resolve(args))), [null]);
});
