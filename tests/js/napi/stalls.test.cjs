// spindle-only: the stall log is spindle's own
// alone
'use strict';
const assert = require('node:assert');
const { test, runSelf, scratch } = require('../../support/harness.cjs');
const { compile } = require('./compile.cjs');

test("a stall in an addon's function is put down to the line that called it", () => {
  const addon = compile(`#include <node_api.h>
    #include <unistd.h>
    static napi_value hold(napi_env env, napi_callback_info info) { usleep(500000); return 0; }
    NAPI_MODULE_INIT() { napi_create_function(env, "hold", 4, hold, 0, &exports); return exports; }`);
  const folder = scratch({
    'main.cjs': `const hold = require(${JSON.stringify(addon)});
      const server = require('node:net').createServer().listen(0, '127.0.0.1', () => setTimeout(() => {
        hold();
        setTimeout(() => server.close(), 300);
      }, 100));`,
  });
  assert.match(runSelf([`${folder}/main.cjs`]).stderr, /main\.cjs:3\b/);
});
