// What calls.cjs calls: for each name, a function that makes the object whose members are tried.
// None of them can reach the network or another process.
'use strict';
const crypto = require('node:crypto');
const fs = require('node:fs');
const http = require('node:http');
const net = require('node:net');
const perf = require('node:perf_hooks');
const stream = require('node:stream');
const util = require('node:util');
const v8 = require('node:v8');
const { DatabaseSync } = require('node:sqlite');
const vm = require('node:vm');
const zlib = require('node:zlib');
const { pair } = require('./values.cjs');

const MODULES = `assert async_hooks buffer crypto diagnostics_channel events fs fs/promises os path
  path/win32 perf_hooks querystring readline stream stream/consumers stream/web string_decoder timers
  url util util/types v8 vm zlib`.split(/\s+/);
const KEY = Buffer.alloc(16);
const written = () => {
  fs.rmSync('file', { force: true });
  fs.writeFileSync('file', 'text');
  return 'file';
};

const database = () => {
  const made = new DatabaseSync(':memory:');
  made.exec("CREATE TABLE t (k PRIMARY KEY, v); INSERT INTO t VALUES (1, 'one')");
  return made;
};

const subjects = {
  ...Object.fromEntries(MODULES.map((name) => [name, () => require(`node:${name}`)])),
  Buffer: () => Buffer,
  buffer16: (call) => Buffer.from(call.track(new ArrayBuffer(16))),
  resizableBuffer: (call) =>
    Buffer.from(call.track(new ArrayBuffer(65536, { maxByteLength: 65536 }))),
  globals: () => ({ atob, btoa, structuredClone, URL, URLSearchParams, Blob, File, Event }),
  Blob: () => new Blob(['text']),
  BlockList: () => new net.BlockList(),
  BrotliCompress: () => zlib.createBrotliCompress(),
  Cipher: () => crypto.createCipheriv('aes-128-cbc', KEY, KEY),
  DatabaseSync: database,
  Decipher: () => crypto.createDecipheriv('aes-128-gcm', KEY, KEY),
  Deserializer: (call) =>
    new v8.Deserializer(
      Buffer.from(call.track(new ArrayBuffer(2 ** 16, { maxByteLength: 2 ** 16 }))),
    ),
  Dir: () => fs.opendirSync('.'),
  Duplex: () => new stream.PassThrough(),
  ECDH: () => crypto.createECDH('prime256v1'),
  EventTarget: () => new EventTarget(),
  FileHandle: () => fs.promises.open(written(), 'r+'),
  Gzip: () => zlib.createGzip(),
  Hash: () => crypto.createHash('sha256'),
  Histogram: () => perf.createHistogram(),
  Hmac: () => crypto.createHmac('sha256', KEY),
  IncomingMessage: () => new http.IncomingMessage(new stream.PassThrough()),
  Inflate: () => zlib.createInflate(),
  KeyObject: () => pair.privateKey,
  MessagePort: () => new MessageChannel().port1,
  MIMEType: () => new util.MIMEType('a/b;c=d'),
  Script: () => new vm.Script('1'),
  Serializer: () => new v8.Serializer(),
  ServerResponse: () => new http.ServerResponse(subjects.IncomingMessage()),
  Sign: () => crypto.createSign('sha256'),
  StringDecoder: () => new (require('node:string_decoder').StringDecoder)('utf16le'),
  subtle: () => crypto.subtle,
  TextDecoder: () => new TextDecoder('utf-16le'),
  TextEncoder: () => new TextEncoder(),
  Timeout: () => setTimeout(() => {}, 1),
  URL: () => new URL('http://a/b?c=d'),
  URLSearchParams: () => new URLSearchParams('a=b'),
  StatementSync: () => database().prepare('SELECT ?, :name, v FROM t'),
  ZstdDecompress: () => zlib.createZstdDecompress(),
};

/** Members that change other processes, the engine or our own pipes, or that are slow by design. */
const SPARED =
  /^(setPriority|setFlagsFromString|setEngine|setFips|close(Sync)?|f?truncate(Sync)?|.*(HeapSnapshot|Prime|DiffieHellman|KeyPair|scrypt|argon2|pbkdf2|queryObjects).*)$/;
const isSpared = (subject, member) => MODULES.includes(subject) && SPARED.test(member);

module.exports = { isSpared, subjects };
