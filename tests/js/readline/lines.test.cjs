'use strict';
const assert = require('node:assert/strict');
const readline = require('node:readline');
const { PassThrough, Readable } = require('node:stream');
const { test } = require('../../support/harness.cjs');

process.env.TERM = 'xterm';

function terminal(options, module = readline) {
  const input = new PassThrough();
  const output = new PassThrough({ encoding: 'utf8' });
  const editor = module.createInterface({ input, output, terminal: true, ...options });
  const press = (...keys) => {
    for (const key of keys) input.emit('data', key);
    return editor.line;
  };
  return { editor, input, output, press };
}

test('lines end at any line break, wherever the chunks do', async () => {
  const bytes = Buffer.from('a\r\n\né\rc\u2028last');
  for (let cut = 1; cut < bytes.length; cut++) {
    const input = Readable.from([bytes.subarray(0, cut), bytes.subarray(cut)]);
    assert.deepEqual(
      await Array.fromAsync(readline.createInterface({ input, crlfDelay: Infinity })),
      ['a', '', 'é', 'c', 'last'],
    );
  }
});

test('keys are decoded, also when a sequence is split', () => {
  const { input, press } = terminal();
  const seen = [];
  input.on('keypress', (_, { name, ctrl, meta, shift }) => seen.push([name, ctrl, meta, shift]));
  press('A\x1b[1', ';5C\x1bb\x1b[15~\x01');
  assert.deepEqual(seen, [
    ['a', false, false, true],
    ['right', true, false, false],
    ['b', false, true, false],
    ['f5', false, false, false],
    ['a', true, false, false],
  ]);
});

test('the editing keys move, delete, yank and undo', () => {
  const { press } = terminal();
  assert.equal(press('one two 🐕', '\x7f', '\x17'), 'one ');
  assert.equal(press('\x01', 'X', '\x0b'), 'X');
  assert.equal(press('\x1b[D', '\x19'), 'one X');
  assert.equal(press('\x1f'), 'X');
});

test('the history is searched by what has been typed', () => {
  const { editor, press } = terminal({ historySize: 3 });
  press('gone\r', 'cat\r', 'dog\r', 'cow\r');
  assert.deepEqual(editor.history, ['cow', 'dog', 'cat']);
  assert.equal(press('c', '\x1b[A', '\x1b[A'), 'cat');
  assert.equal(press('\x1b[B', '\x1b[B'), 'c');
});

test('a tab completes, and a second lists the choices', () => {
  const { output, press } = terminal({ completer: (line) => [['start', 'status'], line] });
  assert.equal(press('s', '\t'), 'sta');
  output.read();
  press('\t');
  assert.match(output.read(), /^\r\nstart\r\nstatus\r\n/);
});

test('a promised question is answered or aborted', async () => {
  const { editor, press } = terminal({}, readline.promises);
  const answer = editor.question('name? ');
  press('Ada\r');
  assert.equal(await answer, 'Ada');
  const controller = new AbortController();
  const unanswered = editor.question('age? ', { signal: controller.signal });
  controller.abort();
  await assert.rejects(unanswered, { name: 'AbortError' });
  assert.equal(editor.getPrompt(), '> ');
});
