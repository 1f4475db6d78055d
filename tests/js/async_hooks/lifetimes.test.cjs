'use strict';
const assert = require('node:assert/strict');
const { runSelf, test } = require('../../support/harness.cjs');

/** What `program(createHook, note)` has noted by the time that its process exits. */
function notesOf(program) {
  const source = `const notes = [];
    process.on('exit', () => require('fs').writeSync(1, notes.join(' ')));
    (${program})(require('async_hooks').createHook, (note) => notes.push(note));`;
  return runSelf(['-e', source]).stdout;
}

test('what is destroyed in the last turn is reported', () => {
  const notes = notesOf((createHook, note) => {
    createHook({ destroy: () => note('destroy') }).enable();
    clearImmediate(setImmediate(note));
  });
  assert.equal(notes, 'destroy');
});

test('a promise that is older than the hook is seen to run', () => {
  const notes = notesOf((createHook, note) => {
    Promise.resolve().then(() => note('then'));
    createHook({ before: () => note('before'), after: () => note('after') }).enable();
  });
  assert.equal(notes, 'before then after');
});

test('a reaction that enables a hook is seen to end', () => {
  const notes = notesOf((createHook, note) => {
    Promise.resolve().then(() => createHook({ after: () => note('after') }).enable());
  });
  assert.equal(notes, 'after');
});

test('jobs of crypto have their own types, and are destroyed', () => {
  const notes = notesOf((createHook, note) => {
    const crypto = require('node:crypto');
    const types = new Map();
    createHook({
      init: (id, type) => types.set(id, type),
      destroy: (id) => note(types.get(id)),
    }).enable();
    crypto.randomBytes(1, () =>
      crypto.pbkdf2('a', 'b', 1, 1, 'sha1', () => crypto.scrypt('a', 'b', 1, { N: 2 }, () => {})),
    );
  });
  assert.equal(notes, 'RANDOMBYTESREQUEST PBKDF2REQUEST SCRYPTREQUEST');
});
