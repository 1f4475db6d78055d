// spindle-only: Node also misses some of these changes, and words its refusals differently.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { runSelf, scratch, test } = require('../../support/harness.cjs');
const { eventually, startSelf } = require('../../support/service.cjs');
const { isRunning } = require('../supervisor/support.cjs');

function watch(files, ...words) {
  const folder = scratch(files);
  const watcher = startSelf(words, { cwd: folder });
  const path = (name) => `${folder}/${name}`;
  return Object.assign(watcher, { path, save: (name, text) => fs.writeFileSync(path(name), text) });
}

test('a change to an imported, required or env file restarts the script', async () => {
  await using watcher = watch(
    {
      'app.mjs': `import a from './lib/a.cjs'; console.log(a, process.env.C, process.execArgv);`,
      'lib/a.cjs': `module.exports = 'a1' + require('./b é.json');`,
      'lib/b é.json': '"b1"',
      '.env': 'C=c1',
    },
    ...['--watch', '--env-file', '.env', 'app.mjs'],
  );
  await watcher.until(/a1b1 c1 \[ '--env-file', '.env' \]\nCompleted running 'app.mjs'/);
  watcher.save('lib/b é.json', '"b2"');
  await watcher.until(/Restarting 'app.mjs'\na1b2 c1/);
  watcher.save('.env', 'C=c2');
  await watcher.until(/a1b2 c2/);
  for (const version of ['a2', 'a3']) {
    watcher.save('lib/next', `module.exports = '${version}';`);
    fs.renameSync(watcher.path('lib/next'), watcher.path('lib/a.cjs'));
    await watcher.until(new RegExp(`${version} c2`));
  }
});

test('a running script gets the chosen signal, and has ended before the next starts', async () => {
  const app = (version) => `
    process.on('SIGINT', () => setTimeout(() => process.exit(console.log('bye')), 20));
    require('node:fs').writeFileSync('app.log', 'not a source');
    setInterval(() => {}, 1000);
    console.log('${version}');`;
  await using watcher = watch(
    { 'app.js': app('one') },
    '--watch',
    '--watch-kill-signal',
    'SIGINT',
    'app.js',
  );
  await watcher.until(/one/);
  watcher.save('app.js', app('two'));
  await watcher.until(
    /^one\nChange detected in '.*app.js'\nRestarting 'app.js'\n(Waiting.*\n)?bye\ntwo\n/,
  );
  watcher.kill('SIGINT');
  assert.equal(await watcher.ended, 0);
  assert.match(watcher.output, /two\nbye\n$/);
});

test('a failed script restarts once it is mended, or the file that it lacked appears', async () => {
  await using watcher = watch({ 'app.js': 'syntax error' }, '--watch', 'app.js');
  await watcher.until(/Failed running/);
  watcher.save('app.js', `require('./later.js')`);
  await watcher.until(/Cannot find module.*Failed running/s);
  watcher.save('later.js', `console.log('found')`);
  await watcher.until(/found\nCompleted/);
});

test('a folder that is deleted and built again is still watched', async () => {
  await using watcher = watch({ 'dist/app.js': 'console.log(1)' }, '--watch', 'dist/app.js');
  await watcher.until(/Completed/);
  fs.rmSync(watcher.path('dist'), { recursive: true });
  await watcher.until(/Failed running/);
  fs.mkdirSync(watcher.path('dist'));
  for (const version of ['second', 'third']) {
    watcher.save('dist/app.js', `console.log('${version}')`);
    await watcher.until(new RegExp(`${version}\nCompleted`));
  }
});

test('--watch-path watches whole trees, and nothing else', async () => {
  const files = { 'app.js': 'console.log(process.execArgv)', 'views/deep/page': '' };
  await using watcher = watch(files, '--watch-path', 'views', 'app.js');
  await watcher.until(/\[\]\nCompleted/);
  watcher.save('app.js', `console.log('new')`);
  watcher.save('views/deep/other', '');
  await watcher.until(/Completed.*\nChange detected in '.*views\/deep\/other'\n.*\nnew/);
});

test('a killed watcher leaves no script behind', async () => {
  const files = { 'app.js': 'console.log(process.pid); setInterval(() => {}, 1000)' };
  await using watcher = watch(files, '--watch', 'app.js');
  const [pid] = await watcher.until(/\d+/);
  watcher.kill('SIGKILL');
  await eventually(() => !isRunning(pid));
});

test('misuse is refused with its cause', () => {
  for (const [words, message] of [
    [['--watch'], /requires specifying a file/],
    [['--watch', '-e', '1'], /either --watch or --eval/],
    [['--watch-path=/no/such', 'a.js'], /ENOENT.*\/no\/such/],
    [['--watch', '--watch-kill-signal=STOP', 'a.js'], /must name a signal/],
    [['serve', 'a.js', '--watch'], /spindle --watch SCRIPT/],
  ]) {
    const { status, stderr } = runSelf(words);
    assert.match(stderr, message);
    assert.equal(status, 9);
  }
});
