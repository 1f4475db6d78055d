'use strict';
const assert = require('node:assert/strict');
const { posix, win32 } = require('node:path');
const { test } = require('../../support/harness.cjs');

test('posix paths are rebuilt without dots', () => {
  assert.equal(posix.join('/a/', '../..', 'b//', './c/'), '/b/c/');
  assert.equal(posix.normalize('../a/../..'), '../..');
  assert.equal(posix.resolve('x', '/a', 'b/', '..', '\ud800/'), '/a/\ud800');
  assert.equal(posix.relative('/a/b/c', '/a/d'), '../../d');
  assert.deepEqual(posix.parse('/a/.b.c'), {
    root: '/',
    dir: '/a',
    base: '.b.c',
    ext: '.c',
    name: '.b',
  });
});

test('Windows paths keep their drive or share', () => {
  assert.equal(win32.resolve('C:/a', 'D:b', 'C:c'), 'C:\\a\\c');
  assert.equal(win32.normalize('//host/share/../x'), '\\\\host\\share\\x');
  assert.equal(win32.relative('C:\\A\\b', 'c:\\a\\C'), '..\\C');
  assert.equal(win32.normalize('a/../C:/x'), '.\\C:\\x');
});

test('globs have stars, classes, braces and groups, and skip hidden names', () => {
  for (const [path, pattern, expected] of [
    ['a/b/c.js', '**/*.{js,ts}', true],
    ['a/.b/c.js', '**/*.js', false],
    ['é7', '?[0-9]', true],
    ['v12', 'v{10..13}', true],
    ['a.js', '!(a).js', false],
  ]) {
    assert.equal(posix.matchesGlob(path, pattern), expected, pattern);
  }
});
