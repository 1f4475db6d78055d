// spindle-only: Node loads what spindle has to refuse
'use strict';
const assert = require('node:assert');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { test, runSelf, scratch } = require('../../support/harness.cjs');
const { compile } = require('./compile.cjs');

const run = (...words) =>
  execFileSync(words[0], words.slice(1), { encoding: 'utf8', maxBuffer: 2 ** 28 });
const EMPTY = '#include <node_api.h>\nNAPI_MODULE_INIT() { return exports; }';

test("the program defines every Node-API symbol that V8's library does", () => {
  const symbols = (file) =>
    run('nm', '--dynamic', '--defined-only', '--no-sort', file)
      .match(/ (napi|node_api)_\w+/g)
      .sort();
  const library = /\/\S*libnode\.so\S*/.exec(fs.readFileSync('/proc/self/maps', 'utf8'))[0];
  assert.deepStrictEqual(symbols(process.execPath), symbols(library));
});

test("an addon that needs Node's internals or libuv's loop is refused before it runs", () => {
  const cases = [
    ['node_module_register', /Node's C\+\+ internals \(it imports node_module_register\)/, 'gnu'],
    ['_ZN4node12MakeCallbackEv', /Node's C\+\+ internals/, 'sysv'],
    ['uv_async_init', /libuv's event loop \(it imports uv_async_init\)/, 'gnu'],
  ];
  for (const [symbol, message, style] of cases) {
    const source = `${EMPTY} void ${symbol}(void); void use(void) { ${symbol}(); }
      __attribute__((constructor)) static void start(void) { __builtin_trap(); }`;
    const file = compile(source, `-Wl,--hash-style=${style}`);
    assert.throws(() => require(file), { code: 'ERR_DLOPEN_FAILED', message });
  }
});

test("libuv's helpers that need no loop can be used", () => {
  const file = compile(`#include <node_api.h>
    const char* uv_err_name(int);
    NAPI_MODULE_INIT() {
      napi_create_string_utf8(env, uv_err_name(-2), NAPI_AUTO_LENGTH, &exports);
      return exports;
    }`);
  assert.strictEqual(require(file), 'ENOENT');
});

test('a file that is no loadable addon gets an error that names the cause', () => {
  const whole = compile(EMPTY);
  const folder = scratch({
    'cut.node': fs.readFileSync(whole).subarray(0, 5000),
    'text.node': 'not a library\n'.repeat(20),
  });
  const refuses = (file, message) =>
    assert.throws(() => process.dlopen({ exports: {} }, file), {
      code: 'ERR_DLOPEN_FAILED',
      message,
    });
  refuses(`${folder}/cut.node`, /incomplete/);
  refuses(`${folder}/text.node`, /invalid ELF header/);
  refuses(`${folder}/absent.node`, /No such file/);
  refuses(compile('int nothing;'), /did not self-register/);
  refuses(compile(`#undef NAPI_VERSION\n#define NAPI_VERSION 99\n${EMPTY}`), /version 99/);
  assert.match(runSelf(['--no-addons', '-r', whole, '-e', '0']).stderr, /ERR_DLOPEN_DISABLED/);
});
