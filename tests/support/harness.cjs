// `test(name, body)` queues a case. Cases run one at a time, and each may return a promise.
// The variable CASE keeps those whose name contains it.
'use strict';

const waiting = [];
let running;
let passed = 0;
let failed = 0;

function test(name, body) {
  if (!name.includes(process.env.CASE ?? '')) return;
  if (waiting.push({ name, body }) === 1 && running === undefined) setImmediate(runWaiting);
}

async function runWaiting() {
  for (running = waiting.shift(); running; running = waiting.shift()) {
    try {
      await running.body();
      passed++;
    } catch (error) {
      failed++;
      console.error(`not ok: ${running.name}\n`, error);
    }
  }
  if (failed > 0) process.exit(1);
}

process.on('exit', () => {
  if (running) {
    console.error(`never finished: ${running.name}`);
    process.exitCode = 1;
  } else if (failed === 0) {
    console.log(`${passed} cases passed`);
  }
});

/** A new folder that is removed at exit, holding `files`: an object of relative path to contents. */
function scratch(files = {}) {
  const fs = require('node:fs');
  const path = require('node:path');
  const folder = fs.mkdtempSync(
    path.join(fs.realpathSync(require('node:os').tmpdir()), 'spindle-'),
  );
  if (scratch.folders.push(folder) === 1) {
    process.on('exit', () => {
      for (const made of scratch.folders) fs.rmSync(made, { recursive: true, force: true });
    });
  }
  for (const [name, contents] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), contents);
  }
  return folder;
}
scratch.folders = [];

/** Runs the runtime under test to its end: `{ status, signal, stdout, stderr }`. */
function runSelf(args, options = {}) {
  const { spawnSync } = require('node:child_process');
  return spawnSync(process.execPath, args, { encoding: 'utf8', ...options });
}

/** A repeatable source of whole numbers: `below(n)` gives 0 to n - 1. */
function seeded(seed) {
  let state = seed;
  return function below(limit) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

module.exports = { test, scratch, runSelf, seeded };
