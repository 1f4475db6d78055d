'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { Duplex, PassThrough, Readable, Transform, Writable, duplexPair } = require('node:stream');
const { buffer, text } = require('node:stream/consumers');
const { seeded, test } = require('../../support/harness.cjs');

function record(stream, names) {
  const seen = [];
  for (const name of names) stream.on(name, () => seen.push(name));
  return seen;
}

test('constructors work without new, and on an object of another class', async () => {
  function Old() {
    Writable.call(this, { write: (_chunk, _, done) => done() });
  }
  Object.setPrototypeOf(Old.prototype, Writable.prototype);
  await once(new Old().end('x'), 'finish');
  for (const Class of [Readable, Writable, Duplex, Transform, PassThrough])
    assert.ok(Class() instanceof Class);
  assert.ok(new Duplex() instanceof Writable);
});

test('reads of any size return the pushed bytes in order', () => {
  const below = seeded(7);
  const whole = Buffer.from(Array.from({ length: 20000 }, () => below(256)));
  const stream = new Readable({ read() {} });
  for (let at = 0; at < whole.length; ) {
    const end = at + 1 + below(9);
    stream.push(whole.subarray(at, end));
    at = end;
  }
  stream.push(null);
  const parts = [];
  for (let part = stream.read(1); part !== null; part = stream.read(1 + below(40))) {
    if (below(5) === 0) stream.unshift(part);
    else parts.push(part);
  }
  assert.deepEqual(Buffer.concat(parts), whole);
});

test('a character split between chunks is decoded whole', async () => {
  const bytes = [...Buffer.from('né€')].map((byte) => Buffer.of(byte));
  const stream = Readable.from(bytes, { objectMode: false }).setEncoding('utf8');
  assert.equal((await stream.toArray()).join(''), 'né€');
});

test('a slow destination holds the source back', async () => {
  let made = 0;
  let written = 0;
  let lead = 0;
  const source = new Readable({
    objectMode: true,
    highWaterMark: 2,
    read() {
      this.push(made++ < 50 ? made : null);
    },
  });
  const write = (_chunk, _, done) => {
    lead = Math.max(lead, made - ++written);
    setImmediate(done);
  };
  await once(source.pipe(new Writable({ objectMode: true, highWaterMark: 2, write })), 'finish');
  assert.equal(written, 50);
  assert.ok(lead <= 5, `the source was ${lead} ahead`);
});

test('corked writes reach _writev together, and each gets its callback', async () => {
  const batches = [];
  const called = [];
  const stream = new Writable({
    writev(writes, done) {
      batches.push(writes.map(({ chunk }) => String(chunk)));
      done();
    },
  });
  stream.cork();
  for (const word of ['a', 'b']) stream.write(word, () => called.push(word));
  await once(stream.end('c'), 'finish');
  assert.deepEqual([batches, called], [[['a', 'b', 'c']], ['a', 'b']]);
});

test('a duplex closes after both of its sides have ended', async () => {
  const stream = new PassThrough();
  const seen = record(stream, ['prefinish', 'finish', 'end', 'close']);
  await once(stream.end('x').resume(), 'close');
  assert.deepEqual(seen, ['prefinish', 'finish', 'end', 'close']);
  assert.equal(stream._readableState.endEmitted, true);
  assert.equal(stream._writableState.finished, true);
});

test('a failed write fails those behind it, then the stream', async () => {
  const failure = new Error('disk full');
  const stream = new Writable({ write: (_chunk, _, done) => setImmediate(done, failure) });
  const seen = record(stream, ['error', 'finish', 'close']);
  for (const word of ['a', 'b']) stream.write(word, (error) => seen.push(error));
  await new Promise((resolve) => stream.on('close', resolve));
  assert.deepEqual(seen, [failure, failure, 'error', 'close']);
});

test('writes and destruction wait for _construct', async () => {
  const seen = [];
  const note =
    (name) =>
    (...args) => {
      seen.push(name);
      setImmediate(args.at(-1));
    };
  const options = { construct: note('construct'), write: note('write'), destroy: note('destroy') };
  await once(new Writable(options).end('x'), 'close');
  await once(new Writable(options).destroy(), 'close');
  assert.deepEqual(seen, ['construct', 'write', 'destroy', 'construct', 'destroy']);
});

test('a Transform flushes after its last chunk', async () => {
  const stream = new Transform({
    transform: (chunk, _, done) => done(null, String(chunk).toUpperCase()),
    flush: (done) => done(null, '!'),
  });
  assert.equal(await text(stream.end('hey')), 'HEY!');
});

test('what one side of a pair writes, the other reads', async () => {
  const [left, right] = duplexPair();
  left.end('ping');
  assert.deepEqual(await buffer(right), Buffer.from('ping'));
});

test('an end that arrives during a read is announced before it is emitted', async () => {
  const stream = new Readable({ read: () => stream.push(null) });
  const events = [];
  stream.read();
  for (const name of ['readable', 'end']) stream.once(name, () => events.push(name));
  await new Promise(setImmediate);
  assert.deepEqual(events, ['readable', 'end']);
});

test('in object mode the last chunk has no encoding, like the others', () => {
  const encodings = [];
  const write = (_chunk, encoding, done) => done(void encodings.push(encoding));
  const stream = new Writable({ objectMode: true, write });
  stream.write('a');
  stream.end('b');
  assert.deepEqual(encodings, [undefined, undefined]);
});
