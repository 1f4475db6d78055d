'use strict';
const assert = require('node:assert/strict');
const domain = require('node:domain');
const { EventEmitter } = require('node:events');
const { test } = require('../../support/harness.cjs');

const caughtBy = (body) =>
  new Promise((resolve) => {
    const scope = domain.create().on('error', resolve);
    scope.run(body, scope);
  });
const fail = () => {
  throw new Error('late');
};

for (const [name, schedule] of Object.entries({
  setTimeout,
  setImmediate,
  nextTick: process.nextTick,
})) {
  test(`a domain catches what a callback of ${name} throws`, async () => {
    const error = await caughtBy(() => schedule(fail));
    assert.deepEqual([error.message, error.domainThrown], ['late', true]);
  });
}

test('an emitter made in a domain sends it the errors that nobody handles', async () => {
  let emitter;
  const caught = caughtBy(() => {
    emitter = new EventEmitter();
  });
  emitter.emit('error', new Error('unheard'));
  assert.equal((await caught).domainEmitter, emitter);
});

test('intercept diverts the error of a callback', async () => {
  const error = await caughtBy((scope) =>
    setImmediate(scope.intercept(assert.fail), new Error('first')),
  );
  assert.deepEqual([error.message, error.domainThrown], ['first', false]);
});

test('a handled error leaves process.domain null', async () => {
  await caughtBy(() => setTimeout(fail));
  await new Promise(setImmediate);
  assert.equal(process.domain, null);
});
