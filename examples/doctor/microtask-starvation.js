'use strict';

// Works through a queue in small steps, "yielding" between them.
function drainQueue(yieldWith) {
  return new Promise((resolve) => {
    const end = performance.now() + 80;
    const step = () => (performance.now() < end ? yieldWith(step) : resolve('drained'));
    step();
  });
}

require('./serve.js')({
  faulty: () => drainQueue(process.nextTick),
  cured: () => drainQueue(setImmediate),
});
