'use strict';
const assert = require('node:assert/strict');
const { isUtf8, transcode } = require('node:buffer');
const { StringDecoder } = require('node:string_decoder');
const { test, runSelf, seeded } = require('../../support/harness.cjs');

const below = seeded(1);
const randomBytes = (size) => Buffer.from(Array.from({ length: size }, () => below(256)));

test('bytes survive each binary encoding, at sizes on both sides of every threshold', () => {
  for (const size of [0, 1, 2, 8, 17, 64, 65, 255, 511, 513, 11000, 40000]) {
    const bytes = randomBytes(size);
    for (const encoding of ['hex', 'base64', 'base64url', 'latin1']) {
      assert.deepEqual(Buffer.from(bytes.toString(encoding), encoding), bytes);
    }
  }
});

test('base64 takes either alphabet and skips junk, however long it is', () => {
  const bytes = randomBytes(3000);
  const messy = bytes.toString('base64url').replace(/.{70}/g, '$&\n*');
  assert.deepEqual(Buffer.from(messy, 'base64'), bytes);
});

test('hex stops at the first bad pair', () => {
  assert.equal(Buffer.from(`${'ab'.repeat(600)}zz12`, 'hex').length, 600);
});

test('a write never splits a character or passes its limit', () => {
  const room = Buffer.alloc(8);
  assert.equal(room.write('a€€', 1, 6), 4);
  assert.equal(room.toString('hex'), '0061e282ac000000');
});

test('each ill-formed part of UTF-8 becomes one replacement character', () => {
  const bytes = Buffer.from('61f09f98e28262eda080', 'hex');
  assert.equal(bytes.toString(), 'a\ufffd\ufffdb\ufffd\ufffd\ufffd');
  assert.equal(isUtf8(bytes), false);
  assert.equal(isUtf8(Buffer.from('añ€😀'.repeat(50))), true);
});

test('long mixed text converts as it does a character at a time', () => {
  const characters = [
    ...'aaa \0\x7f\x80éÿ',
    '\u07ff',
    '\u0800',
    '€',
    '\ud7ff',
    '\uffff',
    '😀',
    '\ud800',
  ];
  for (let round = 0; round < 600; round++) {
    const variety = 1 + below(characters.length);
    const pieces = Array.from({ length: below(200) }, () => characters[below(variety)]);
    const escaped = encodeURIComponent(pieces.join('').toWellFormed());
    const bytes = Buffer.from(pieces.join(''));
    assert.equal(bytes.toString('latin1'), unescape(escaped));
    assert.equal(bytes.toString(), pieces.join('').toWellFormed());

    const room = Buffer.alloc(below(300), 1);
    const written = room.write(pieces.join(''));
    assert.deepEqual(
      room,
      Buffer.concat([bytes.subarray(0, written), Buffer.alloc(room.length - written, 1)]),
    );

    bytes[below(bytes.length)] = [0x80, 0xa0, 0xc0, 0xe0, 0xed, 0x41][below(6)];
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    const singly = [...bytes].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true }));
    assert.equal(bytes.toString(), singly.join('') + decoder.decode());
  }
});

test('a StringDecoder gives the same text wherever the bytes are cut', () => {
  const bytes = Buffer.from('añ€😀z😀😀');
  for (const encoding of ['utf8', 'base64', 'hex']) {
    for (let cut = 0; cut <= bytes.length; cut++) {
      const decoder = new StringDecoder(encoding);
      assert.equal(
        decoder.write(bytes.subarray(0, cut)) + decoder.end(bytes.subarray(cut)),
        bytes.toString(encoding),
      );
    }
  }
});

test('searching agrees with strings', () => {
  const word = (size) => Array.from({ length: size }, () => 'ab'[below(2)]).join('');
  for (let round = 0; round < 300; round++) {
    const [text, needle, from] = [word(below(600)), word(1 + below(10)), below(600)];
    assert.equal(Buffer.from(text).indexOf(needle, from), text.indexOf(needle, from));
    assert.equal(Buffer.from(text).lastIndexOf(needle, from), text.lastIndexOf(needle, from));
  }
});

test('numbers are laid out as a DataView lays them out', () => {
  const bytes = Buffer.alloc(8);
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  for (const [ours, theirs, value] of [
    ['Int16', 'Int16', -2],
    ['UInt32', 'Uint32', 4e9],
    ['Double', 'Float64', 0.1],
    ['BigInt64', 'BigInt64', -5n],
  ]) {
    for (const order of ['LE', 'BE']) {
      bytes[`write${ours}${order}`](value);
      assert.equal(view[`get${theirs}`](0, order === 'LE'), value);
      assert.equal(bytes[`read${ours}${order}`](), value);
    }
  }
  assert.throws(() => bytes.writeUInt8(256), { code: 'ERR_OUT_OF_RANGE' });
});

test('the memory that small Buffers share cannot be taken away', () => {
  assert.throws(() => Buffer.from('shared').buffer.transfer(), TypeError);
});

test('transcode marks what the target lacks', () => {
  assert.equal(transcode(Buffer.from('é€'), 'utf8', 'latin1').toString('hex'), 'e93f');
});

test('byteLength counts long two-byte strings as the standard does', () => {
  const pieces = ['a', '\x7f', '\x80', '\u07ff', '\u0800', '\uffff', '😀', '\ud83d', '\ude00'];
  for (let round = 0; round < 300; round++) {
    const usual = Array.from({ length: 200 + below(400) }, () => pieces[below(6)]);
    if (below(2) === 0) usual[below(usual.length)] = pieces[6 + below(3)];
    const text = usual.join('');
    const expected = encodeURIComponent(text.toWellFormed()).replace(/%../g, 'x').length;
    assert.equal(Buffer.byteLength(text), expected);
  }
});

test('--zero-fill-buffers clears the memory of unsafe buffers', () => {
  const script = `for (let round = 0; round < 200; round++) {
    const buffer = Buffer.allocUnsafeSlow(5000);
    if (buffer.some(Boolean)) process.exit(1);
    buffer.fill(1);
    if (round % 20 === 0) gc();
  }`;
  assert.equal(runSelf(['--zero-fill-buffers', '--expose-gc', '-e', script]).status, 0);
});

test('a decoder holds a lead surrogate with half a unit only if it held the lead before', () => {
  const pieces = (...chunks) => {
    const decoder = new StringDecoder('utf16le');
    return [...chunks.map((hex) => decoder.write(Buffer.from(hex, 'hex'))), decoder.end()];
  };
  assert.deepEqual(pieces('3dd84d'), ['\ud83d', '']);
  assert.deepEqual(pieces('3dd8', '4d', 'dc'), ['', '', '\ud83d\udc4d', '']);
});

test('a search in UTF-16 begins at the unit that holds its offset', () => {
  assert.equal(Buffer.from('aa', 'utf16le').indexOf('a', 1, 'utf16le'), 0);
});
