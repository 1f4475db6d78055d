'use strict';
const assert = require('node:assert');
const { test } = require('../../support/harness.cjs');

function failureOf(assertion, ...args) {
  try {
    assertion(...args);
  } catch (error) {
    return error.message;
  }
  return undefined;
}

function cycle() {
  const value = { list: [] };
  value.list.push(value);
  return value;
}

test('each manner of deep equality draws its own line', () => {
  const manners = {
    L: assert.deepEqual,
    S: assert.deepStrictEqual,
    P: assert.partialDeepStrictEqual,
  };
  const pairs = [
    ['LSP', cycle(), cycle()],
    ['LSP', new Map([[{ a: 1 }, NaN]]), new Map([[{ a: 1 }, NaN]])],
    ['LSP', new Set([[1], [2]]), new Set([[2], [1]])],
    ['LSP', new Date(NaN), new Date(NaN)],
    ['L', { a: 1 }, { a: '1' }],
    ['L', new Float64Array([0]), new Float64Array([-0])],
    ['L', new Set([1]), new Set(['1'])],
    ['L', {}, { [Symbol.iterator]: 1 }],
    ['LP', new (class Cart {})(), {}],
    ['P', { a: [1, 2, 3], b: 1 }, { a: [1, 3] }],
    ['P', new Error('a', { cause: 1 }), new Error('a')],
    ['', [1, 2], [2, 1]],
    ['', [], {}],
    ['', /a/g, /a/],
    ['', new Number(1), new Number(2)],
    ['', new Uint8Array(1), new Int8Array(1)],
    ['', new WeakMap(), new WeakMap()],
    ['', new URL('http://a.test'), new URL('http://b.test')],
    ['', new Set([[1], [1]]), new Set([[1], [2]])],
  ];
  const passed = ([, a, b]) =>
    Object.keys(manners)
      .filter((key) => failureOf(manners[key], a, b) === undefined)
      .join('');
  assert.strictEqual(pairs.map(passed).join(), pairs.map(([expected]) => expected).join());
});

test('a message shows the difference', () => {
  assert.strictEqual(
    failureOf(assert.strictEqual, 1, 2),
    'Expected values to be strictly equal:\n\n1 !== 2\n',
  );
  assert.strictEqual(
    failureOf(assert.deepStrictEqual, [1, 2], [1, 2, 3]),
    'Expected values to be strictly deep-equal:\n+ actual - expected\n\n  [\n    1,\n    2,\n-   3\n  ]\n',
  );
  assert.strictEqual(
    failureOf(() => assert.ok(Number('0'))),
    "The expression evaluated to a falsy value:\n\n  assert.ok(Number('0'))\n",
  );
});

test('throws and rejects check what was thrown', async () => {
  const thrower = () => null.name;
  for (const expected of [TypeError, /null/, { name: /^Type/ }, () => true])
    assert.strictEqual(failureOf(assert.throws, thrower, expected), undefined);
  for (const expected of [RangeError, /other/, { code: 1 }, () => 1])
    assert.ok(failureOf(assert.throws, thrower, expected));
  assert.strictEqual(
    await assert.rejects(async () => {}).catch((error) => error.message),
    'Missing expected rejection.',
  );
});
