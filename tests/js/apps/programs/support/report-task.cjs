'use strict';
const { threadId } = require('node:worker_threads');
const { Piscina } = require('piscina');

const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));

// With a gate, the task computes until the caller opens it: slot 0 says
// "started" and slot 1 says "you may finish".
function report({ n, gate }) {
  if (n < 0) throw new RangeError('n must not be negative');
  if (gate) {
    Atomics.store(gate, 0, 1);
    while (Atomics.load(gate, 1) === 0) fib(20);
  }
  return { value: fib(n), threadId };
}

module.exports = report;
module.exports.invert = (buffer) =>
  Piscina.move(new Uint8Array(buffer).map((byte) => 255 - byte).buffer);
