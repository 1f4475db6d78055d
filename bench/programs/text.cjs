'use strict';
const querystring = require('node:querystring');
const { measure } = require('../measure.cjs');

let kept;
const repeat = (name, work) =>
  measure(name, (count) => {
    for (let i = 0; i < count; i++) kept = work();
    return kept;
  });

const encoder = new TextEncoder();
const decoder = new TextDecoder();
for (const [label, text] of [
  ['40 B', '{"id":1234,"name":"Ada Lovelace","ok":1}'],
  ['64 KiB', Buffer.alloc(65536, 'plain text, ').toString()],
  ['64 KiB, accented', Buffer.from('Grüße aus Köln, 世界. '.repeat(2400)).toString()],
]) {
  const bytes = Buffer.from(text);
  repeat(`Buffer.from, ${label}`, () => Buffer.from(text));
  repeat(`Buffer.byteLength, ${label}`, () => Buffer.byteLength(text));
  repeat(`Buffer toString, ${label}`, () => bytes.toString());
  repeat(`TextEncoder, ${label}`, () => encoder.encode(text));
  repeat(`TextDecoder, ${label}`, () => decoder.decode(bytes));
  if (bytes.length > text.length) continue;
  for (const encoding of ['base64', 'hex']) {
    const digits = bytes.toString(encoding);
    repeat(`to ${encoding}, ${label}`, () => bytes.toString(encoding));
    repeat(`from ${encoding}, ${label}`, () => Buffer.from(digits, encoding));
  }
  repeat(`Buffer.concat, ${label}`, () => Buffer.concat([bytes, bytes]));
  repeat(`Buffer indexOf, ${label}`, () => bytes.indexOf('\r\n'));
}

const record = Buffer.alloc(128);
const scratch = Buffer.alloc(128);
repeat('Buffer copy, 20 B', () => record.copy(scratch, 4, 8, 28));
repeat('Buffer integers', () =>
  record.writeInt32BE(record.readUInt16BE(2) + record.readInt32BE(8), 4),
);
repeat('new URL', () => new URL('https://api.example.com/v1/users/42?fields=name&page=2').pathname);
repeat('new URL with a base', () =>
  new URL('/users/42?page=2', 'http://localhost:3000').searchParams.get('page'),
);
repeat('querystring.parse', () => querystring.parse('page=2&sort=name&q=ada+lovelace'));
