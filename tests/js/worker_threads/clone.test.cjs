// Plain data is read by a reader of our own. `v8.deserialize` always uses V8's, so it is the judge.
'use strict';
const assert = require('node:assert');
const { inspect } = require('node:util');
const v8 = require('node:v8');
const { receiveMessageOnPort } = require('node:worker_threads');
const { test, seeded } = require('../../support/harness.cjs');

const NUMBERS = [
  0,
  -0,
  1,
  -1,
  63,
  64,
  2 ** 30,
  2 ** 31,
  -(2 ** 31),
  2 ** 32 - 1,
  0.1,
  Number.NaN,
  -Infinity,
];
const TEXTS = ['', 'a', 'é', '€', '\ud800', 'a\0b', 'x'.repeat(127), '😀'.repeat(70)];
const PLAIN = [undefined, null, true, false, ...NUMBERS, ...TEXTS];
const KEYS = [
  'a',
  'b',
  'c',
  '0',
  '7',
  '-1',
  '4294967294',
  '4294967295',
  '__proto__',
  'toString',
  ...TEXTS,
];

function randomValue(below, made = [], depth = 0) {
  const pick = (list) => list[below(list.length)];
  const inner = () => randomValue(below, made, depth + 1);
  const kind = below(depth === 0 ? 10 : depth > 3 ? 1 : 30);
  if (depth > 3 || kind > 11) return pick(PLAIN);
  if (kind === 11) return pick([5n, new Date(5), new Map([[1, 2]]), /a/g]);
  if (kind === 10) return pick(made);
  const isArray = kind < 4;
  const value = isArray ? [] : {};
  made.push(value);
  for (let count = below(5); count > 0; count--) {
    const key = isArray && below(10) > 0 ? value.length + Number(below(10) === 0) : pick(KEYS);
    const held = inner();
    const access = below(12) === 0 ? { get: () => held } : { value: held };
    if (isArray && Number(key) > 1e6) continue;
    Object.defineProperty(value, key, { ...access, enumerable: below(20) > 0, configurable: true });
  }
  return value;
}

// It shows key order, holes, -0 and cycles.
const show = (value) => inspect(value, { depth: null, maxStringLength: null });

function sharing(value, seen = new Map()) {
  if (Object(value) !== value) return 0;
  if (seen.has(value)) return seen.get(value);
  seen.set(value, seen.size + 1);
  return Object.values(value).map((part) => sharing(part, seen));
}

test("random values are cloned as by V8's own reader", () => {
  const below = seeded(3);
  const { port1, port2 } = new MessageChannel();
  for (let round = 0; round < 1500; round++) {
    const value = randomValue(below);
    const expected = v8.deserialize(v8.serialize(value));
    port1.postMessage(value);
    for (const actual of [structuredClone(value), receiveMessageOnPort(port2).message]) {
      assert.strictEqual(show(actual), show(expected));
      assert.deepStrictEqual(sharing(actual), sharing(expected));
    }
  }
});

test('getters run once and in order, and what they delete is left out', () => {
  const calls = [];
  const value = {
    get a() {
      delete this.c;
      return calls.push('a');
    },
    get b() {
      return calls.push('b');
    },
    c: 1,
  };
  assert.deepStrictEqual(structuredClone(value), { a: 1, b: 2 });
});

test('a setter on a prototype is not called, and deep nesting is an error or a copy', () => {
  Object.defineProperty(Object.prototype, 'trap', { set: assert.fail, configurable: true });
  const copy = structuredClone({ trap: 1 });
  delete Object.prototype.trap;
  assert.deepStrictEqual(copy, { trap: 1 });
  const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));
  assert.strictEqual(JSON.stringify(structuredClone(nested(500))).length, 1000);
  assert.throws(() => structuredClone(nested(100_000)), RangeError);
});

test('an object that only resembles a familiar shape is cloned for what it is', () => {
  const v8 = require('node:v8');
  const { markAsUncloneable } = require('node:worker_threads');
  const below = seeded(404);
  const leaves = [
    0,
    -0,
    1,
    -1,
    2 ** 31 - 1,
    -(2 ** 31),
    2 ** 31,
    0.5,
    Number.NaN,
    '',
    'é',
    '世',
    'x'.repeat(700),
    true,
    false,
    null,
    undefined,
    7n,
  ];
  const leaf = () => leaves[below(leaves.length)];
  const usual = (depth = 0) => ({
    id: leaf(),
    kind: leaf(),
    inner: depth < 2 && below(2) ? usual(depth + 1) : leaf(),
  });
  let reads = 0;
  const changes = [
    (object) => delete object.kind,
    (object) => delete object.inner,
    (object) => Object.assign(object, { 3: leaf() }),
    (object) => Object.assign(object, { extra: leaf() }),
    (object) => Object.assign(object, { inner: object }),
    (object) => Object.assign(object, { kind: object.inner }),
    (object) => Object.assign(object, { inner: new Date(5) }),
    (object) =>
      Object.assign(object, {
        inner: {
          get id() {
            reads++;
            return 1;
          },
        },
      }),
    (object) => Object.defineProperty(object, 'kind', { enumerable: false }),
    (object) => Object.setPrototypeOf(object, { inherited: 1 }),
    (object) => Object.freeze(object),
    (object) => new WeakSet().add(object),
  ];
  for (let round = 0; round < 30_000; round++) {
    const value = usual();
    if (below(3) === 0) changes[below(changes.length)](value);
    reads = 0;
    const expected = v8.deserialize(v8.serialize(value));
    const expectedReads = 2 * reads;
    const copy = structuredClone(value);
    assert.deepEqual(copy, expected);
    assert.deepEqual(
      [Object.keys(copy), copy.kind === copy.inner, reads],
      [Object.keys(expected), expected.kind === expected.inner, expectedReads],
    );
  }
  const marked = usual();
  markAsUncloneable(marked);
  for (const refused of [marked, new Proxy(usual(), {}), { ...usual(), kind: Symbol() }])
    assert.throws(() => structuredClone(refused), { name: 'DataCloneError' });
});

test('a response cannot be cloned, but the prototype of a subclass can', () => {
  assert.throws(() => structuredClone(new Response()), { name: 'DataCloneError' });
  assert.deepEqual(structuredClone(class extends Response {}.prototype), {});
});
