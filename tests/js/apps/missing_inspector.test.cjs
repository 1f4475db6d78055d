// spindle-only: Node has an inspector.
'use strict';
const assert = require('node:assert/strict');
const { Session } = require('node:inspector/promises');
const { test } = require('../../support/harness.cjs');

test("a session connects, as PM2's agent needs, and refuses to debug", async () => {
  const session = new Session();
  await assert.rejects(session.post('Profiler.enable'), { code: 'ERR_INSPECTOR_NOT_CONNECTED' });
  session.connect();
  await assert.rejects(session.post('Debugger.enable'), { code: 'ERR_INSPECTOR_COMMAND' });
});
