'use strict';
const { crc32 } = require('@node-rs/crc32');
const bcrypt = require('bcrypt');
const { mask } = require('bufferutil');
const { measure } = require('../measure.cjs');

const bytes = Buffer.alloc(64, 'a');

measure('An addon call with Buffers (bufferutil)', (count) => {
  const [key, masked] = [Buffer.of(1, 2, 3, 4), Buffer.alloc(bytes.length)];
  for (let done = 0; done < count; done++) mask(bytes, key, masked, 0, bytes.length);
});

measure('An addon call with a string (napi-rs crc32)', (count) => {
  for (let done = 0; done < count; done++) crc32('a short line of text');
});

measure("An addon's work on the pool (bcrypt.compare of no hash)", async (count) => {
  for (let done = 0; done < count; done++) await bcrypt.compare('secret', 'no hash');
});
