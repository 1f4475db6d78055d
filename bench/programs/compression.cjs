'use strict';
const { promisify } = require('node:util');
const zlib = require('node:zlib');
const { measure } = require('../measure.cjs');

const gzip = promisify(zlib.gzip);
const rows = (count) =>
  Buffer.from(
    JSON.stringify(Array.from({ length: count }, (_, id) => ({ id, name: `user ${id * 7919}` }))),
  );

for (const [label, plain] of [
  ['1 KiB', rows(34)],
  ['1 MiB', rows(28000)],
]) {
  const packed = zlib.gzipSync(plain);
  measure(`gzip, ${label}`, async (count) => {
    for (let i = 0; i < count; i++) await gzip(plain);
  });
  measure(`gzipSync, ${label}`, (count) => {
    for (let i = 0; i < count; i++) zlib.gzipSync(plain);
  });
  measure(`gunzipSync, ${label}`, (count) => {
    for (let i = 0; i < count; i++) zlib.gunzipSync(packed);
  });
  measure(`gzip stream, ${label}`, async (count) => {
    for (let i = 0; i < count; i++)
      await new Promise((end) => zlib.createGzip().on('end', end).resume().end(plain));
  });
}
