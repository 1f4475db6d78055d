'use strict';

const assert = require('node:assert');
const { once } = require('node:events');
const vm = require('node:vm');
const { moveMessagePortToContext, receiveMessageOnPort } = require('node:worker_threads');
const { test } = require('../../support/harness.cjs');

function movedChannel() {
  const context = vm.createContext();
  const { port1, port2 } = new MessageChannel();
  const moved = moveMessagePortToContext(port1, context);
  const isOwn = (value, type = 'Object') => value instanceof vm.runInContext(type, context);
  const next = (type) => new Promise((resolve) => Object.assign(moved, { [`on${type}`]: resolve }));
  return { moved, peer: port2, isOwn, next };
}

test('a moved port, its events and its data belong to the context', async () => {
  const { moved, peer, isOwn, next } = movedChannel();
  assert(isOwn(moved) && isOwn(moved.postMessage, 'Function'));
  moved.start();
  // Repeated, since a shape that has been seen before is read in another way.
  for (let round = 0; round < 3; round++) {
    peer.postMessage({ list: [round], inner: { empty: {} } });
    const event = await next('message');
    assert(isOwn(event) && isOwn(event.data) && isOwn(event.data.inner.empty));
    assert(isOwn(event.data.list, 'Array') && isOwn(event.ports, 'Array'));
    assert.strictEqual(event.target, moved);
  }
  peer.postMessage(new Map());
  assert(isOwn(receiveMessageOnPort(moved).message, 'Map'));
  moved.postMessage({ back: 1 });
  assert.deepStrictEqual(await once(peer, 'message'), [{ back: 1 }]);
  moved.close();
});

test('a port that is sent to a moved port belongs to the context too', async () => {
  const { moved, peer, isOwn, next } = movedChannel();
  const { port1, port2 } = new MessageChannel();
  moved.start();
  peer.postMessage({ port: port1 }, [port1]);
  const { data, ports } = await next('message');
  assert(isOwn(data.port) && data.port === ports[0]);
  data.port.postMessage('hello');
  assert.deepStrictEqual(await once(port2, 'message'), ['hello']);
  port2.close();
  peer.close();
});

test("a moved port's errors belong to the context", async () => {
  const { moved, peer, isOwn, next } = movedChannel();
  const isOwnError = (name) => (error) => error.name === name && isOwn(error, 'Error');
  assert.throws(() => moved.postMessage(() => {}), isOwnError('DataCloneError'));
  assert.throws(() => moved.postMessage(1, 2), isOwnError('TypeError'));
  moved.start();
  peer.postMessage(new Blob([]));
  const { data } = await next('messageerror');
  assert.strictEqual(data.code, 'ERR_MESSAGE_TARGET_CONTEXT_UNAVAILABLE');
  assert(isOwn(data, 'Error'));
  peer.close();
});

test('a port is not moved to what is not a context', () => {
  const { port1 } = new MessageChannel();
  assert.throws(() => moveMessagePortToContext(port1, {}), { message: 'Invalid context argument' });
  assert.strictEqual(port1.postMessage(1), true);
});
