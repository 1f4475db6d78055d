'use strict';
const { Readable, Transform, Writable, PassThrough } = require('node:stream');
const { pipeline } = require('node:stream/promises');
const { createInterface } = require('node:readline');
const { measure } = require('../measure.cjs');

function source(count, chunk, options) {
  let left = count;
  return new Readable({
    ...options,
    read() {
      this.push(left-- > 0 ? chunk : null);
    },
  });
}
const relay = (options) =>
  new Transform({ ...options, transform: (chunk, _, done) => done(null, chunk) });
const sink = (options) => new Writable({ ...options, write: (_chunk, _, done) => done() });

const small = Buffer.alloc(256);
const large = Buffer.alloc(64 * 1024);
const objects = { objectMode: true };

measure('pipe 256 bytes through a Transform', (count) =>
  pipeline(source(count, small), relay(), sink()),
);
measure('pipe 64 KiB through a Transform', (count) =>
  pipeline(source(count, large), relay(), sink()),
);
measure('pipe an object through a Transform', (count) =>
  pipeline(source(count, {}, objects), relay(objects), sink(objects)),
);
measure('read a chunk with for await', async (count) => {
  for await (const _ of source(count, small));
});
measure('set up and finish a pipeline', async (count) => {
  for (let i = 0; i < count; i++) await pipeline(source(1, small), new PassThrough(), sink());
});
measure('read a line with readline', async (count) => {
  const lines = Buffer.from('a line of a log, of about the usual length\n'.repeat(100));
  for await (const _ of createInterface({ input: source(Math.ceil(count / 100), lines) }));
});
