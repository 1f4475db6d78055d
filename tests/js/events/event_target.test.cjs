'use strict';
const assert = require('node:assert/strict');
const { addAbortListener, getEventListeners, once } = require('node:events');
const { runSelf, test } = require('../../support/harness.cjs');

test('listeners run in order, and once, signal and removal each end one', () => {
  const target = new EventTarget();
  const controller = new AbortController();
  const seen = [];
  const removed = () => seen.push('removed');
  target.addEventListener('x', () => target.removeEventListener('x', removed));
  target.addEventListener('x', () => seen.push('once'), { once: true });
  target.addEventListener(
    'x',
    { handleEvent: (event) => seen.push(event.detail) },
    { signal: controller.signal },
  );
  target.addEventListener('x', removed);
  target.dispatchEvent(new CustomEvent('x', { detail: 7 }));
  controller.abort();
  target.dispatchEvent(new Event('x'));
  assert.deepEqual(seen, ['once', 7]);
  assert.equal(getEventListeners(target, 'x').length, 1);
});

test('only a cancelable event is canceled', () => {
  const target = new EventTarget();
  target.addEventListener('x', (event) => event.preventDefault());
  assert.equal(target.dispatchEvent(new Event('x')), true);
  assert.equal(target.dispatchEvent(new Event('x', { cancelable: true })), false);
});

test('an abort listener runs even when propagation is stopped', () => {
  const controller = new AbortController();
  const seen = [];
  controller.signal.onabort = (event) => event.stopImmediatePropagation();
  controller.signal.addEventListener('abort', () => seen.push('plain'));
  addAbortListener(controller.signal, (event) => seen.push(event.isTrusted));
  controller.abort();
  assert.deepEqual(seen, [true]);
});

test('a combined signal takes the first reason', async () => {
  const keepAlive = setInterval(() => {}, 1000);
  const signal = AbortSignal.any([
    AbortSignal.any([AbortSignal.timeout(1)]),
    new AbortController().signal,
  ]);
  await once(signal, 'abort');
  clearInterval(keepAlive);
  assert.deepEqual(
    [signal.reason.name, signal.reason.code],
    ['TimeoutError', DOMException.TIMEOUT_ERR],
  );
  assert.match(signal.reason.stack, /^TimeoutError: The operation was aborted due to timeout/);
});

test('a signal is collected unless somebody listens to it', () => {
  const script = `
    const root = new AbortController();
    const unheard = new WeakRef(AbortSignal.any([root.signal]));
    AbortSignal.any([AbortSignal.timeout(50)]).onabort = () => { console.log('heard'); clearInterval(alive); };
    const alive = setInterval(gc, 5);
    process.on('exit', () => console.log(unheard.deref(), root.signal.aborted));`;
  assert.equal(
    runSelf(['--expose-gc', '-e', script], { timeout: 20000 }).stdout,
    'heard\nundefined false\n',
  );
});

test('a transferred signal follows its original, and a DOMException survives the trip', async () => {
  const keepAlive = setInterval(() => {}, 1000);
  const controller = require('node:util').transferableAbortController();
  const copy = structuredClone(controller.signal, { transfer: [controller.signal] });
  controller.abort();
  await once(copy, 'abort');
  clearInterval(keepAlive);
  assert.ok(copy.reason instanceof DOMException);
  assert.equal(copy.reason.name, 'AbortError');
});

test('a listener added during a dispatch is reached, unless the last one added it', () => {
  const heard = (adder) => {
    const [target, calls] = [new EventTarget(), []];
    for (const name of ['first', 'last']) {
      const listener = () => {
        calls.push(name);
        if (name === adder) target.addEventListener('go', () => calls.push('added'));
      };
      target.addEventListener('go', listener, { once: true });
    }
    target.dispatchEvent(new Event('go'));
    return calls;
  };
  assert.deepEqual(heard('first'), ['first', 'last', 'added']);
  assert.deepEqual(heard('last'), ['first', 'last']);
});

test('returnValue cancels, and a subclass may decide the type', () => {
  class Renamed extends Event {
    get type() {
      return 'renamed';
    }
  }
  const target = new EventTarget();
  target.addEventListener('renamed', (event) => (event.returnValue = false));
  assert.equal(target.dispatchEvent(new Renamed('given', { cancelable: true })), false);
  assert.throws(() => target.addEventListener(Symbol(), () => {}), {
    code: 'ERR_INVALID_ARG_TYPE',
  });
});
