// Arguments for calls.cjs. Each is made afresh from its name, so a call can be printed and repeated.
// No string is an absolute or a parent path, and no number is one of the runtime's own descriptors.
'use strict';
const crypto = require('node:crypto');

const pair = crypto.generateKeyPairSync('ec', { namedCurve: 'P-256' });
const FIXED = [
  ...[undefined, null, true, false, 0, 1, -1, 0.5, 16, 32, 256, 65536, NaN, Infinity, 2 ** 40],
  ...[2 ** 53, -(2 ** 31), 1n, -(2n ** 70n), Symbol('s'), '', 'a', 'é\ud800', 'a\0b', '%', 'w+'],
  ...['utf8', 'utf16le', 'hex', 'base64', 'latin1', 'sha256', 'aes-128-cbc', 'aes-128-gcm', 'ec'],
  ...['prime256v1', 'pem', 'der', 'jwk', 'raw', 'pkcs8', 'data', 'error', 'http://a/?b=c'],
];

/** `call.sabotage()` spoils the call's other arguments and closes its receiver. */
const MAKERS = {
  ...Object.fromEntries(FIXED.map((value) => [`${typeof value} ${String(value)}`, () => value])),
  longText: () => 'x'.repeat(70_000),
  object: () => ({}),
  bareObject: () => Object.create(null),
  array: () => [],
  strings: () => ['a', 'b'],
  buffers: (call) => [MAKERS.buffer(call), MAKERS.resizableView(call)],
  cycle: () => ((object) => Object.assign(object, { object }))({}),
  error: () => new Error('given'),
  callback: () => () => {},
  sabotagingCallback: (call) => () => call.sabotage(),
  revokedProxy() {
    const { proxy, revoke } = Proxy.revocable(() => {}, {});
    revoke();
    return proxy;
  },
  buffer: (call) => Buffer.from(call.track(new ArrayBuffer(16))).fill('a'),
  largeBuffer: (call) => Buffer.from(call.track(new ArrayBuffer(2 ** 18))).fill('a'),
  emptyBuffer: () => Buffer.alloc(0),
  arrayBuffer: (call) => call.track(new ArrayBuffer(32)),
  sharedView: () => new Int32Array(new SharedArrayBuffer(32, { maxByteLength: 64 })),
  doubles: (call) => new Float64Array(call.track(new ArrayBuffer(40)), 8),
  dataView: (call) => new DataView(call.track(new ArrayBuffer(19)), 3),
  resizable: (call) => call.track(new ArrayBuffer(2 ** 16, { maxByteLength: 2 ** 17 })),
  resizableView: (call) => Buffer.from(MAKERS.resizable(call)),
  outOfBoundsView(call) {
    const view = new Uint8Array(MAKERS.resizable(call), 8192, 16);
    view.buffer.resize(0);
    return view;
  },
  detached(call) {
    const memory = MAKERS.arrayBuffer(call);
    memory.transfer();
    return memory;
  },
  detachedView(call) {
    const view = MAKERS.largeBuffer(call);
    view.buffer.transfer();
    return view;
  },
  lyingView: (call) =>
    Object.defineProperties(MAKERS.buffer(call), {
      length: { value: 2 ** 22 },
      byteLength: { value: 2 ** 22 },
    }),
  sabotagingNumber: (call) => ({
    [Symbol.toPrimitive]() {
      call.sabotage();
      return 4096;
    },
  }),
  sabotagingArray: (call) =>
    Object.defineProperty(MAKERS.buffers(call), 2, {
      enumerable: true,
      get() {
        call.sabotage();
        return Buffer.alloc(1);
      },
    }),
  options: (call) => optionsFor(call, () => {}),
  sabotagingOptions: (call) => optionsFor(call, () => call.sabotage()),
  publicKey: () => pair.publicKey,
  privateKey: () => pair.privateKey,
  secretKey: () => crypto.createSecretKey(Buffer.alloc(16)),
  signal: () => new AbortController().signal,
  receiver: (call) => call.receiver,
  foreignObject: () => crypto.createHash('md5'),
};
const NAMES = Object.keys(MAKERS);

/** Answers about one in four of the names that it is asked for, with any value. */
function optionsFor(call, onRead) {
  let answersLeft = 8;
  return new Proxy(
    {},
    {
      get(_target, key) {
        if (typeof key === 'symbol' || key === 'then') return undefined;
        onRead();
        if (call.below(4) > 0 || answersLeft-- <= 0) return undefined;
        return MAKERS[NAMES[call.below(NAMES.length)]](call);
      },
    },
  );
}

module.exports = { MAKERS, NAMES, pair };
