// Small calls that services and their packages make for each request.
'use strict';
const crypto = require('node:crypto');
const fs = require('node:fs');
const net = require('node:net');
const querystring = require('node:querystring');
const { isDeepStrictEqual } = require('node:util');
const { measure } = require('../measure.cjs');

const order = (id) => ({ id, lines: [1, 2], customer: { name: 'Ada' } });
const piece = Buffer.alloc(200, 'spindle');
const encoder = new TextEncoder();

for (const [name, call] of Object.entries({
  'performance.now': () => performance.now(),
  'process.cwd': () => process.cwd(),
  'process.env': () => process.env.NODE_ENV,
  'crypto.randomUUID': () => crypto.randomUUID(),
  'net.isIP': (index) => net.isIP(`192.168.1.${index & 255}`),
  'querystring.stringify': (index) => querystring.stringify({ page: index & 255, q: 'red lamp' }),
  'Buffer.concat of three short pieces': () => Buffer.concat([piece, piece, piece]),
  'TextEncoder.encodeInto, short': () => encoder.encodeInto('Hello, world', piece),
  'new Headers': () => new Headers({ accept: 'text/html', 'x-request-id': '7' }),
  'new URL with a host that is not ASCII': () => new URL('https://münchen.example/lamps'),
  'AbortSignal.any': () => AbortSignal.any([new AbortController().signal]),
  'util.isDeepStrictEqual': () => isDeepStrictEqual(order(1), order(1)),
  'The error for a missing file': () => {
    try {
      return fs.readFileSync(`${__filename}.missing`);
    } catch (error) {
      return error;
    }
  },
})) {
  measure(name, (count) => {
    for (let index = 0; index < count; index++) globalThis.kept = call(index);
  });
}

measure(
  'queueMicrotask chain',
  (count) =>
    new Promise((resolve) => {
      let left = count;
      const step = () => (--left > 0 ? queueMicrotask(step) : resolve());
      step();
    }),
);
