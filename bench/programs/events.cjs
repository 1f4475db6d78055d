'use strict';
const { EventEmitter, once } = require('node:events');
const { measure } = require('../measure.cjs');

let total = 0;
const add = (amount) => {
  total += amount;
};

for (const listeners of [1, 5]) {
  measure(`emit to ${listeners} of an emitter's listeners`, async (count) => {
    const emitter = new EventEmitter();
    for (let i = 0; i < listeners; i++) emitter.on('tick', add);
    for (let i = 0; i < count; i++) emitter.emit('tick', 1);
  });
}
measure('make an emitter, listen once and emit', async (count) => {
  for (let i = 0; i < count; i++)
    new EventEmitter().on('error', add).once('tick', add).emit('tick', 1);
});
measure('await events.once', async (count) => {
  const emitter = new EventEmitter();
  for (let i = 0; i < count; i++) {
    const next = once(emitter, 'tick');
    emitter.emit('tick', total);
    await next;
  }
});
measure('dispatch an Event', async (count) => {
  const target = new EventTarget();
  target.addEventListener('tick', () => add(1));
  for (let i = 0; i < count; i++) target.dispatchEvent(new Event('tick'));
});
measure('make an AbortController, listen and abort', async (count) => {
  for (let i = 0; i < count; i++) {
    const controller = new AbortController();
    controller.signal.addEventListener('abort', () => add(1));
    controller.abort();
  }
});
