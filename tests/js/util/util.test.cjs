'use strict';
const assert = require('node:assert/strict');
const util = require('node:util');
const { seeded, test } = require('../../support/harness.cjs');

test('inspect shows what only the engine knows', () => {
  const key = {};
  for (const [value, text, options] of [
    [Promise.resolve(4), 'Promise { 4 }'],
    [new Promise(() => {}), 'Promise { <pending> }'],
    [new Proxy({ a: 1 }, {}), 'Proxy [ { a: 1 }, {} ]', { showProxy: true }],
    [new Map([[1, 2]]).entries(), '[Map Entries] { [ 1, 2 ] }'],
    [new WeakSet([key]), 'WeakSet { {} }', { showHidden: true }],
    [Object.create(Map.prototype), 'Map {}'],
    [Object.setPrototypeOf(new (class Cart {})(), null), '[Cart: null prototype] {}'],
    [Object.assign([1], { a: 2 }), '[ 1, a: 2 ]'],
    [Buffer.from('ab'), '<Buffer 61 62>'],
  ]) {
    assert.equal(util.inspect(value, options), text);
  }
});

test('format writes primitives as inspect does', () => {
  assert.equal(
    util.format('a', -0, 1e21, null, undefined, true, 2n),
    'a -0 1e+21 null undefined true 2n',
  );
  assert.equal(util.format('%s=%d%%', 'a', '7', { b: 1 }), 'a=7% { b: 1 }');
});

test('promisify and callbackify undo one another', async () => {
  const there = (fn) => util.promisify(util.callbackify(fn));
  assert.equal(await there(async (n) => n + 1)(1), 2);
  await assert.rejects(there(() => Promise.reject(0))(), {
    code: 'ERR_FALSY_VALUE_REJECTION',
    reason: 0,
  });
});

test('parseEnv reads quotes, comments and CRLF', () => {
  const text =
    '# note\r\nexport A = "x\\ny" # note\r\nB=b#note\r\nC=\'1\r\n#2\'\r\nstray\r\nD=\r\nA2=a=b';
  assert.deepEqual({ ...util.parseEnv(text) }, { A: 'x\ny', A2: 'a=b', B: 'b', C: '1\n#2', D: '' });
});

test('parseArgs reads groups, values and negations', () => {
  const options = {
    all: { type: 'boolean', short: 'a' },
    file: { type: 'string', short: 'f', multiple: true },
    color: { type: 'boolean', default: true },
  };
  const { values, positionals } = util.parseArgs({
    args: ['-afx', '--file', 'y', '--no-color', '--', '-z'],
    options,
    allowPositionals: true,
    allowNegative: true,
  });
  assert.deepEqual(
    [{ ...values }, positionals],
    [{ all: true, file: ['x', 'y'], color: false }, ['-z']],
  );
  assert.throws(() => util.parseArgs({ args: ['--file', '-a'], options }), {
    code: 'ERR_PARSE_ARGS_INVALID_OPTION_VALUE',
  });
});

test('a MIME type is normalised', () => {
  assert.equal(
    String(new util.MIMEType(' Text/HTML ; A="b\\" c";a=2;bad;x=y ')),
    'text/html;a="b\\" c";x=y',
  );
  assert.throws(() => new util.MIMEType('text'), { code: 'ERR_INVALID_MIME_SYNTAX' });
});

test('a diff holds both of its sides', () => {
  const below = seeded(5);
  const word = () => Array.from({ length: below(30) }, () => 'abc'[below(3)]);
  for (let round = 0; round < 200; round++) {
    const sides = [word(), word()];
    const without = (operation) =>
      util.diff(...sides).flatMap(([kind, item]) => (kind === operation ? [] : [item]));
    assert.deepEqual([without(-1), without(1)], sides);
  }
});

test('styleText reopens a style after a nested one', () => {
  const style = (format, text) => util.styleText(format, text, { validateStream: false });
  assert.equal(style('red', `a${style('blue', 'b')}c`), '\x1b[31ma\x1b[34mb\x1b[31mc\x1b[39m');
});

test('debounce runs the last call, and throttle runs each in turn', async () => {
  const debounced = util.debounce((n) => n, 1);
  assert.deepEqual(await Promise.all([1, 2].map((n) => debounced(n))), [2, 2]);
  const throttled = util.throttle((n) => n, 1, 5, { maxPending: 1 });
  const outcomes = await Promise.allSettled([1, 2, 3].map((n) => throttled(n)));
  assert.deepEqual(
    outcomes.map(({ value, reason }) => value ?? reason.code),
    [1, 2, 'ERR_THROTTLED'],
  );
});

test('%s uses the text of a Buffer, a URL, or a class that is named like a global', () => {
  class Event {
    toString() {
      return 'mine';
    }
  }
  const text = util.format('%s %s %s', Buffer.from('a'), new URL('http://b'), new Event());
  assert.equal(text, 'a http://b/ mine');
});

test('an object whose tag is Object is compared by its properties alone', () => {
  const bare = (key) => Object.setPrototypeOf(new Map([[key, 1]]), null);
  assert.ok(util.isDeepStrictEqual(bare('a'), bare('b')));
  assert.ok(!util.isDeepStrictEqual(bare('a'), Object.assign(bare('a'), { extra: 1 })));
  assert.ok(!util.isDeepStrictEqual(bare('a'), {}));
});
