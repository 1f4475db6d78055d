'use strict';
const { parentPort } = require('node:worker_threads');

parentPort.on('message', (value) => {
  parentPort.postMessage(value, value instanceof ArrayBuffer ? [value] : undefined);
});
