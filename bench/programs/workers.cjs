'use strict';
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');
const { measure } = require('../measure.cjs');

const ECHO = require.resolve('../support/echo_worker.cjs');

measure('Start a worker, get its reply, terminate it', async (count) => {
  for (let index = 0; index < count; index++) {
    const worker = new Worker(ECHO);
    worker.postMessage(index);
    await once(worker, 'message');
    await worker.terminate();
  }
});

let echo;
function roundTrips(inFlight, first) {
  return (count) =>
    new Promise((resolve) => {
      echo ??= new Worker(ECHO);
      let [sent, received] = [0, 0];
      const send = (value) => {
        sent++;
        if (value instanceof ArrayBuffer) echo.postMessage(value, [value]);
        else echo.postMessage(value);
      };
      echo.on('message', function onReply(value) {
        if (sent < count) send(value);
        if (++received < count) return;
        echo.off('message', onReply);
        resolve();
      });
      while (sent < Math.min(inFlight, count)) send(first());
    });
}

const small = () => ({ id: 7, kind: 'report', ratio: 0.25, urgent: true });
const row = (_, id) => ({ id, name: `customer ${id}`, tags: ['new', 'paid'], total: id / 3 });
const graph = Array.from({ length: 16_000 }, row);

measure('Round trips of a small object, one at a time', roundTrips(1, small));
measure('Round trips with 256 in flight', roundTrips(256, small));
measure(
  'Round trips of a 1 MB object graph',
  roundTrips(1, () => graph),
);
measure(
  'Round trips of a transferred 64 MB buffer',
  roundTrips(1, () => new ArrayBuffer(64 << 20)),
);
measure('structuredClone of a small object', (count) => {
  for (let index = 0; index < count; index++) structuredClone(small());
}).then(() => echo?.terminate());
