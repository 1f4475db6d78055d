'use strict';
const assert = require('node:assert/strict');
const { test } = require('../../support/harness.cjs');

test('a stream is decoded byte by byte, without its byte order mark', () => {
  for (const [label, hex, text] of [
    ['utf8', 'efbbbff09f9880efbbbf', '😀\ufeff'],
    ['utf-16', 'fffe3dd800de', '😀'],
    [' SJIS', '82a0', 'あ'],
    ['latin1', '80', '€'],
  ]) {
    const decoder = new TextDecoder(label);
    const pieces = [...Buffer.from(hex, 'hex')].map((byte) =>
      decoder.decode(Uint8Array.of(byte), { stream: true }),
    );
    assert.equal(pieces.join('') + decoder.decode(), text);
  }
});

test('a fatal decoder refuses bad input, and can be used again', () => {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  assert.throws(() => decoder.decode(Uint8Array.of(0xc3)), {
    code: 'ERR_ENCODING_INVALID_ENCODED_DATA',
  });
  assert.equal(decoder.decode(new TextEncoder().encode('é')), 'é');
});

test('encodeInto stops before a character that does not fit', () => {
  assert.deepEqual(new TextEncoder().encodeInto('é😀😀', new Uint8Array(9)), {
    read: 3,
    written: 6,
  });
});

test('the two encodings that ICU lacks are decoded too', () => {
  const decode = (label) => new TextDecoder(label).decode(Uint8Array.of(0x41, 0xaa, 0xff));
  assert.deepStrictEqual(['iso-8859-16', 'x-user-defined'].map(decode), ['AȘÿ', 'A\uf7aa\uf7ff']);
});

test("single bytes have the Encoding Standard's meanings, where ICU has others", () => {
  for (const [label, hex, text] of [
    ['ibm866', '1a1c7f80', '\x1a\x1c\x7fА'],
    ['koi8-u', 'aebe', 'ўЎ'],
    ['windows-1255', 'ca', '\u05ba'],
  ]) {
    assert.equal(new TextDecoder(label, { fatal: true }).decode(Buffer.from(hex, 'hex')), text);
  }
  for (const [label, byte] of [
    ['windows-874', 0xdb],
    ['windows-1253', 0xaa],
    ['windows-1253', 0xd2],
  ]) {
    assert.equal(new TextDecoder(label).decode(Uint8Array.of(65, byte)), 'A\ufffd');
    assert.throws(() => new TextDecoder(label, { fatal: true }).decode(Uint8Array.of(byte)));
  }
});
