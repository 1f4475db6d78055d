'use strict';
const assert = require('node:assert/strict');
const { Writable } = require('node:stream');
const { runSelf, test } = require('../../support/harness.cjs');

function printed(use) {
  let text = '';
  use(new console.Console({ stdout: { write: (line) => (text += line) }, ignoreErrors: false }));
  return text;
}

test('groups indent every line, and counters count', () => {
  const text = printed(({ group, log, groupEnd, count }) => [
    group('a'),
    log('b\nc', { d: 1 }),
    groupEnd(),
    count(),
    count(),
  ]);
  assert.equal(text, 'a\n  b\n  c { d: 1 }\ndefault: 1\ndefault: 2\n');
});

test('a table lines up wide characters', () => {
  assert.deepEqual(printed(({ table }) => table([{ a: '字' }, 5])).split('\n'), [
    '┌─────────┬──────┬────────┐',
    '│ (index) │ a    │ Values │',
    '├─────────┼──────┼────────┤',
    "│ 0       │ '字' │        │",
    '│ 1       │      │ 5      │',
    '└─────────┴──────┴────────┘',
    '',
  ]);
});

test('output goes through process.stdout once a script has replaced its write', () => {
  const { stdout } = runSelf([
    '-e',
    `console.log('a'); const { write } = process.stdout;
    process.stdout.write = (text) => write.call(process.stdout, '>' + text); console.log('b')`,
  ]);
  assert.equal(stdout, 'a\n>b\n');
});

test("a stream's failure is not the logger's", async () => {
  const broken = new Writable({ write: (_chunk, _encoding, done) => done(new Error('full')) });
  new console.Console(broken).log('a');
  await new Promise((resolve) => broken.on('close', resolve));
  assert.equal(broken.errored.message, 'full');
});

test('a diagnostics channel sees what is logged', () => {
  const { stdout } = runSelf([
    '-e',
    `diagnostics_channel.subscribe('console.info', (values) => console.log('seen', ...values)); console.info('a')`,
  ]);
  assert.equal(stdout, 'seen a\na\n');
});
